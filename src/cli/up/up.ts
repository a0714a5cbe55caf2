import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { findEnvoy } from '../../agent/find-envoy.ts';
import { createPrivateFolder, type PrivateFolder } from '../../agent/private-folder.ts';
import { GlassmeshError } from '../../base/error.ts';
import type { MeshEvent } from '../../local/events.ts';
import { parsePortChoice } from '../../local/gateway-ports.ts';
import { LocalMesh } from '../../local/local-mesh.ts';
import { socketParent } from '../../local/socket-parent.ts';
import { StateFile } from '../../local/state-file.ts';
import { waitUntil } from '../../local/wait-until.ts';
import { type Update, watchFiles } from '../../sources/watch.ts';
import { printDiagnostics } from '../output/diagnostics.ts';
import type { UpOptions } from './up-options.ts';
import { formatEvent, formatOverview, formatWaiting } from './up-report.ts';

const COULD_NOT_RUN = 2;
/** After this long, the overview is printed with what is still missing. */
const PATIENCE_MS = 10_000;

const say = (line: string): void => void process.stdout.write(`${line}\n`);
const warn = (line: string): void => void process.stderr.write(`${line}\n`);

const bundledExample = (): string =>
  join(dirname(createRequire(import.meta.url).resolve('glassmesh/package.json')), 'example');

function cannotCreate(folder: string): (cause: Error) => never {
  return (cause) => {
    throw new GlassmeshError('folder-unwritable', `cannot write to ${folder}: ${cause.message}`, { cause });
  };
}

async function createFolders(logDir: string | undefined): Promise<{ folder: PrivateFolder; logFolder: string }> {
  if (logDir) await mkdir(logDir, { recursive: true }).catch(cannotCreate(logDir));
  const parent = socketParent();
  const folder = await createPrivateFolder(parent).catch(cannotCreate(parent));
  return { folder, logFolder: logDir ? resolve(logDir) : folder.path };
}

function print(event: MeshEvent): void {
  if (event.type === 'diagnostic') printDiagnostics([event.diagnostic]);
  else if (event.type === 'died') warn(formatEvent(event));
  else if (event.type !== 'state') say(formatEvent(event));
}

async function announce(mesh: LocalMesh, paths: readonly string[], ending: AbortSignal): Promise<void> {
  await waitUntil(() => ending.aborted || mesh.state !== undefined, PATIENCE_MS);
  if (ending.aborted) return;
  const { logs, server } = mesh.addresses;
  say(formatOverview(mesh));
  say(`The dashboard is at ${server}/`);
  say(`Logs are in ${logs}. Edit ${paths.join(', ')} and the mesh follows. Ctrl-C stops it.`);
  for (const pod of mesh.pods) if (!pod.ready) warn(await formatWaiting(pod, logs));
}

export async function run(_operands: string[], options: UpOptions): Promise<number> {
  if (process.platform === 'win32') {
    throw new GlassmeshError('unsupported-platform', '`up` needs Linux or macOS', { help: 'run it in WSL' });
  }
  const paths = options.filename ?? [bundledExample()];
  const allowCommands = options.allowCommands ?? options.filename === undefined;
  const ports = (options.port ?? []).map(parsePortChoice);
  const stateFile = options.stateFile === undefined ? undefined : await StateFile.claim(options.stateFile);

  // Its reason is a signal's name, or a failure.
  const ending = new AbortController();
  const ended = once(ending.signal, 'abort');
  const end = (reason: unknown): void => ending.abort(reason);

  // A file may be saved before there is a mesh to follow it, as while Envoy is downloaded.
  const early: Update[] = [];
  let follow = (update: Update): unknown => early.push(update);
  const inputs = await watchFiles({ paths, namespace: options.namespace, target: 'glassmesh' }, (update) => {
    printDiagnostics(update.diagnostics);
    if (update.changes.length || !update.diagnostics.length) void follow(update);
  });
  const cleanUp: (() => unknown)[] = [() => inputs.close()];
  try {
    printDiagnostics(inputs.diagnostics());
    if (inputs.broken()) return COULD_NOT_RUN;
    const envoy = await findEnvoy({ envoy: options.envoy, log: warn });
    const { folder, logFolder } = await createFolders(options.logDir);
    const emit = (event: MeshEvent): void => {
      if (ending.signal.aborted) return;
      print(event);
      try {
        if (event.type === 'state' && mesh.state) stateFile?.write(mesh.state);
      } catch (error) {
        end(error);
      }
    };
    const mesh = new LocalMesh({
      ...options,
      envoy,
      ports,
      allowCommands,
      privateFolder: folder.path,
      logFolder,
      profileInput: { paths, namespace: options.namespace, envoy },
      inputs,
      emit,
    });
    cleanUp.push(
      () => stateFile?.remove(),
      () => mesh.close(),
      folder.remove,
    );
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, end);

    mesh
      .start()
      .then(() => announce(mesh, paths, ending.signal))
      .catch(end);
    follow = (update) => mesh.follow(update).catch(end);
    early.forEach(follow);
    await ended;
    if (typeof ending.signal.reason !== 'string') throw ending.signal.reason;
    return 0;
  } finally {
    // Should a step hang or fail, ending this process still ends all that it started.
    setTimeout(() => process.exit(COULD_NOT_RUN), PATIENCE_MS).unref();
    for (const step of cleanUp) await step();
  }
}
