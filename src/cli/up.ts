import { mkdir } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { findEnvoy } from '../agent/find-envoy.ts';
import { createPrivateFolder } from '../agent/private-folder.ts';
import { GlassmeshError } from '../base/error.ts';
import type { MeshEvent } from '../local/events.ts';
import { parsePortChoice } from '../local/gateway-ports.ts';
import { LocalMesh } from '../local/local-mesh.ts';
import { StateFile } from '../local/state-file.ts';
import { waitUntil } from '../local/wait-until.ts';
import { type Update, watchFiles } from '../sources/watch.ts';
import { printDiagnostics } from './diagnostics.ts';
import type { UpOptions } from './up-options.ts';
import { formatEvent, formatOverview, formatWaiting } from './up-report.ts';

const COULD_NOT_RUN = 2;
/** After this long, the overview is printed with what is still missing. */
const PATIENCE_MS = 10_000;
/** A socket's path has about 100 bytes, and ours add up to 40. */
const LONGEST_SOCKET_PARENT = 60;

const say = (line: string): void => void process.stdout.write(`${line}\n`);
const warn = (line: string): void => void process.stderr.write(`${line}\n`);

const bundledExample = (): string =>
  join(dirname(createRequire(import.meta.url).resolve('glassmesh/package.json')), 'example');

function cannotCreate(folder: string): (cause: Error) => never {
  return (cause) => {
    throw new GlassmeshError('folder-unwritable', `cannot write to ${folder}: ${cause.message}`, { cause });
  };
}

async function announce(mesh: LocalMesh, paths: readonly string[], isRunning: () => boolean): Promise<void> {
  await waitUntil(() => !isRunning() || mesh.state !== undefined, PATIENCE_MS);
  if (!isRunning()) return;
  const { logs } = mesh.addresses;
  say(formatOverview(mesh));
  say(`Logs are in ${logs}. Save a file in ${paths.join(', ')} and the mesh follows. Ctrl-C stops it.`);
  for (const pod of mesh.pods) if (!pod.ready) warn(formatWaiting(pod, logs));
}

export async function run(_operands: string[], options: UpOptions): Promise<number> {
  if (process.platform === 'win32') {
    throw new GlassmeshError('unsupported-platform', '`up` needs Linux or macOS', { help: 'run it in WSL' });
  }
  const paths = options.filename ?? [bundledExample()];
  const ports = (options.port ?? []).map(parsePortChoice);
  const stateFile = options.stateFile === undefined ? undefined : new StateFile(options.stateFile);

  let running = true;
  let finish: (error?: unknown) => void = () => {};
  const finished = new Promise<unknown>((settle) => {
    finish = (error) => {
      running = false;
      settle(error);
    };
  });
  let mesh: LocalMesh | undefined;
  const early: Update[] = [];
  const follow = (update: Update): void => {
    printDiagnostics(update.diagnostics);
    if (!mesh) early.push(update);
    else if (update.changes.length || !update.diagnostics.length) mesh.follow(update).catch(finish);
  };
  const emit = (event: MeshEvent): void => {
    if (!running) return;
    if (event.type === 'diagnostic') printDiagnostics([event.diagnostic]);
    else if (event.type !== 'state') (event.type === 'died' ? warn : say)(formatEvent(event));
    else if (mesh?.state) {
      try {
        stateFile?.write(mesh.state);
      } catch (error) {
        finish(error);
      }
    }
  };

  const inputs = await watchFiles({ paths, namespace: options.namespace, target: 'glassmesh' }, follow);
  const cleanUp: (() => unknown)[] = [() => inputs.close()];
  try {
    printDiagnostics(inputs.diagnostics());
    if (inputs.broken()) return COULD_NOT_RUN;
    const envoy = await findEnvoy({ envoy: options.envoy, log: warn });
    const parent = Buffer.byteLength(resolve(tmpdir())) > LONGEST_SOCKET_PARENT ? '/tmp' : resolve(tmpdir());
    const folder = await createPrivateFolder(parent).catch(cannotCreate(parent));
    cleanUp.unshift(folder.remove);
    const logFolder = resolve(options.logDir ?? join(folder.path, 'logs'));
    await mkdir(logFolder, { recursive: true }).catch(cannotCreate(logFolder));

    const allowCommands = options.allowCommands ?? options.filename === undefined;
    const local = new LocalMesh({
      ...options,
      envoy,
      ports,
      allowCommands,
      privateFolder: folder.path,
      logFolder,
      inputs,
      emit,
    });
    mesh = local;
    cleanUp.unshift(
      () => stateFile?.remove(),
      () => local.close(),
    );
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => finish());
    const started = local.start();
    for (const update of early) local.follow(update).catch(finish);
    await started;
    announce(local, paths, () => running).catch(finish);
    const error = await finished;
    if (error) throw error;
    return 0;
  } finally {
    running = false;
    for (const step of cleanUp) await step();
  }
}
