import { mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { envoyArguments } from '../../../src/agent/envoy-program.ts';
import { glassmesh, startProgram, temporaryFolder } from '../../support/cli.ts';
import { type Manifest, toYaml } from '../../support/manifests.ts';
import { CLI } from '../../support/mesh.ts';
import { request } from '../../support/requests.ts';
import { PROXIES } from './soak-manifests.ts';

const ADMIN = { edge: '127.0.0.1:15000', inner: '127.0.0.1:15001' };
const NODE_FLAGS = ['--expose-gc', '--import', join(import.meta.dirname, 'report-heap.mjs')];
/** Half of this is how long `serve` may take to come back on a loaded machine. */
const CERTIFICATE_LIFETIME = '60s';
const DRAIN_SECONDS = 10;

const openFilesOf = ({ pid }) => readdirSync(`/proc/${pid}/fd`).length;

/** `serve` on these files, with a real Envoy for each proxy. */
export async function startSoakMesh(first: Record<string, Manifest>) {
  const folder = temporaryFolder();
  const [files, state] = ['mesh', 'state'].map((name) => join(folder, name));
  const write = (name: string, manifest: Manifest) => {
    writeFileSync(join(folder, 'draft'), toYaml(manifest));
    renameSync(join(folder, 'draft'), join(files, `${name}.yaml`));
  };
  mkdirSync(files);
  for (const [name, manifest] of Object.entries(first)) write(name, manifest);

  const common = ['-f', files, '--state-dir', state];
  async function startServe() {
    const flags = [...common, '--xds', '127.0.0.1:15012', '--certificate-lifetime', CERTIFICATE_LIFETIME];
    const program = startProgram(process.execPath, [...NODE_FLAGS, CLI, 'serve', ...flags]);
    await expect.poll(() => program.output).toContain('admin API');
    return program;
  }
  let serve = await startServe();
  const envoys = await Promise.all(
    PROXIES.map(async (name) => {
      const file = join(folder, `${name}.json`);
      const made = await glassmesh(['bootstrap', name, ...common, '--out', file, '--envoy-admin', ADMIN[name]]);
      expect(made).toMatchObject({ status: 0 });
      return startProgram(
        process.env.GLASSMESH_ENVOY,
        envoyArguments(file, 'warning', { drainSeconds: DRAIN_SECONDS }),
      );
    }),
  );

  /** Resolves to the match, once `serve` has printed it after `action`. */
  async function printed(pattern: RegExp, action: () => void) {
    const from = serve.output.length;
    action();
    await expect.poll(() => serve.output.slice(from)).toMatch(pattern);
    return pattern.exec(serve.output.slice(from));
  }
  const admin = async (proxy: string, path: string) => request(ADMIN[proxy], path);

  return {
    write,
    printed,
    admin,
    logs: () => [serve, ...envoys].map(({ output }) => output.slice(-3000)).join('\n-----\n'),
    async restartServe(signal: NodeJS.Signals, meanwhile: () => void) {
      await serve.stop(signal);
      meanwhile();
      serve = await startServe();
      for (const name of PROXIES) await expect.poll(() => serve.output).toContain(`${name}.default is synced`);
    },
    async usage(): Promise<Record<string, number>> {
      const [, bytes] = await printed(/memory in use: (\d+)\n/, () => process.kill(serve.pid, 'SIGUSR2'));
      const usage = { 'serve MB': Number(bytes) / 1e6, 'serve files': openFilesOf(serve) };
      for (const [at, name] of PROXIES.entries()) {
        usage[`${name} MB`] = Number((await admin(name, '/memory')).json.allocated) / 1e6;
        usage[`${name} files`] = openFilesOf(envoys[at]);
      }
      return usage;
    },
  };
}
