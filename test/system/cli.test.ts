import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { glassmesh } from '../support/cli.ts';
import { deployment, istio, service, subsets, to, toYaml } from '../support/manifests.ts';
import { CLI } from '../support/mesh.ts';

const MESH = toYaml([
  service('web', { http: 80, tcp: 9000 }),
  deployment('web-v1'),
  deployment('web-v2'),
  deployment('api', { namespace: 'shop' }),
  subsets('web', 'v1', 'v2'),
  istio('VirtualService', 'canary', {
    hosts: ['web'],
    http: [
      {
        match: [{ uri: { prefix: '/new' } }],
        route: [to('web', 'v2')],
        headers: { request: { set: { a: 'no', b: 'x: "y"' } } },
      },
    ],
  }),
]);

const onMesh = (...args: string[]) => glassmesh([...args, '-f', '-'], MESH);
const rowsOf = ({ stdout }: { stdout: string }) =>
  stdout
    .trimEnd()
    .split('\n')
    .map((line) => line.split(/ {3,}/));

test('version', async () => {
  expect(await glassmesh(['version'])).toMatchObject({ status: 0, stdout: expect.stringContaining(manifest.version) });
  expect(JSON.parse((await glassmesh(['version', '-o=json'])).stdout).version).toBe(manifest.version);
});

test.each([
  [['agent', 'capture'], ['glassmesh agent capture --dry-run']],
  [['mixer', 'run'], ['glassmesh mixer --state-dir state/ --listen 127.0.0.1:15004']],
])("%j has its own of its parent's examples", async (args, lines) => {
  expect((await glassmesh([...args, '--help'])).stdout.match(/(?<=^ {2})glassmesh .*/gm)).toEqual(lines);
});

test.each([
  [['frobnicate'], 'unknown command'],
  [['analize'], 'Did you mean analyze?'],
  [['help', 'analize'], "unknown command 'analize'\n(Did you mean analyze?)"],
  [['agent', 'help', 'captur'], 'Did you mean capture?'],
  [['agent', 'captur'], 'Did you mean capture?'],
  [['agent', 'sidecr', '--name', 'a'], 'Did you mean sidecar?'],
  [['mixer', 'rules', 'create', 'global', 'global', '-f', '-'], 'Did you mean rule?'],
  [['mixer', 'rule', 'creat'], 'Did you mean create?'],
  [['pc', 'rout'], 'Did you mean route?'],
  [['analyze', 'mesh/'], 'goes after its own -f'],
  ...[['pc', 'cluster'], ['pc', 'bootstrap'], ['render'], ['blame'], ['describe'], ['explain', '--proxy']].map(
    (command) => [[...command, 'wbe-v2', '-f', '-'], 'did you mean web-v2.default?'],
  ),
  [['trace', 'http://web/', '--from', 'wbe-v2', '-f', '-'], 'did you mean web-v2.default?'],
  [['trace', 'http://web/', '--from', 'ingres', '-f', '-'], 'did you mean ingress?'],
  [['pc', 'log', 'api', '-f', '-'], "'localhost:15000/logging?level=debug'"],
  [['render'], 'there is no input'],
  [['render', '-f', 'no-such-file.yaml'], 'no-such-file.yaml'],
  [['render', '-f', '-', '-o', 'xml'], 'Allowed choices are json, yaml'],
  [['render', '-f', '-', '--server', '127.0.0.1:1'], 'cannot be used with'],
  [['render', '--server', 'http://'], 'is not a URL'],
  [['pc', 'cluster', 'nobody', '-f', '-'], 'the proxies are api.shop, web-v1.default, web-v2.default'],
  [['pc', 'cluster', 'web', '-f', '-'], 'could be any of'],
  [['pc', 'cluster', 'api', '--port', 'http', '-f', '-'], 'A port is a number'],
  [['ps'], '--server'],
  [['serve', '-f', '-', '--plaintext-xds', '0.0.0.0:0'], 'has no authentication'],
  [['serve', '-f', '-', '--xds', 'nonsense'], '--xds needs HOST:PORT'],
  [['bootstrap', 'api', '-f', '-', '--state-dir', 'no-such-folder', '--out', 'unwritten'], 'no control plane has run'],
])('%j cannot run, and says why', async (args, reason) => {
  const { status, stdout, stderr } = await glassmesh(args, MESH);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toContain(reason);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('a terminal gets color, unless NO_COLOR is set', () => {
  const asTerminal = `import { WriteStream } from 'node:tty';
    Object.assign(process.stderr, { isTTY: true, hasColors: WriteStream.prototype.hasColors });`;
  const args = ['--import', `data:text/javascript,${encodeURIComponent(asTerminal)}`, CLI, 'render'];
  const errorWith = (env) => String(spawnSync(process.execPath, args, { env: { TERM: 'xterm', ...env } }).stderr);
  expect(errorWith({})).toContain('\x1b[31merror[no-input]');
  expect(errorWith({ NO_COLOR: '1' })).toMatch(/^error\[no-input\]: there is no input/);
});

describe('render', () => {
  test('JSON and YAML are the same config of every proxy', async () => {
    const [json, yaml] = await Promise.all([onMesh('render', '-o', 'json'), onMesh('render', '-o', 'yaml')]);
    const proxies = JSON.parse(json.stdout);
    expect(Object.keys(proxies)).toEqual(['api.shop', 'web-v1.default', 'web-v2.default']);
    expect(Object.keys(proxies['api.shop'])).toEqual([
      'listeners',
      'routes',
      'clusters',
      'endpoints',
      'extensionConfigs',
    ]);
    expect(load(yaml.stdout)).toEqual(proxies);
    expect(JSON.parse((await onMesh('render', 'api')).stdout)).toEqual({ 'api.shop': proxies['api.shop'] });
  });

  test('a mesh without proxies is an empty object', async () => {
    expect(await glassmesh(['render', '-f', '-'], toYaml(service('web')))).toMatchObject({ status: 0, stdout: '{}\n' });
  });

  test('an invalid object is reported, and the rest renders', async () => {
    const invalid = istio('DestinationRule', 'bad', { host: 'web', subsets: 7 });
    const { status, stdout, stderr } = await glassmesh(['render', '-f', '-'], toYaml([MESH, invalid]));
    expect([status, Object.keys(JSON.parse(stdout)).length]).toEqual([0, 3]);
    expect(stderr).toContain('"subsets": 7');
  });

  test('a key that was written into a patch is not printed', async () => {
    const tls = {
      '@type': 'type.googleapis.com/envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext',
      common_tls_context: {
        tls_certificates: [{ certificate_chain: { inline_string: 'shown' }, private_key: { inline_string: 'hidden' } }],
      },
    };
    const value = { name: 'own', transport_socket: { name: 'tls', typed_config: tls } };
    const filter = istio('EnvoyFilter', 'own', {
      configPatches: [{ applyTo: 'CLUSTER', patch: { operation: 'ADD', value } }],
    });
    const { stdout } = await glassmesh(['render', '-f', '-'], toYaml([MESH, filter]));
    expect([stdout.includes('"shown"'), stdout.includes('hidden')]).toEqual([true, false]);
  });

  test('broken YAML renders nothing', async () => {
    expect(await glassmesh(['render', '-f', '-'], 'kind: [')).toMatchObject({ status: 2, stdout: '' });
  });

  test('a reader that leaves early is no error', async () => {
    const child = spawn(process.execPath, [CLI, 'render', '-f', '-']);
    child.stdin.end(toYaml(Array.from({ length: 60 }, (_, at) => [service(`s${at}`), deployment(`s${at}`)])));
    child.stdout.once('data', () => child.stdout.destroy());
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
    expect(status).toBe(0);
    expect(stderr).not.toContain('EPIPE');
  });
});

describe('proxy-config', () => {
  const host = 'web.default.svc.cluster.local';

  test('cluster', async () => {
    expect(
      rowsOf(await onMesh('pc', 'c', 'deploy/api', '-n', 'shop', '--fqdn', 'web', '--port', '80', '--subset', 'v2')),
    ).toEqual([
      ['SERVICE FQDN', 'PORT', 'SUBSET', 'DIRECTION', 'TYPE', 'DESTINATION RULE'],
      ['web.shop.svc.cluster.local', '80', 'v2', 'outbound', 'EDS', 'web.shop'],
    ]);
  });

  test('listener', async () => {
    const [, ...chains] = rowsOf(await onMesh('proxy-config', 'listeners', 'api.shop', '--port', '80'));
    expect(chains).toContainEqual(['0.0.0.0', '80', 'Trans: raw_buffer; App: http/1.1,h2c', 'Route: 80']);
    const [header, ...listeners] = rowsOf(await onMesh('pc', 'l', 'api', '--type', 'tcp', '--verbose=false'));
    expect([header, listeners.map(([, port]) => port)]).toEqual([
      ['ADDRESSES', 'PORT', 'TYPE'],
      ['9000', '15001'],
    ]);
  });

  test('route', async () => {
    const rows = rowsOf(await onMesh('pc', 'route', 'web-v1', '--name', '80'));
    expect(rows).toContainEqual(['80', `${host}:80`, expect.stringMatching(/^web, /), '/new*', 'canary.default']);
  });

  test('endpoint', async () => {
    const cluster = `outbound|80|v1|${host}`;
    const [, ...rows] = rowsOf(await onMesh('pc', 'ep', 'api', '--cluster', cluster, '--status', 'healthy'));
    expect(rows).toEqual([[expect.stringMatching(/^10\.244\..*:80$/), 'HEALTHY', '-', cluster]]);
  });

  test('-o gives the resources that render does, before the subcommand or after it', async () => {
    const { clusters, routes } = JSON.parse((await onMesh('render', 'api')).stdout)['api.shop'];
    const json = JSON.parse((await onMesh('pc', '-o', 'json', 'clusters', 'api')).stdout);
    expect(new Set(json)).toEqual(new Set(clusters));
    expect(load((await onMesh('pc', 'all', 'api', '-o', 'yaml')).stdout)).toMatchObject({
      routes,
      extensionConfigs: [],
      secrets: [{ name: 'ROOTCA' }, { name: 'default' }],
    });
  });
});
