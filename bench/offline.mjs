// Times the commands that read files, on a small and a large mesh, and shows how each grows.
//   node bench/offline.mjs [commands|growth|writers|init]
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { ingressMesh } from './ingress-mesh.mjs';
import { CLI, report, sample, timeCommand, timeNode } from './measure.mjs';
import { bookinfo, edited, generated, scratch } from './meshes.mjs';
import { deployments, earlyRouting, firstRules, testFile } from './offline-inputs.mjs';

function subject(folder, proxy, url, [text, replacement]) {
  return { files: ['-f', folder], proxy, url, change: ['--base', folder, '-f', edited(folder, text, replacement)] };
}

const COMMANDS = {
  render: ({ files }) => ['render', '-o', 'json', ...files],
  'render --target istio': ({ files }) => ['render', '--target', 'istio', '-o', 'json', ...files],
  'render PROXY -o yaml': ({ files, proxy }) => ['render', proxy, '-o', 'yaml', ...files],
  'proxy-config all': ({ files, proxy }) => ['pc', 'all', proxy, ...files],
  'proxy-config all -o json': ({ files, proxy }) => ['pc', 'all', proxy, '-o', 'json', ...files],
  ...inFormats('analyze', ['text', 'json', 'sarif'], ({ files }) => files),
  ...inFormats('explain', ['text', 'json'], ({ files }) => files),
  ...inFormats('blame', ['text', 'json'], ({ files, proxy }) => [proxy, ...files]),
  ...inFormats('describe', ['text', 'json'], ({ files, proxy }) => [proxy, ...files]),
  'describe, the whole mesh': ({ files }) => ['describe', ...files],
  ...inFormats('trace', ['text', 'json'], ({ files, proxy, url }) => ['--from', proxy, url, ...files]),
  ...inFormats('diff', ['text', 'json', 'markdown'], ({ change }) => change),
  'analyze --with-envoy': ({ files }) => ['analyze', '--with-envoy', ...files],
  'kube-inject': ({ files }) => ['kube-inject', ...files],
  'completing a proxy': ({ files, proxy }) => ['__complete', '--', 'pc', 'route', ...files, proxy.slice(0, 5)],
  'test, one request': ({ files, proxy, url }) => [
    'test',
    ...files,
    testFile({ request: { from: proxy, url }, expect: { status: 200 } }),
  ],
  ...configTest('a filter', { filter: 'envoy.filters.http.router' }),
  ...configTest('a field', { field: 'connect_timeout', is: '10s' }),
};

function configTest(what, check) {
  const file = testFile({ config: [{ proxy: '*', ...check }] });
  return { [`test, ${what} of every proxy`]: ({ files }) => ['test', ...files, file] };
}

function inFormats(command, formats, argsOf) {
  return Object.fromEntries(
    formats.map((format) => [`${command} -o ${format}`, (mesh) => [command, '-o', format, ...argsOf(mesh)]]),
  );
}

async function commands() {
  const meshes = [
    subject(bookinfo(), 'productpage', 'http://reviews:9080/', ['exact: jason', 'exact: mary']),
    subject(generated('scoped'), 'app-0-v1.team-0', 'http://app-0:8000/', ['"timeout": "5s"', '"timeout": "6s"']),
  ];
  report('Command', 'bookinfo', '2,000 proxies');
  report('node -e 0', await sample(() => timeNode(['-e', '0']), 21));
  report('version', await timeCommand('version'));
  report('schema Lua', await timeCommand('schema', 'Lua'));
  report('schema --json-schema', await timeCommand('schema', '--json-schema'));
  for (const [name, argsOf] of Object.entries(COMMANDS)) {
    const times = [];
    for (const mesh of meshes) times.push(await timeCommand(...argsOf(mesh)));
    report(name, ...times);
  }
}

const ingress = (hosts) => ingressMesh(join(scratch, `ingress-${hosts}`), hosts);

async function growth() {
  const shapes = {
    'a sidecar that sees every service': [(size) => generated('flat', size / 1000), 'app-0-v1.team-0'],
    'a gateway with a host for each': [(size) => generated('gateway', size / 3000), 'edge-0.istio-system'],
    'an Ingress for each': [ingress, 'istio-ingressgateway.istio-system'],
  };
  console.log();
  report('Rendering one proxy, by services', '1,000', '3,000', '10,000');
  for (const [name, [make, proxy]] of Object.entries(shapes)) {
    const times = [];
    for (const size of [1000, 3000, 10_000]) times.push(await timeCommand('render', proxy, '-f', make(size)));
    report(name, ...times);
  }
}

async function writers() {
  const cases = {
    'migrate, Ingresses': [['migrate'], ingress],
    'migrate, RouteRules': [['migrate'], earlyRouting],
    'kube-inject, Deployments': [['kube-inject'], deployments],
    'mixer rule create, rules': [['mixer', 'rule', 'create', 'global', 'global'], firstRules],
  };
  console.log();
  report('Commands that write objects, by input', '10', '1,000', '5,000');
  for (const [name, [args, make]] of Object.entries(cases)) {
    const times = [];
    for (const size of [10, 1000, 5000]) times.push(await timeCommand(...args, '-f', make(size)));
    report(name, ...times);
  }
}

/** It runs every pod on the way of up to 50 requests. The meshes name outside addresses, so the network is its own. */
function init() {
  const isolated = ['--net', '--map-root-user', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', process.execPath];
  const times = [bookinfo('first-tests'), generated('scoped')].map((folder, at) => {
    const args = [CLI, 'test', '-f', folder, '--init', join(scratch, `first-${at}.test.yaml`)];
    const began = performance.now();
    execFileSync('unshare', [...isolated, ...args], { stdio: 'pipe' });
    return performance.now() - began;
  });
  console.log();
  report('Once, on real Envoy', 'bookinfo', '2,000 proxies');
  report('test --init', ...times);
}

for (const part of [commands, growth, writers, init]) if (part.name === (process.argv[2] ?? part.name)) await part();
