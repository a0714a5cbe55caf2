// Mixer's objects in the compiler and in the commands that look into it.

import { writeFileSync } from 'node:fs';
import { loadAll } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { GUARD_NAME } from '../../src/compile/guards.ts';
import { migrate } from '../../src/inspect/migrate/migrate.ts';
import { readText } from '../../src/sources/texts.ts';
import { analyzeText } from '../support/analyze.ts';
import { glassmesh, sharedFolder } from '../support/cli.ts';
import { flatten, mentions, TestMesh } from '../support/compile.ts';
import { deployment, istio, service, toYaml } from '../support/manifests.ts';
import { DENY, mixer, quotaRule, REMOTE, ruleWith } from '../support/mixer.ts';
import { tracer } from '../support/trace.ts';

const apps = [
  service('ratings'),
  deployment('ratings'),
  service('reviews'),
  deployment('reviews-v2'),
  deployment('reviews-v3'),
  deployment('shop'),
];
const RATINGS = 'destination.labels["app"] == "ratings"';
const V3 = `${RATINGS} && source.labels["version"] == "v3"`;

const folder = sharedFolder();
function file(name: string, manifest) {
  writeFileSync(`${folder}/${name}.yaml`, toYaml(manifest));
  return ['-f', `${folder}/${name}.yaml`];
}

const findings = (manifest) =>
  analyzeText(toYaml([apps, manifest]), { target: 'glassmesh' }).filter(
    ({ code }) => code !== 'not-in-istio' && code !== 'implied',
  );
const RULE =
  'apiVersion: config.istio.io/v1alpha2\nkind: rule\nmetadata: {name: r}\nspec:\n  actions: [{handler: h, instances: [i]}]\n';

describe('reading', () => {
  it.each([
    ['  match: true && nope', 6, 18],
    ['  match: "\\"a\\" == nope"', 6, 20],
    ['  match: >\n    true &&\n      nope', 8, 7],
  ])('points into %j', (match, line, column) => {
    expect(readText(RULE + match).diagnostics()).toContainEqual(
      expect.objectContaining({ code: 'bad-expression', line, column, length: 4 }),
    );
  });

  it.each([
    [mixer('statsd', 'h', {}), 'not-implemented', 'statsd'],
    [mixer('handler', 'h', { compiledAdapter: 'opa' }), 'not-implemented', 'opa'],
    [mixer('instance', 'i', { compiledTemplate: 'tracespan' }), 'not-implemented', 'tracespan'],
    [mixer('handler', 'h', { compiledAdapter: 'memqouta' }), 'custom-adapter', 'memqouta'],
    [mixer('stdio', 'h', { log_stream: 'FILE' }), 'not-implemented', 'FILE'],
    [mixer('denier', 'h', { validUseCount: 5 }), 'no-effect', 'cache no verdict'],
    [mixer('listchecker', 'h', { entryType: 'IP_ADDRESSES', overrides: ['10.0.0.0/33'] }), 'invalid-value', 'CIDR'],
    [
      mixer('handler', 'h', { compiledAdapter: 'listchecker', params: { blacklst: true } }),
      'unknown-field',
      'blacklst',
    ],
    [ruleWith('r', 'true', ['prometheus', {}]), 'mixer-reference', 'which prometheus does not take'],
    [ruleWith('r', 'true', ['memquota', {}], ['quota']), 'mixer-reference', 'is not among those'],
    [ruleWith('r', 'response.code == 500', DENY), 'no-effect', 'response.code'],
    [
      quotaRule('r', 'true', { maxAmount: 1, overrides: [{ dimensions: { who: 'a' }, maxAmount: 2 }] }),
      'mixer-reference',
      '"who"',
    ],
    [mixer('QuotaSpec', 's', { rules: [] }), 'mixer-reference', 'no binding'],
    [
      [
        ruleWith('x', 'true', DENY, undefined, { metadata: { namespace: 'other' } }),
        mixer('rule', 'r', { actions: [{ handler: 'x.other', instances: ['x.other'] }] }),
      ],
      'mixer-reference',
      'another namespace',
    ],
    [ruleWith('r', V3, DENY), 'identity-without-mtls', 'port 80 of ratings.shop'],
    ['rules:\n- aspects: [{kind: denials}]', 'mixer-needs-subject', 'Mixer 0.1'],
  ])('reports %j', (manifest, code, words) => {
    expect(findings(manifest)).toContainEqual(
      expect.objectContaining({ code, message: expect.stringContaining(words) }),
    );
  });

  it("never shows a store's password", () => {
    const [found] = readText(
      JSON.stringify(mixer('redisquota', 'h', { redisServerUrl: 'redis://:sesame@store', nope: 1 })),
    ).diagnostics();
    expect(found.code).toBe('unknown-field');
    expect(JSON.stringify(found)).not.toContain('sesame');
  });

  it('finds nothing wrong with sound rules, and refuses them for istiod', () => {
    const rules = [ruleWith('deny', V3, DENY), quotaRule('limit', RATINGS, { maxAmount: 1 })];
    expect(findings([rules, istio('PeerAuthentication', 'all', { mtls: { mode: 'STRICT' } })])).toEqual([]);
    const errors = readText(toYaml(rules), { target: 'istio' })
      .diagnostics()
      .filter(({ severity }) => severity === 'error');
    expect(errors.map(({ code }) => code)).toEqual(Array(6).fill('not-in-istio'));
  });
});

describe('compiling', () => {
  it('leaves alone a proxy that no rule can match, and gives a Mixer cluster only to one that calls it', () => {
    const [bare, mesh] = [new TestMesh({ apps }), new TestMesh({ apps, deny: ruleWith('deny', V3, DENY) })];
    expect(flatten(mesh.compile('reviews-v2').config)).toEqual(flatten(bare.compile('reviews-v2').config));
    expect(mentions(mesh.compile('ratings').config, 'glassmesh-mixer')).toBe(false);
    mesh.save({ limit: quotaRule('limit', RATINGS, { maxAmount: 1 }) });
    expect(['ratings', 'shop'].map((pod) => mentions(mesh.compile(pod).config.clusters, 'glassmesh-mixer'))).toEqual([
      true,
      false,
    ]);
    mesh.save({ deny: undefined, limit: undefined });
    expect(flatten(mesh.compile('ratings').config)).toEqual(flatten(bare.compile('ratings').config));
  });

  it('sends a proxy nothing for a new limit or a workload that does not matter, and follows one that does', () => {
    const mesh = new TestMesh({
      apps,
      deny: ruleWith('deny', V3, DENY),
      limit: quotaRule('limit', RATINGS, { maxAmount: 1 }),
    });
    const proxy = mesh.connect('ratings');
    const before = proxy.config.listeners;
    mesh.save({ limit: quotaRule('limit', RATINGS, { maxAmount: 2 }), more: deployment('other-v1') });
    expect(proxy.config.listeners).toEqual(before);
    mesh.save({ more: deployment('other-v3') });
    expect(mentions(proxy.config, 'OU=other-v3:default:other:v3')).toBe(true);
  });

  it('tells apart the pods of one workload by their addresses, while their labels differ', () => {
    const pod = (name: string, podIP: string, tier: string) => ({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { name, labels: { 'service.istio.io/workload-name': 'job', tier } },
      spec: {
        containers: [
          { name: 'app', image: 'app' },
          { name: 'istio-proxy', image: 'proxy' },
        ],
      },
      status: { podIP },
    });
    const pods = [pod('a', '10.9.0.1', 'free'), pod('b', '10.9.0.2', 'paid')];
    const { listeners } = new TestMesh({
      apps,
      pods,
      deny: ruleWith('deny', 'source.labels["tier"] == "free"', DENY),
    }).compile('ratings').config;
    expect(['OU=job:', '10.9.0.1', '10.9.0.2'].map((text) => mentions(listeners, text))).toEqual([true, true, false]);
  });

  it('applies a rule for either of two Services on one port', () => {
    const second = service('stars', undefined, undefined, { selector: { app: 'ratings' } });
    for (const name of ['ratings', 'stars']) {
      const mesh = new TestMesh({
        apps,
        second,
        deny: ruleWith('deny', `destination.service.name == "${name}"`, DENY),
      });
      expect(mentions(mesh.compile('ratings').config, 'rule/default/deny')).toBe(true);
    }
  });

  it('closes a new workload for a check that cannot be read, and not for a report', () => {
    const isGuarded = (rules) => mentions(new TestMesh({ apps, rules }).compile('ratings').config, GUARD_NAME);
    expect(isGuarded(ruleWith('r', 'nope', DENY))).toBe(true);
    expect(isGuarded(ruleWith('r', 'nope', ['stdio'], ['logentry']))).toBe(false);
    const mesh = new TestMesh({ apps });
    const proxy = mesh.connect('ratings');
    mesh.save({ rules: ruleWith('r', 'nope', DENY) });
    expect(mentions(proxy.config, GUARD_NAME)).toBe(false);
  });
});

describe('the white box', () => {
  const input = [
    ...file('apps', apps),
    ...file('deny', ruleWith('deny', V3, ['denier', { status: { code: 16 } }])),
    ...file('others', [
      ruleWith('asked', `${RATINGS} && "^/a".matches(request.path)`, DENY, undefined, { metadata: REMOTE }),
      quotaRule('limit', `${RATINGS} && request.method == "POST"`, { maxAmount: 1 }),
    ]),
  ];
  const json = async (...args: string[]) => JSON.parse((await glassmesh([...args, ...input, '-o', 'json'])).stdout);

  it('explain says which way each rule runs', async () => {
    const rows = await json('explain');
    expect(
      rows
        .filter(({ outcome }) => outcome === 'applied')
        .map(({ object, proxy, reason }) => `${object} ${proxy} ${reason}`),
    ).toEqual([
      'rule/default/asked ratings.default check: in Mixer, for the requests that may match, because of its annotation glassmesh/mixer',
      'rule/default/deny ratings.default check: in the proxy',
      'rule/default/limit ratings.default quota: in Mixer, for the requests that may match, because proxies share its counters',
    ]);
    expect(await json('explain', 'handler/deny', '--proxy', 'ratings')).toMatchObject([
      { reason: 'rule/default/deny, check: in the proxy' },
    ]);
  });

  it('trace names the rule and its line', async () => {
    const refused = await json('trace', '--from', 'reviews-v3', 'http://ratings/');
    expect(refused.outcome.status).toBe(401);
    expect(JSON.stringify(refused.steps)).toMatch(/refuses by rule\/default\/deny.*deny\.yaml/);
    const steps = async (...args: string[]) =>
      JSON.stringify((await json('trace', '--from', 'reviews-v2', ...args)).steps);
    expect(await steps('http://ratings/b')).not.toMatch(/asks Mixer|may /);
    expect(await steps('-X', 'POST', 'http://ratings/a')).toMatch(
      /asks Mixer about rule\/default\/asked.*asks Mixer about rule\/default\/limit/,
    );
  });

  it('diff says who loses access', async () => {
    const { stdout } = await glassmesh(['diff', '--base', input[1], ...input]);
    expect(stdout).toMatch(/reviews-v3.*ratings/);
  });

  it('describe and blame lead to the objects', async () => {
    expect((await glassmesh(['describe', 'ratings', ...input])).stdout).toMatch(/rule\/default\/deny.*in the proxy/);
    const { stdout } = await glassmesh(['blame', 'ratings', ...input]);
    expect(stdout).toMatch(/glassmesh\.mixer\.deny.*deny\.yaml:\d+/);
  });
});

describe('migrate', () => {
  const migrated = (rules) => migrate(readText(toYaml([apps, rules])).changes);
  const list = (params: object, value: string) =>
    [
      ['listchecker', params],
      ['listentry', { value }],
    ] as const;
  const SHOP = 'cluster.local/ns/default/sa/shop';

  it.each([
    [
      ruleWith('r', `${RATINGS} && source.user == "${SHOP}"`, DENY),
      [{ when: [{ key: 'source.principal', values: [SHOP] }] }],
    ],
    [
      ruleWith('r', `${RATINGS} && source.labels["app"] != "shop"`, DENY),
      [{ when: [{ key: 'source.principal', notValues: [SHOP] }] }],
    ],
    [
      ruleWith(
        'r',
        'destination.service == "ratings.default.svc.cluster.local" && (match(request.url_path, "/a*") || request.headers["x"] == "")',
        DENY,
      ),
      [{ to: [{ operation: { paths: ['/a*'] } }] }, { when: [{ key: 'request.headers[x]', notValues: ['*'] }] }],
    ],
    [
      ruleWith(
        'r',
        RATINGS,
        ...list({ entryType: 'IP_ADDRESSES', overrides: ['10.57.0.0/16'] }, 'source.ip | ip("0.0.0.0")'),
      ),
      [{ when: [{ key: 'source.ip', notValues: ['10.57.0.0/16'] }] }],
    ],
  ])('writes %j as a policy', (rules, expected) => {
    const { objects } = migrated(rules);
    expect(objects).toMatchObject([
      {
        kind: 'AuthorizationPolicy',
        spec: { selector: { matchLabels: { app: 'ratings' } }, action: 'DENY', rules: expected },
      },
    ]);
    expect(readText(toYaml(objects), { target: 'istio' }).changes[0].type).toBe('put');
    const [before, after] = [rules, objects].map((each) => {
      const trace = tracer([apps, each]);
      return ['shop', 'reviews-v2'].flatMap((from) =>
        [
          ['/a', { x: '1' }],
          ['/b', { x: '1' }],
          ['/b', {}],
        ].map(([path, headers]) => trace(from, `http://ratings${path}`, { headers }).status),
      );
    });
    expect(after).toEqual(before);
    expect(before).toContain(403);
  });

  it.each([
    [ruleWith('r', V3, DENY), 'tell reviews-v3 from the other pods of the service account'],
    [ruleWith('r', RATINGS, ['denier']), 'answer 400'],
    [ruleWith('r', RATINGS, ...list({ providerUrl: 'http://list.test' }, 'source.user')), 'fetch a list'],
    [quotaRule('r', RATINGS, { maxAmount: 1 }), 'keep a quota'],
  ])('keeps %j', (rules, why) => {
    expect(migrated(rules)).toMatchObject({ objects: [], notes: [expect.stringContaining(why)] });
  });
});

describe('mixer rule create', () => {
  const create = (subject: string, text: string) =>
    glassmesh(['mixer', 'rule', 'create', 'global', subject, '--name', 'x', '-f', '-'], text);
  const LISTS =
    'rules:\n- selector: true || false\n  aspects:\n  - {kind: lists, adapter: versions, params: {check_expression: source.name}}\n';

  it('joins aspects to their adapters, under the subject', async () => {
    const adapters = 'adapters: [{name: versions, impl: genericListChecker, params: {listEntries: [v1]}}]\n---\n';
    const { stdout } = await create('ratings.shop.svc.cluster.local', adapters + LISTS);
    expect(loadAll(stdout)).toMatchObject([
      {
        kind: 'handler',
        metadata: { namespace: 'shop' },
        spec: { compiledAdapter: 'listchecker', params: { overrides: ['v1'] } },
      },
      { kind: 'instance', spec: { compiledTemplate: 'listentry', params: { value: 'source.name' } } },
      {
        kind: 'rule',
        spec: { match: 'destination.service.host == "ratings.shop.svc.cluster.local" && (true || false)' },
      },
    ]);
  });

  it.each([
    ['global', LISTS, /"versions" is no adapter for lists.*:4:19/s],
    ['global', 'rules:\n- selector: target.sevice == ""\n  aspects: [{kind: denials}]', /not an attribute.*:2:13/s],
    ['ratings', LISTS, /not a full name/],
  ])('refuses %s with %j', async (subject, text, message) => {
    expect(await create(subject, text)).toMatchObject({ stdout: '', stderr: expect.stringMatching(message) });
  });
});
