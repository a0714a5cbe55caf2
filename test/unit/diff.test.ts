import { expect, test } from 'vitest';
import { formatReview } from '../../src/cli/diff/diff-markdown.ts';
import { Compiler } from '../../src/compile/compiler.ts';
import { compileAcross } from '../../src/inspect/diff/across-change.ts';
import { groupChanges } from '../../src/inspect/diff/groups.ts';
import { packConfigs, unpackConfigs } from '../../src/inspect/diff/packed-configs.ts';
import { snapshotOf } from '../../src/inspect/diff/snapshot.ts';
import { loadTwo, switcher } from '../../src/sources/two-versions.ts';
import { besides, envoyFilter, lua, patch, ROUTER, TestMesh } from '../support/compile.ts';
import {
  deployment,
  edgeRoutes,
  gateway,
  istio,
  type Manifest,
  service,
  subsets,
  to,
  toYaml,
} from '../support/manifests.ts';

type Objects = Record<string, Manifest>;

const APPS = Array.from({ length: 12 }, (_, at) => `app${at}`);
const policy = (name: string, app: string, namespaces: string[]) =>
  istio('AuthorizationPolicy', name, {
    selector: { matchLabels: { app } },
    rules: [{ from: [{ source: { namespaces } }] }],
  });
const script = (source: string, spec = {}) =>
  envoyFilter(
    'script',
    [patch('HTTP_FILTER', 'INSERT_BEFORE', besides(ROUTER, 'SIDECAR_INBOUND'), lua('script', source))],
    spec,
  );
const limit = (host: string, maxConnections: number) =>
  istio('DestinationRule', 'limit', { host, trafficPolicy: { connectionPool: { tcp: { maxConnections } } } });
const headless = (name: string) => service(name, { tcp: 9000 }, {}, { clusterIP: 'None' });
const settings = (mesh: string) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'istio', namespace: 'istio-system' },
  data: { mesh },
});

const BASE: Objects = {
  ...Object.fromEntries(APPS.map((app) => [app, service(app)])),
  ...Object.fromEntries(
    APPS.flatMap((app) => ['v1', 'v2'].map((version) => [`${app}-${version}`, deployment(`${app}-${version}`)])),
  ),
  ...Object.fromEntries(APPS.slice(6, 10).map((app) => [`policy-${app}`, policy(app, app, ['default'])])),
  app10: headless('app10'),
  app11: headless('app11'),
  edge: [gateway(), edgeRoutes({ route: [to('app0')] })],
  subsets: subsets('app2', 'v1', 'v2'),
  limit: limit('app4', 5),
  script: script('-- one'),
};

const EDITS: Record<string, Record<string, Manifest | undefined>> = {
  'a mesh-wide filter': { script: script('-- two') },
  'a filter narrowed to one app': { script: script('-- one', { workloadSelector: { labels: { app: 'app3' } } }) },
  'a filter that Envoy would reject': { script: script('function (') },
  'a filter that is refused': {
    script: envoyFilter('script', [patch('HTTP_FILTER', 'INSERT_BEFORE', {}, { name: 5 })]),
  },
  "a patch of one service's inbound cluster": {
    more: envoyFilter('more', [
      patch(
        'CLUSTER',
        'MERGE',
        { context: 'SIDECAR_INBOUND', cluster: { service: 'app3.default.svc.cluster.local' } },
        { connect_timeout: '3s' },
      ),
    ]),
  },
  'a patch for one pod by its metadata': {
    more: envoyFilter('more', [
      patch('CLUSTER', 'MERGE', { proxy: { metadata: { NAME: 'app3-v1' } } }, { connect_timeout: '3s' }),
    ]),
  },
  'a patch whose effect depends on a rule': {
    more: envoyFilter('more', [
      patch(
        'CLUSTER',
        'MERGE',
        { context: 'SIDECAR_INBOUND' },
        { circuit_breakers: { thresholds: [{ max_retries: 1 }] } },
      ),
    ]),
  },
  'a patch of what holds own names': {
    more: envoyFilter('more', [
      patch('HTTP_ROUTE', 'MERGE', { context: 'SIDECAR_INBOUND' }, { decorator: { operation: 'x' } }),
    ]),
  },
  'a route for one version of the callers': {
    more: istio('VirtualService', 'more', {
      hosts: ['app2'],
      http: [{ match: [{ sourceLabels: { version: 'v2' } }], route: [to('app2', 'v2')] }],
    }),
  },
  'a TCP route of a headless service': {
    more: istio('VirtualService', 'more', { hosts: ['app11'], tcp: [{ route: [to('app10')] }] }),
  },
  'a rule that also shapes inbound clusters': { limit: limit('app4', 6) },
  'a rule that moves to another service': { limit: limit('app3', 5) },
  'strict mutual TLS': { more: istio('PeerAuthentication', 'default', { mtls: { mode: 'STRICT' } }) },
  'strict mutual TLS for one app': {
    more: istio('PeerAuthentication', 'one', { selector: { matchLabels: { app: 'app3' } }, mtls: { mode: 'STRICT' } }),
  },
  'a renamed policy': { 'policy-app7': policy('renamed', 'app7', ['default']) },
  'an edited policy': { 'policy-app7': policy('app7', 'app7', ['other']) },
  "a service's protocol": { app3: service('app3', { tcp: 80 }) },
  'a Sidecar for one app': {
    more: istio('Sidecar', 'one', {
      workloadSelector: { labels: { app: 'app3' } },
      egress: [{ hosts: ['istio-system/*'] }],
    }),
  },
  'a workload replaced': { 'app3-v1': undefined, 'app3-v3': deployment('app3-v3') },
  'a BOOTSTRAP patch': { more: envoyFilter('more', [patch('BOOTSTRAP', 'MERGE', {}, { stats_flush_interval: '9s' })]) },
  'mesh settings': { more: settings('accessLogFile: /dev/stdout') },
};

const textOf = (objects: Record<string, Manifest | undefined>) =>
  toYaml(Object.values(objects).filter((each) => each !== undefined));

function alone(text: string) {
  const { compiler } = new TestMesh({ all: text });
  return snapshotOf(compiler, compiler.proxies()).configs;
}

function diff(before: string, after: string) {
  const versions = loadTwo([{ name: 'old.yaml', text: before }], [{ name: 'new.yaml', text: after }], {
    target: 'glassmesh',
  });
  const compiler = new Compiler({ target: 'glassmesh' });
  let configs!: ReturnType<typeof compileAcross>;
  compiler.db.update(() => {
    configs = compileAcross(compiler, switcher(compiler, versions));
  });
  return {
    groups: groupChanges(configs.before, configs.after),
    objects: versions.objects,
    total: configs.after.size,
    runs: compiler.db.runs,
  };
}

const base = textOf(BASE);
const compiledBase = alone(base);

test.each(Object.entries(EDITS))('%s gives what compiling every proxy of each side alone gives', (_, edit) => {
  const edited = textOf({ ...BASE, ...edit });
  const compiled = alone(edited);
  const expected = groupChanges(compiledBase, compiled);
  expect(expected).not.toEqual([]);
  expect(diff(base, edited).groups).toEqual(expected);
  expect(diff(edited, base).groups).toEqual(groupChanges(compiled, compiledBase));
});

test('of many proxies that are alike, few are compiled', () => {
  const many = Array.from({ length: 60 }, (_, at) => [service(`app${at}`), deployment(`app${at}`)]);
  const { groups, runs } = diff(toYaml([many, script('-- one')]), toYaml([many, script('-- two')]));
  expect(groups.map(({ proxies }) => proxies.length)).toEqual([60]);
  expect(runs.get('frame')).toBeLessThanOrEqual(4);
});

test('moving documents changes nothing', () => {
  expect(diff(base, toYaml(Object.values(BASE).toReversed()))).toMatchObject({ groups: [], objects: [] });
});

test('packed configs read back as they were', () => {
  expect(groupChanges(compiledBase, unpackConfigs(JSON.parse(JSON.stringify(packConfigs(compiledBase)))))).toEqual([]);
});

test("in a review comment, the user's text stays inside code", () => {
  const attack = '```\n# title\n<img src=x> [link](http://example.com) @someone `';
  const cluster = { name: attack.replaceAll('\n', ' '), alt_stat_name: attack, connect_timeout: '1s' };
  const more = envoyFilter('more', [patch('CLUSTER', 'ADD', {}, cluster)]);
  const difference = diff(base, textOf({ ...BASE, more, script: script(`--[[\n${attack}\n]]`) }));
  const findings = [
    { code: 'some-code', severity: 'warning' as const, message: attack, help: attack, file: attack, line: 1 },
  ];
  const review = formatReview(
    { ...difference, findings },
    { base: ["it's; old"], target: 'glassmesh', output: 'markdown' },
  );
  const prose = review.replace(/^(`{3,})\w+\n[\s\S]*?\n\1$/gm, '').replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '');
  expect(review).toContain('@someone');
  expect(prose).not.toMatch(/title|img|link|someone|`/);
  expect(review).toContain(
    "kubectl apply -R -f 'it'\\''s; old'\nkubectl delete envoyfilter.networking.istio.io/more -n istio-system",
  );
});
