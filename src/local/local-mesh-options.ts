import type { ControlPlaneOptions } from '../server/control-plane.ts';
import type { MixerOptions } from '../server/mixer/host.ts';
import type { Inputs } from '../sources/files.ts';
import type { MeshEvent } from './events.ts';
import type { PortChoice } from './gateway-ports.ts';
import type { Outside } from './outside.ts';
import type { PodContext } from './pod-context.ts';

export interface LocalMeshOptions extends MixerOptions, Pick<ControlPlaneOptions, 'profileInput'> {
  readonly envoy: string;
  readonly envoyLogLevel: string;
  readonly xds: 'delta' | 'sotw';
  readonly allowCommands: boolean;
  readonly certificateLifetime?: number;
  readonly maxPods: number;
  readonly ports: readonly PortChoice[];
  /** For sockets and credentials. Only this user may be able to open it. */
  readonly privateFolder: string;
  readonly logFolder: string;
  /** The proxies whose access logs to show. */
  readonly accessLog?: readonly string[];
  readonly inputs: Inputs;
  readonly emit: (event: MeshEvent) => void;
  /** Starts a pod only when `wake` names it, or a connection comes for it. */
  readonly onDemand?: boolean;
  readonly outside?: Outside;
  readonly intercept?: PodContext['intercept'];
  /** The file in which a pod's Envoy records what each request met. */
  readonly probeOf?: (pod: string) => string;
}
