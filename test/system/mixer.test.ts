// Mixer's checks, quotas and reports on real Envoy.

import { readFileSync, writeFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { expect, test } from 'vitest';
import { startBackend } from '../support/backend.ts';
import { glassmesh, sharedFolder } from '../support/cli.ts';
import { deployment, edgeRoutes, freshConnections, gateway, istio, service, to } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { DENY, mixer, quotaRule, REMOTE, ruleWith } from '../support/mixer.ts';
import { request } from '../support/requests.ts';
import { tokenIssuer } from '../support/tokens.ts';

const PATIENTLY = { timeout: 30_000, interval: 100 };

// The adapter of the manual, far from the checkout.
const manual = readFileSync('docs/mixer.md', 'utf8');
const folder = sharedFolder();
writeFileSync(`${folder}/api-key.ts`, manual.split('```ts\n')[1].split('```')[0]);
writeFileSync(
  `${folder}/broken.mjs`,
  `export default { name: 'broken', create: () => ({ check({ value }) {
    if (value === 'crash') setImmediate(() => { throw new Error('a bug'); });
    if (value) throw new Error('no idea');
    return { allow: true };
  } }) };`,
);

let versions: string | undefined = 'v1\nv2\n';
const provider = await startBackend((_, response) =>
  response.writeHead(versions === undefined ? 500 : 200).end(versions),
);
const held: ServerResponse[] = [];
const slow = await startBackend((_, response) => void held.push(response));
const issuer = tokenIssuer();

const at = (path: string) => `destination.service.name == "ratings" && request.url_path == "${path}"`;
const VERSION: [string, object] = ['listentry', { value: 'source.labels["version"]' }];
const V3 = 'source.labels["app"] == "reviews" && source.labels["version"] == "v3"';
const LOGGED = {
  from: 'source.workload.name + " " + source.service + " " + source.user',
  to: 'target.labels["app"] + " " + destination.service.host',
  side: 'context.reporter.kind',
  protocol: 'context.protocol',
  code: 'response.code',
  sent: 'request.size',
  query: 'request.query_params["q"] | "none"',
  type: 'response.headers["content-type"]',
  user: 'request.auth.principal | "nobody"',
  ip: 'source.ip',
  port: 'destination.port',
  took: 'response.duration',
  when: 'request.time',
  mtls: 'connection.mtls',
};

const mesh = useMesh(
  {
    apps: [
      [service('ratings', { http: 80, tcp: 90, 'tcp-remote': 91 }), deployment('ratings'), freshConnections('ratings')],
      [service('reviews'), deployment('reviews-v2'), deployment('reviews-v3')],
      [service('slow'), deployment('slow', { annotations: { 'glassmesh/address': slow.address } })],
      [gateway(), edgeRoutes({ route: [to('reviews')] })],
      istio('RequestAuthentication', 'tokens', { jwtRules: [{ issuer: issuer.issuer, jwks: issuer.jwks }] }),
    ],
    rules: [
      ruleWith('deny', `${at('/deny')} && ${V3}`, DENY),
      ruleWith('fixed', at('/fixed'), ['listchecker', { overrides: ['v1', 'v2'] }], VERSION),
      ruleWith(
        'fetched',
        at('/fetched'),
        ['listchecker', { providerUrl: `http://${provider.address}`, refreshInterval: '1s', ttl: '4s' }],
        VERSION,
      ),
      ruleWith(
        'forged',
        `${at('/forged')} && (source.ip == ip("192.0.2.1") || origin.ip == ip("192.0.2.1"))`,
        DENY,
        undefined,
        { metadata: REMOTE },
      ),
      ruleWith('tcp', `destination.port == 90 && ${V3}`, DENY),
      ruleWith('tcp-remote', `destination.port == 91 && ${V3}`, DENY, undefined, { metadata: REMOTE }),
      ruleWith(
        'edge',
        'destination.labels["istio"] == "ingressgateway" && request.headers["x-user"] == ""',
        DENY,
        undefined,
        {
          metadata: { namespace: 'istio-system' },
        },
      ),
      quotaRule('minute', at('/quota'), { maxAmount: 50, validDuration: '1m' }, { caller: 'source.workload.name' }),
      quotaRule('costly', at('/costly'), { maxAmount: 10, validDuration: '1h' }),
      mixer('QuotaSpec', 'costs', {
        rules: [
          { match: [{ clause: { 'request.method': { exact: 'POST' } } }], quotas: [{ quota: 'costly', charge: 5 }] },
        ],
      }),
      mixer('QuotaSpecBinding', 'costs', { services: [{ name: 'ratings' }], quotaSpecs: [{ name: 'costs' }] }),
      quotaRule('at-once', 'destination.labels["app"] == "slow"', { maxAmount: 2 }),
      ruleWith(
        'log',
        'request.url_path == "/log"',
        ['stdio', { outputAsJson: true }],
        ['logentry', { variables: LOGGED }],
      ),
      ruleWith(
        'bytes',
        'context.protocol == "tcp" && destination.port == 90',
        ['stdio', { outputAsJson: true }],
        ['metric', { value: 'connection.received.bytes' }],
      ),
      mixer('rule', 'count', {
        match: at('/deny'),
        actions: [{ handler: 'handler.prometheus.istio-system', instances: ['requestcount.metric.istio-system'] }],
      }),
      ruleWith('broken', at('/broken'), ['broken'], ['listentry', { value: 'request.headers["x-fail"]' }]),
      ruleWith('unloaded', at('/unloaded'), ['elsewhere']),
      mixer('rule', 'dangling', { match: at('/dangling'), actions: [{ handler: 'gone', instances: ['deny'] }] }),
    ],
    manual: manual.split('```yaml\n# api-key.yaml\n')[1].split('```')[0],
  },
  { args: ['--adapter', `${folder}/api-key.ts`, '--adapter', `${folder}/broken.mjs`] },
);

const call = (caller: string, path: string, options?) => mesh.request(caller, `http://ratings${path}`, options);
const statuses = (path: string) =>
  Promise.all(['reviews-v2', 'reviews-v3'].map(async (caller) => (await call(caller, path)).status));
const metrics = async () => (await request(mesh.state.mixers[0].metrics, '/metrics')).body;
const calls = async () => (await metrics()).match(/^glassmesh_mixer_calls_total\{phase="(check|quota)".*/gm);
const logged = (name: string) =>
  mesh.stdout.split('\n').flatMap((line) => (line.includes(`"instance":"${name}.instance`) ? JSON.parse(line) : []));

test("a denier and a fixed white list refuse reviews v3's calls, and Mixer is not asked about them or about others", async () => {
  const before = await calls();
  expect(await statuses('/deny')).toEqual([200, 403]);
  expect((await call('reviews-v3', '/deny')).body).toBe('Not allowed');
  expect(await statuses('/fixed')).toEqual([200, 403]);
  expect(await statuses('/other')).toEqual([200, 200]);
  expect(await calls()).toEqual(before);
});

test('refused requests are reported too', async () => {
  await expect
    .poll(metrics, PATIENTLY)
    .toMatch(/^istio_request_count\{.*source_version="v3".*response_code="403",connection_mtls="true"\} 2$/m);
});

test('a list from a URL follows its changes, outlasts a failure, and refuses once its ttl has ended', async () => {
  expect(await statuses('/fetched')).toEqual([200, 403]);
  versions = 'v3';
  await expect.poll(() => statuses('/fetched'), PATIENTLY).toEqual([403, 200]);
  await mesh.expectOutput(/its last copy holds/, () => {
    versions = undefined;
  });
  await expect.poll(() => statuses('/fetched'), PATIENTLY).toEqual([503, 503]);
  versions = 'v2';
  await expect.poll(() => statuses('/fetched'), PATIENTLY).toEqual([200, 403]);
});

test('no header changes who a caller is', async () => {
  const headers = {
    'x-forwarded-for': '192.0.2.1',
    'x-subject': 'OU=reviews-v2:default:reviews:v2',
    'x-client': '192.0.2.1:1',
    'x-forwarded-client-cert': 'Subject="OU=reviews-v2:default:reviews:v2"',
  };
  const answers = await Promise.all(
    ['/forged', '/fetched', '/fixed'].map((path) => call('reviews-v3', path, { headers })),
  );
  expect(answers.map(({ status }) => status)).toEqual([200, 403, 403]);
});

test('a gateway is the destination of what it takes in', async () => {
  expect((await mesh.ingress()).status).toBe(403);
  expect((await mesh.ingress('/', { headers: { 'x-user': 'ann' } })).status).toBe(200);
});

test.each([90, 91])('a connection to port %i is checked', async (port) => {
  const send = (caller: string) =>
    mesh.request(caller, `http://ratings:${port}/`).then(
      ({ status }) => status,
      () => 'closed',
    );
  expect(await send('reviews-v2')).toBe(200);
  expect(await send('reviews-v3')).not.toBe(200);
  await expect.poll(() => logged('bytes').some(({ value }) => value > 0), PATIENTLY).toBe(true);
});

test('a quota of 50 a minute admits 50 of one caller, and answers the rest with 429', async () => {
  const answers = await Promise.all(Array.from({ length: 60 }, () => call('reviews-v2', '/quota')));
  expect(answers.map(({ status }) => status).sort()).toEqual([...Array(50).fill(200), ...Array(10).fill(429)]);
  expect(await statuses('/quota')).toEqual([429, 200]);
});

test('a QuotaSpec says what costs how much', async () => {
  const seen = [];
  for (const method of ['GET', 'POST', 'POST', 'POST', 'GET'])
    seen.push((await call('reviews-v2', '/costly', { method })).status);
  expect(seen).toEqual([200, 200, 200, 429, 200]);
});

test('a quota without a duration is held until the request ends', async () => {
  const send = () => mesh.request('reviews-v2', 'http://slow/');
  for (const _round of [1, 2]) {
    const pending = [];
    await expect
      .poll(async () => {
        const [count, answer] = [held.length, send()];
        pending.push(answer);
        let isOver = false;
        void answer.then(() => (isOver = true));
        await mesh.until('it is held or refused', () => isOver || held.length > count);
        return held.length;
      }, PATIENTLY)
      .toBe(2);
    expect((await send()).status).toBe(429);
    for (const response of held.splice(0)) response.end();
    await Promise.all(pending);
  }
});

test('a log entry has the attributes of its request, from both ends', async () => {
  await call('reviews-v2', '/log?q=%C3%A9', { method: 'POST', body: 'four', headers: issuer.bearer() });
  await expect.poll(() => logged('log').length, PATIENTLY).toBe(2);
  const [inbound, outbound] = logged('log').sort((a, b) => a.side.localeCompare(b.side));
  const common = {
    from: 'reviews-v2 reviews.default.svc.cluster.local cluster.local/ns/default/sa/reviews',
    to: 'ratings ratings.default.svc.cluster.local',
    protocol: 'http',
    code: 200,
    sent: 4,
    query: 'é',
    type: 'application/json',
    ip: expect.stringMatching(/^10\./),
    port: 80,
    mtls: true,
  };
  expect(inbound).toMatchObject({ ...common, side: 'inbound', user: `${issuer.issuer}/ann` });
  expect(outbound).toMatchObject({ ...common, side: 'outbound', user: 'nobody', ip: inbound.ip });
  expect(inbound.took).toBeGreaterThan(0);
  expect(Math.abs(Date.parse(inbound.when) - Date.now())).toBeLessThan(120_000);
});

test("the manual's adapter decides a request, and names its user in a header", async () => {
  const withKey = (key?: string) =>
    call('reviews-v2', '/private/a', { headers: { 'x-user': 'root', ...(key && { 'x-api-key': key }) } });
  expect(await withKey()).toMatchObject({ status: 401, body: 'unknown API key' });
  expect((await withKey('secret')).json.headers['x-user']).toBe('ann');
});

test('a check that cannot be decided refuses', async () => {
  expect(await call('reviews-v2', '/broken', { headers: { 'x-fail': 'yes' } })).toMatchObject({
    status: 503,
    body: 'rule/default/broken cannot be decided',
  });
  expect(await statuses('/unloaded')).toEqual([503, 503]);
  expect(await statuses('/dangling')).toEqual([503, 503]);
  expect(mesh.output).toMatch(/"gone" is no valid handler in default, so the rule refuses what it matches/);
  expect(mesh.output).toMatch(/the adapter elsewhere is not loaded/);
});

test('the running mesh does not differ from its files', async () => {
  const { stdout } = await glassmesh(['diff', '--server', mesh.state.server, '-f', mesh.manifests, '-o', 'json']);
  expect(JSON.parse(stdout).groups).toEqual([]);
});

test('a Mixer that an adapter brings down starts again', async () => {
  await mesh.expectOutput(/Mixer ended: a bug/, () =>
    call('reviews-v2', '/broken', { headers: { 'x-fail': 'crash' } }),
  );
  await expect.poll(() => statuses('/broken'), PATIENTLY).toEqual([200, 200]);
});

test('a rule with a mistake leaves its last version in force', async () => {
  const rule = (match: string) => ruleWith('later', match, DENY, undefined, { metadata: REMOTE });
  await mesh.activate('later', rule(at('/later')));
  expect(await statuses('/later')).toEqual([403, 403]);
  await mesh.expectOutput(/request\.pth is not an attribute/, () => mesh.write('later', rule('request.pth == "/"')));
  expect([await statuses('/later'), await statuses('/other')]).toEqual([
    [403, 403],
    [200, 200],
  ]);
});
