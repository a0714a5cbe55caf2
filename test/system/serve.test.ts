import { randomInt } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { Agent } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { envoyArguments } from '../../src/agent/envoy-program.ts';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
import { listen } from '../../src/server/listen.ts';
import { startBackend } from '../support/backend.ts';
import { glassmesh, startProgram, temporaryFolder } from '../support/cli.ts';
import {
  edgeRoutes,
  gateway,
  insertHttpFilter,
  istio,
  type Manifest,
  subsets,
  to,
  toYaml,
} from '../support/manifests.ts';
import { CLI } from '../support/mesh.ts';
import { request, steadyTraffic } from '../support/requests.ts';

const PATIENT = { timeout: 30_000, interval: 10 };
const HOST = 'app.test';

const EDGE = {
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'edge', labels: { istio: 'ingressgateway' } },
  spec: { containers: [{ name: 'istio-proxy', image: 'auto' }] },
  status: { podIP: '127.0.0.1' },
};

const filter = (...patch: [string, object]) =>
  istio('EnvoyFilter', 'mark', { configPatches: [insertHttpFilter('GATEWAY', 'mark', ...patch)] });
const lua = (code: string) =>
  filter('envoy.extensions.filters.http.lua.v3.Lua', { default_source_code: { inline_string: code } });
const marking = (mark: string) => lua(`function envoy_on_response(h) h:headers():add("mark", "${mark}") end`);

/** Below the range from which the system picks, so that no other test's socket takes one while it is closed. */
async function freePorts(count: number) {
  const held = [];
  for (let port = randomInt(20_000, 30_000); held.length < count; port++)
    await listen(createServer(), { host: '127.0.0.1', port }, 'a test').then(
      (open) => held.push(open),
      () => {},
    );
  await Promise.all(held.map(({ close }) => close()));
  return held.map(({ address }) => address.port);
}

/** `serve` with one real Envoy as its gateway, set up as docs/commands.md says. */
async function startGateway(form: string) {
  const folder = temporaryFolder();
  const [files, state, bootstrap] = ['mesh', 'state', 'edge.json'].map((name) => join(folder, name));
  const [http, https, admin, xds] = await freePorts(4);
  const backends = await Promise.all([startBackend('even'), startBackend('odd')]);
  onTestFinished(() => void backends.map((backend) => backend.close()));
  const { certificate, key } = await selfSignedCertificate([HOST]);
  const write = (name: string, manifest: Manifest) => {
    writeFileSync(join(folder, 'draft'), toYaml(manifest));
    renameSync(join(folder, 'draft'), join(files, `${name}.yaml`));
  };
  /** Each round routes to a subset that the one before did not have, and drops the one that it had. */
  const round = (number: number) => {
    const rule = subsets(HOST, `v${number % 2}`);
    rule.spec.subsets[0].name = `round${number}`;
    return [rule, edgeRoutes({ route: [to(HOST, `round${number}`)], retries: { attempts: 0 } })];
  };
  mkdirSync(files);
  write('routes', round(0));
  write('filter', marking('first'));
  write('base', [
    EDGE,
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'tls' }, stringData: { cert: certificate, key } },
    gateway([
      { bind: '127.0.0.1', port: { number: http, name: 'http', protocol: 'HTTP' }, hosts: ['*'] },
      {
        bind: '127.0.0.1',
        port: { number: https, name: 'https', protocol: 'HTTPS' },
        hosts: ['*'],
        tls: { mode: 'SIMPLE', credentialName: 'tls' },
      },
    ]),
    istio('ServiceEntry', 'app', {
      hosts: [HOST],
      ports: [{ number: 80, name: 'http', protocol: 'HTTP' }],
      resolution: 'STATIC',
      endpoints: backends.map(({ port }, at) => ({
        address: '127.0.0.1',
        ports: { http: port },
        labels: { version: `v${at}` },
      })),
    }),
  ]);

  async function startServe(...flags: string[]) {
    const serve = startProgram(process.execPath, [CLI, 'serve', '-f', files, '--state-dir', state, ...flags]);
    await expect.poll(() => serve.output, PATIENT).toContain('admin API');
    return Object.assign(serve, { url: /http:\S+/.exec(serve.output)[0] });
  }
  const mesh = {
    files,
    state,
    certificate,
    round,
    write,
    https: `127.0.0.1:${https}`,
    serve: await startServe('--xds', String(xds)),
    async restartServe(signal: NodeJS.Signals, meanwhile = () => {}) {
      const status = await mesh.serve.stop(signal);
      meanwhile();
      mesh.serve = await startServe();
      await expect.poll(() => mesh.serve.output, PATIENT).toContain('edge.default is synced');
      return status;
    },
    async apply(name: string, manifest: Manifest) {
      const from = mesh.serve.output.length;
      write(name, manifest);
      await expect.poll(() => mesh.serve.output.slice(from), PATIENT).toMatch(/ ms\)\n/);
      return mesh.serve.output.slice(from);
    },
    async startEnvoy() {
      const envoy = startProgram(process.env.GLASSMESH_ENVOY, envoyArguments(bootstrap, 'warning'));
      await expect
        .poll(
          () =>
            mesh.get().then(
              ({ status }) => status,
              () => envoy.output,
            ),
          PATIENT,
        )
        .toBe(200);
      return envoy;
    },
    get: (options = {}) => request(`127.0.0.1:${http}`, '/', options),
    /** Envoy acknowledges a change before its workers have it. */
    answers: (expected: object) => expect.poll(() => mesh.get(), PATIENT).toMatchObject(expected),
    admin: (path: string) => request(`127.0.0.1:${admin}`, path),
    stats: async (pattern: string) => (await mesh.admin(`/stats?filter=${encodeURIComponent(pattern)}`)).body,
  };
  const flags = ['--state-dir', state, '--out', bootstrap, '--xds-form', form, '--envoy-admin', `127.0.0.1:${admin}`];
  expect(await glassmesh(['bootstrap', 'edge', '-f', files, ...flags])).toMatchObject({ status: 0 });
  expect(statSync(bootstrap).mode & 0o777).toBe(0o600);
  return Object.assign(mesh, { envoy: await mesh.startEnvoy() });
}

describe.each(['delta', 'sotw'])('over %s xDS', (form) => {
  test('100 edits that each replace the subset in use fail no request', async () => {
    const mesh = await startGateway(form);
    const agent = new Agent({ keepAlive: true });
    onTestFinished(() => agent.destroy());
    const traffic = steadyTraffic(async () => (await mesh.get({ agent })).status, 4);
    for (let number = 1; number <= 100; number++) {
      expect(await mesh.apply('routes', mesh.round(number))).toContain('taken by edge.default');
      await mesh.answers({ body: number % 2 ? 'odd' : 'even' });
    }
    expect(Object.keys(await traffic.stop())).toEqual(['200']);
    expect(await mesh.stats('^cluster_manager.cluster_removed')).toBe('cluster_manager.cluster_removed: 100\n');
  });

  test('a changed cluster finishes warming, on its old endpoints and a new certificate', async () => {
    const mesh = await startGateway(form);
    const [rule, routes] = mesh.round(0);
    const trafficPolicy = { tls: { mode: 'ISTIO_MUTUAL' } };
    const changed = { ...rule, spec: { ...rule.spec, trafficPolicy } };
    expect(await mesh.apply('routes', [changed, routes])).toContain('taken by edge.default');
    expect(await mesh.stats('^cluster_manager.(warming_clusters|cluster_modified)')).toBe(
      'cluster_manager.cluster_modified: 2\ncluster_manager.warming_clusters: 0\n',
    );
    expect((await mesh.admin('/certs')).body).toContain('spiffe://cluster.local/ns/default/sa/default');
  });

  test('a restart changes nothing, even while a filter is broken', async () => {
    const mesh = await startGateway(form);
    expect((await request(mesh.https, '/', { tls: { ca: mesh.certificate, servername: HOST } })).body).toBe('even');
    await mesh.apply('filter', lua('function ('));
    const changes = () => mesh.stats('(cluster|listener)_(added|modified|removed)$|config_reload$');
    const before = await changes();
    const traffic = steadyTraffic(async () => String((await mesh.get()).headers.mark));

    expect(await mesh.restartServe('SIGTERM')).toBe(0);
    await mesh.restartServe('SIGKILL');
    expect(await changes()).toBe(before);
    expect(Object.keys(await traffic.stop())).toEqual(['first']);

    await mesh.envoy.stop('SIGKILL');
    await mesh.startEnvoy();
    expect((await mesh.get()).headers.mark).toBe('first');
    expect((await glassmesh(['ps', '--server', mesh.serve.url])).stdout).toContain(
      'at fault, and withheld: EnvoyFilter/default/mark',
    );
    await mesh.restartServe('SIGTERM', () => mesh.write('routes', mesh.round(1)));
    await mesh.answers({ body: 'odd' });
    await mesh.apply('filter', marking('mended'));
    await mesh.answers({ headers: { mark: 'mended' } });
  });

  test('what only Envoy can refuse is rolled back, and other changes keep flowing', async () => {
    const mesh = await startGateway(form);
    expect(await mesh.apply('filter', lua('require("no_such_module")'))).toMatch(
      /no_such_module[\s\S]*rejected by edge\.default/,
    );
    expect(await mesh.apply('routes', mesh.round(1))).toContain('taken by edge.default');
    await mesh.answers({ body: 'odd', headers: { mark: 'first' } });
    const { stdout } = await glassmesh(['ps', '-o', 'json', '--server', mesh.serve.url]);
    expect(JSON.parse(stdout)).toMatchObject([
      { id: 'edge.default', state: 'synced', form, withheld: ['EnvoyFilter/default/mark'] },
    ]);
  });
});

test('--server gives what the files do', async () => {
  const mesh = await startGateway('delta');
  const server = ['--server', mesh.serve.url];
  for (const command of [['render'], ['pc', 'listener', 'edge'], ['pc', 'endpoint', 'edge', '-o', 'json']]) {
    const [live, offline] = await Promise.all([
      glassmesh([...command, ...server]),
      glassmesh([...command, '-f', mesh.files]),
    ]);
    expect([live.status, live.stdout]).toEqual([0, offline.stdout]);
  }
  expect((await glassmesh(['pc', 'secret', 'edge', ...server])).stdout).toMatch(/kubernetes:\/\/tls +Cert Chain +true/);
  expect((await glassmesh(['ps', ...server])).stdout).toMatch(/edge\.default( +SYNCED){4} +- +SYNCED +delta/);
  expect((await glassmesh(['pc', 'log', 'edge', ...server])).stderr).toContain('kubectl port-forward POD 15000');
  expect((await glassmesh(['ps', 'egde', ...server])).stderr).toContain('did you mean edge.default?');
  expect(await glassmesh(['pc', 'route', 'nobody', ...server])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('the proxies are edge.default'),
  });

  const second = await glassmesh(['serve', '-f', mesh.files, '--state-dir', mesh.state]);
  expect(second).toMatchObject({ status: 2, stderr: expect.stringContaining('another program is using it') });
  await mesh.serve.stop();
  expect(await glassmesh(['ps', ...server])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cannot reach'),
  });
});

test('a damaged CA stops serve, and is not replaced', async () => {
  const state = temporaryFolder();
  writeFileSync(join(state, 'roots.state'), '{');
  const { status, stderr } = await glassmesh(['serve', '-f', '-', '--state-dir', state], toYaml(EDGE));
  expect([status, readFileSync(join(state, 'roots.state'), 'utf8')]).toEqual([2, '{']);
  expect(stderr).toContain('roots.state is damaged');
});
