// `glassmesh mixer` beside a `serve`, deciding for a real Envoy.
import { mkdirSync, writeFileSync } from 'node:fs';
import { connect } from 'node:http2';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { Authority, createRoots } from '../../src/identity/authority.ts';
import { listenOnLoopback } from '../../src/local/sockets.ts';
import { StateDir } from '../../src/server/state-dir.ts';
import { TICKET_HEADER } from '../../src/view/mixer/facts.ts';
import { callGrpc, onlyResponse } from '../../src/xds/grpc-call.ts';
import { glassmesh, startProgram, temporaryFolder } from '../support/cli.ts';
import { edgeRoutes, gateway, toYaml } from '../support/manifests.ts';
import { CLI } from '../support/mesh.ts';
import { DENY, ruleWith } from '../support/mixer.ts';
import { request } from '../support/requests.ts';

const PATIENT = { timeout: 60_000, interval: 20 };

test('it follows the control plane, outlasts it, and answers a proxy only for its own namespace', async () => {
  const folder = temporaryFolder();
  const [files, state] = [`${folder}/mesh`, `${folder}/state`];
  const save = (name: string, manifest) => writeFileSync(`${files}/${name}.yaml`, toYaml(manifest));
  const start = async (ready: string, ...args: string[]) => {
    const program = startProgram(process.execPath, [CLI, ...args, '--state-dir', state]);
    await expect.poll(() => program.output, PATIENT).toContain(ready);
    return program;
  };
  const { port, close } = await listenOnLoopback(createServer());
  mkdirSync(files);
  save('edge', [
    {
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name: 'edge', labels: { istio: 'ingressgateway' } },
      spec: { containers: [{ name: 'istio-proxy', image: 'auto' }] },
      status: { podIP: '127.0.0.1' },
    },
    gateway([{ bind: '127.0.0.1', port: { number: port, name: 'http', protocol: 'HTTP' }, hosts: ['*'] }]),
    edgeRoutes({ directResponse: { status: 200 } }),
  ]);
  const serve = await start('admin API', 'serve', '-f', files);
  const mixer = await start('mutual TLS', 'mixer', '--listen', '127.0.0.1:0', '--metrics', '127.0.0.1:0');
  const addresses = /mutual TLS: (\S+)/.exec(mixer.output)[1];
  save('rules', [
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name: 'glassmesh-mixer', namespace: 'istio-system' },
      data: { addresses },
    },
    ruleWith('no', 'size(request.path) > 3', DENY),
  ]);
  const flags = ['--state-dir', state, '--out', `${folder}/edge.json`, '--envoy-admin', '127.0.0.1:0'];
  expect(await glassmesh(['bootstrap', 'edge', '-f', files, ...flags])).toMatchObject({ status: 0 });
  close();
  startProgram(process.env.GLASSMESH_ENVOY, [
    '-c',
    `${folder}/edge.json`,
    '--disable-hot-restart',
    '--concurrency',
    '1',
  ]);
  const statuses = () =>
    Promise.all(['/a', '/long'].map(async (path) => (await request(`127.0.0.1:${port}`, path)).status));
  await expect.poll(statuses, PATIENT).toEqual([200, 403]);

  const ours = new Authority(await new StateDir(state).read('roots'));
  async function ask(authority: Authority, namespace: string) {
    const { certificate: cert, key } = await authority.workloadCertificate({
      spiffeId: `spiffe://cluster.local/ns/${namespace}/sa/a`,
      unit: 'a',
    });
    const session = connect(`https://${addresses}`, {
      cert,
      key,
      ca: [...ours.mesh.roots],
      checkServerIdentity: () => undefined,
    });
    const headers = {
      [TICKET_HEADER]: JSON.stringify({ namespace: 'default', side: 'inbound', protocol: 'http', own: {}, rules: [] }),
    };
    const call = {
      path: '/envoy.service.auth.v3.Authorization/Check',
      headers,
      request: new Uint8Array(),
      signal: AbortSignal.timeout(30_000),
    };
    return onlyResponse(callGrpc(session, call));
  }
  await expect(ask(ours, 'default')).resolves.toBeInstanceOf(Buffer);
  await expect(ask(ours, 'other')).rejects.toThrow('another namespace');
  await expect(ask(new Authority(await createRoots()), 'default')).rejects.toThrow();

  await serve.stop();
  await expect.poll(() => mixer.output, PATIENT).toContain('cannot follow the control plane');
  expect(await statuses()).toEqual([200, 403]);
  expect(await mixer.stop()).toBe(0);
  expect(await statuses()).toEqual([503, 503]);
});

test('an adapter that cannot be loaded stops the start', async () => {
  const folder = temporaryFolder();
  writeFileSync(`${folder}/adapter.ts`, 'export default { name: "denier", create() {} } as const;');
  writeFileSync(`${folder}/mesh.yaml`, '');
  const { status, stderr } = await glassmesh([
    'serve',
    '-f',
    `${folder}/mesh.yaml`,
    '--adapter',
    `${folder}/adapter.ts`,
  ]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('there is already one called denier')]);
});
