import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { deployment, edgeRoutes, gateway, insertHttpFilter, istio, service, to } from '../support/manifests.ts';
import { CLI, INGRESS, type Mesh, startMesh } from '../support/mesh.ts';
import { steadyTraffic } from '../support/requests.ts';

const ID = 'EnvoyFilter/istio-system/stamp';
const LUA = 'envoy.extensions.filters.http.lua.v3.Lua';
const base = [gateway(), service('web'), deployment('web-v1')];
const routes = (uri = '/') => edgeRoutes({ rewrite: { uri }, route: [to('web')] });

const stamping = (mark: string) => `function envoy_on_response(h) h:headers():add("x-stamp", "${mark}") end`;
const filter = (source: string, { type = LUA, context = 'SIDECAR_INBOUND', annotations = {} } = {}) =>
  istio(
    'EnvoyFilter',
    'stamp',
    { configPatches: [insertHttpFilter(context, 'stamp', type, { default_source_code: { inline_string: source } })] },
    { namespace: 'istio-system', annotations },
  );

const grpc_service = {
  envoy_grpc: { cluster_name: 'InboundPassthroughCluster' },
  initial_metadata: [{ key: 'a', value: '%CEL(1)%' }],
};
const crashing = istio(
  'EnvoyFilter',
  'stamp',
  {
    configPatches: [
      insertHttpFilter('SIDECAR_INBOUND', 'stamp', 'envoy.extensions.filters.http.ext_authz.v3.ExtAuthz', {
        grpc_service,
      }),
    ],
  },
  { namespace: 'istio-system' },
);

async function outcomeAt(mesh: Mesh, proxy: string) {
  const { stdout } = await promisify(execFile)(process.execPath, [
    CLI,
    'explain',
    'stamp',
    '--server',
    mesh.state.server,
    '-o',
    'json',
  ]);
  return JSON.parse(stdout).find((row) => row.object === ID && row.proxy === proxy).outcome;
}

test('a filter is edited, broken in four ways and mended under traffic, and no request fails', async () => {
  const mesh = await startMesh({ base, routes: routes(), filter: filter(stamping('one')) });
  const answer = async () => {
    const { status, headers, json } = await mesh.ingress();
    return `${status} ${headers['x-stamp']} ${json?.path}`;
  };
  const traffic = steadyTraffic(async () => {
    const { status, headers } = await mesh.ingress();
    return `${status} ${headers['x-stamp']}`;
  });
  await mesh.apply('filter', filter(stamping('two')));
  await expect.poll(answer).toBe('200 two /');

  const broken = [
    [filter('function envoy_on_response(h'), /bad-lua[\s\S]*filter\.yaml:\d+/],
    [filter(stamping('lost'), { type: 'envoy.config.filter.http.lua.v2.Lua' }), /filter\.yaml:\d+/],
    // Envoy would accept it, and crash at the first request.
    [crashing, /crashes-envoy[\s\S]*filter\.yaml:\d+/],
    // Only Envoy can know that the module is missing.
    [filter(`require("no_such_module") ${stamping('lost')}`), /rejected-by-envoy.*EnvoyFilter\/istio-system\/stamp/],
  ] as const;
  for (const [at, [version, finding]] of broken.entries()) {
    await mesh.expectOutput(finding, () => mesh.apply('filter', version));
    await mesh.apply('routes', routes(`/${at}`));
    await expect.poll(answer).toBe(`200 two /${at}`);
    expect(await outcomeAt(mesh, 'web-v1.default')).toBe('withheld');

    await mesh.apply('new', [deployment(`web-v${at + 2}`)]);
    await expect.poll(async () => (await mesh.ingress()).json?.pod, { timeout: 30_000 }).toBe(`web-v${at + 2}.default`);
    await mesh.apply('new', undefined);
  }

  await mesh.apply('filter', filter(stamping('three')));
  await expect.poll(answer).toBe('200 three /3');
  expect(await outcomeAt(mesh, 'web-v1.default')).toBe('applied');
  expect(['200 one', '200 two', '200 three']).toEqual(expect.arrayContaining(Object.keys(await traffic.stop())));
});

test('a filter that never was valid spares the serving workloads, and closes a new one until it is optional', async () => {
  const mesh = await startMesh({ base, routes: routes() });
  const broken = (annotations = {}) => filter('function (', { annotations });
  await mesh.apply('filter', broken());
  await mesh.expectOutput(/traffic-refused/, () => mesh.apply('new', [service('fresh'), deployment('fresh')]));
  const status = async (host: string) => (await mesh.request('web-v1', `http://${host}/`)).status;
  await expect.poll(() => status('fresh'), { timeout: 30_000 }).toBe(403);
  expect((await mesh.ingress()).status).toBe(200);

  await mesh.apply('filter', broken({ 'glassmesh/optional': 'true' }));
  await expect.poll(() => status('fresh')).toBe(200);
});

test('on a cold start, a filter that only Envoy rejects closes the gateway, which still comes up', async () => {
  const mesh = await startMesh({
    base,
    routes: routes(),
    filter: filter('require("no_such_module")', { context: 'GATEWAY' }),
  });
  expect((await mesh.ingress()).status).toBe(403);
  expect(await outcomeAt(mesh, INGRESS)).toBe('withheld');
  await mesh.apply('filter', filter(stamping('mended'), { context: 'GATEWAY' }));
  await expect.poll(async () => (await mesh.ingress()).headers['x-stamp']).toBe('mended');
});

test('a refused policy closes a workload on a cold start', async () => {
  const policy = istio('PeerAuthentication', 'strict', { mtls: { mode: 'STRIKT' } });
  const mesh = await startMesh({ base, routes: routes(), policy });
  expect((await mesh.ingress()).status).toBe(503);
  await mesh.apply('policy', { ...policy, spec: { mtls: { mode: 'STRICT' } } });
  await expect.poll(async () => (await mesh.ingress()).status).toBe(200);
});
