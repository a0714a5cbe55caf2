import { type Supervised, Supervisor } from '../agent/supervisor.ts';
import type { HostPort } from '../base/address.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import { redactText } from '../envoy/redact.ts';
import type { MeshEvent, ProcessName } from './events.ts';
import type { Network } from './network.ts';

/** What all of a mesh's pods share. */
export interface PodContext {
  readonly envoy: string;
  readonly envoyLogLevel: string;
  readonly logFolder: string;
  readonly network: Network;
  /** The folder of the file that defines an object. */
  folderOf(object: ObjectId): string | undefined;
  emit(event: MeshEvent): void;
  /** Takes the connections for a pod's port in place of its application, or of the echo if it has none. */
  readonly intercept?: (pod: string, application: HostPort | undefined) => Promise<HostPort>;
}

const logFileOf = ({ logFolder }: PodContext, { pod, program }: ProcessName): string =>
  `${logFolder}/${pod}.${program.toLowerCase()}.log`;

/** Keeps one of a pod's processes running, and tells the user when it dies and when it is back. */
export function supervise(
  context: PodContext,
  name: ProcessName,
  program: Omit<Supervised, 'logFile' | 'onReady' | 'onDeath'> & Partial<Pick<Supervised, 'onReady' | 'onDeath'>>,
): Supervisor {
  const logFile = logFileOf(context, name);
  let down = false;
  return new Supervisor({
    ...program,
    logFile,
    onReady() {
      program.onReady?.();
      if (down) context.emit({ type: 'recovered', ...name });
      down = false;
      context.emit({ type: 'state' });
    },
    onDeath(death) {
      // In a series of deaths, the first has said why.
      context.emit({ type: 'died', ...name, ...death, logFile, output: down ? '' : redactText(death.output) });
      down = true;
      program.onDeath?.(death);
    },
  });
}
