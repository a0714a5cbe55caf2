import { Compiler } from '../compile/compiler.ts';
import { type ControlPlane, type PlaneEvent, startControlPlane } from '../server/control-plane.ts';
import { formatAddress, parseAddress } from '../server/listen.ts';
import { StateDir } from '../server/state-dir.ts';
import { type Update, watchFiles } from '../sources/watch.ts';
import type { HostPort } from '../xds/bootstrap.ts';
import { printDiagnostics } from './diagnostics.ts';
import { reportInputs, requirePaths } from './load.ts';
import type { InputOptions } from './options.ts';
import { formatRollout } from './rollout.ts';

interface ServeOptions extends Pick<InputOptions, 'filename' | 'namespace'> {
  readonly xds?: string;
  readonly admin?: string;
  readonly plaintextXds?: string;
  readonly certificateLifetime?: number;
  readonly stateDir?: string;
}

const say = (line: string): void => void process.stdout.write(`${line}\n`);

function showEvent(event: PlaneEvent): void {
  if (event.type === 'diagnostic') printDiagnostics([event.diagnostic]);
  else if (event.type !== 'connected') say(`${event.proxy} ${event.type === 'synced' ? 'is synced' : 'disconnected'}`);
}

async function follow(plane: ControlPlane, { edited, changes, diagnostics, noticedAt }: Update): Promise<void> {
  printDiagnostics(diagnostics);
  if (changes.length) say(formatRollout(edited, await plane.apply(changes, noticedAt)));
}

function announce({ url, xds, plaintextXds }: ControlPlane, stateDir: string | undefined): void {
  say(`xDS, mutual TLS:  ${formatAddress(xds)}`);
  if (plaintextXds) say(`xDS, plaintext:   ${formatAddress(plaintextXds)} (no secrets)`);
  say(`admin API:        ${url}`);
  if (!stateDir) say('There is no --state-dir, so the CA lasts until this process ends and `bootstrap` cannot use it.');
}

export async function run(_operands: string[], options: ServeOptions): Promise<number> {
  const address = (text: string | undefined, flag: string): HostPort | undefined =>
    text === undefined ? undefined : parseAddress(text, flag);
  const addresses = {
    xds: address(options.xds, '--xds'),
    admin: address(options.admin, '--admin'),
    plaintextXds: address(options.plaintextXds, '--plaintext-xds'),
  };
  const paths = requirePaths(options.filename);
  const state = options.stateDir === undefined ? undefined : new StateDir(options.stateDir);
  const compiler = new Compiler({ target: 'glassmesh', record: await state?.read('accepted') });

  let plane: ControlPlane | undefined;
  const early: Update[] = [];
  const inputs = await watchFiles({ paths, namespace: options.namespace, target: 'glassmesh' }, (update) =>
    plane ? void follow(plane, update) : early.push(update),
  );
  try {
    reportInputs(inputs);
    const stopped = new Promise((stop) => process.once('SIGINT', stop).once('SIGTERM', stop));
    plane = await startControlPlane({
      compiler,
      inputs,
      changes: inputs.changes,
      state,
      certificateLifetimeSeconds: options.certificateLifetime,
      onEvent: showEvent,
      ...addresses,
    });
    announce(plane, options.stateDir);
    for (const update of early.splice(0)) void follow(plane, update);
    await stopped;
  } finally {
    await inputs.close();
    await plane?.close();
  }
  return 0;
}
