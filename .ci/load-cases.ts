// Serves each case to real Envoy, on the default target, and fails unless every proxy ends up accepting its config.
//   tsx .ci/load-cases.ts FOLDER...
// Cases name outside addresses, so this runs itself again in a network namespace that has loopback alone.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { completeBootstrap } from '../src/agent/bootstrap.ts';
import { envoyArguments } from '../src/agent/envoy-program.ts';
import { findEnvoy } from '../src/agent/find-envoy.ts';
import { withTelemetry } from '../src/agent/telemetry-bootstrap.ts';
import { Compiler } from '../src/compile/compiler.ts';
import { type ControlPlane, startControlPlane } from '../src/server/control-plane.ts';
import { readFiles } from '../src/sources/files.ts';
import type { ProxyIdentity } from '../src/view/identity.ts';
import { resolveProxy } from '../src/view/proxy.ts';

const PATIENCE_MS = 60_000;
const envoy = await findEnvoy({ log: console.log });

if (!process.env.LOOPBACK_ONLY) {
  // Listeners bind the pods' own addresses, which this namespace does not have.
  const setUp = 'ip link set lo up && echo 1 > /proc/sys/net/ipv4/ip_nonlocal_bind && exec "$@"';
  const args = ['-rn', 'sh', '-c', setUp, 'sh', process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const env = { ...process.env, LOOPBACK_ONLY: '1', GLASSMESH_ENVOY: envoy };
  process.exit(spawnSync('unshare', args, { stdio: 'inherit', env }).status ?? 1);
}

const scratch = mkdtempSync(join(tmpdir(), 'load-cases-'));

async function isAccepted(plane: ControlPlane, compiler: Compiler, identity: ProxyIdentity): Promise<boolean> {
  const admin = { pipe: { path: join(scratch, 'admin') } };
  const bootstrap = withTelemetry(
    completeBootstrap(await plane.bootstrapFor(identity), { admin }),
    resolveProxy(compiler.db, identity),
  );
  const file = join(scratch, 'bootstrap.json');
  writeFileSync(file, JSON.stringify(compiler.bootstrap(identity, bootstrap)));
  const child = spawn(envoy, envoyArguments(file, 'critical'), { stdio: ['ignore', 'ignore', 'inherit'] });
  const ended = once(child, 'close');
  const isSynced = (): boolean => {
    const status = plane.statuses().find(({ id }) => id === identity.id);
    const { config } = compiler.compile(identity);
    const types = (['clusters', 'listeners', 'routes'] as const).filter((type) => config[type].flat().length);
    return status?.state === 'synced' && types.every((type) => status.types[type]);
  };
  const deadline = Date.now() + PATIENCE_MS;
  while (!isSynced() && child.exitCode === null && Date.now() < deadline) await sleep(10);
  const accepted = isSynced();
  child.kill('SIGKILL');
  await ended;
  return accepted;
}

/** Prints what had to be withheld, and returns whether every proxy accepted what was left. */
async function load(folder: string): Promise<boolean> {
  const paths = readdirSync(folder).flatMap((name) => (name.endsWith('.yaml') ? [join(folder, name)] : []));
  const inputs = await readFiles({ paths, target: 'glassmesh' });
  const compiler = new Compiler({ target: 'glassmesh' });
  const errors = new Set<string>();
  const plane = await startControlPlane({
    compiler,
    inputs,
    changes: inputs.changes,
    onEvent(event) {
      if (event.type !== 'diagnostic' || event.diagnostic.severity !== 'error') return;
      errors.add(`[${event.diagnostic.code}] ${event.diagnostic.message.split('\n')[0]?.slice(0, 200)}`);
    },
  });
  const failed: string[] = [];
  for (const identity of compiler.proxies())
    if (!(await isAccepted(plane, compiler, identity))) failed.push(identity.id);
  await plane.close();
  if (errors.size || failed.length)
    console.log([folder, ...errors, ...failed.map((id) => `NOT ACCEPTED by ${id}`)].join('\n  '));
  return !failed.length;
}

const cases = process.argv.slice(2).flatMap((root) =>
  readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('istiod.json.gz'))
    .map((path) => dirname(join(root, path))),
);
let loaded = 0;
for (const folder of cases.sort()) if (await load(folder)) loaded++;
rmSync(scratch, { recursive: true });
console.log(`real Envoy accepted ${loaded} of ${cases.length} cases`);
process.exit(cases.length && loaded === cases.length ? 0 : 1);
