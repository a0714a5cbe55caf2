// Random rules, once as the proxy runs them and once as Mixer does, give the same answers on real Envoy.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { glassmesh } from '../support/cli.ts';
import { deployment, service } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { anyAction, anyCondition, anyRequest, DENY, mixer, REMOTE, ruleWith } from '../support/mixer.ts';

const [RULES, REQUESTS] = [Number(process.env.MIXER_RULES ?? 40), 12];
const seed = Number(process.env.MIXER_SEED ?? 11);
const cases = fc.sample(fc.tuple(anyCondition, anyAction), { seed, numRuns: RULES });

const edits = {
  requestHeaderOperations: [
    { name: 'x-a', values: ['"100%"'] },
    { name: 'x-b', operation: 'APPEND', values: ['"more"'] },
    { name: 'x-gone', operation: 'REMOVE' },
  ],
  responseHeaderOperations: [
    { name: 'x-said', values: ['"one"', '"two"'] },
    { name: 'content-type', operation: 'REMOVE' },
  ],
};

const rulesFor = (app: string, metadata: object) => {
  const only = (at: number | string) => `destination.labels["app"] == "${app}" && request.headers["x-rule"] == "${at}"`;
  return [
    cases.map(([condition, action], at) =>
      ruleWith(`${app}-${at}`, `${only(at)} && (${condition})`, ...action, { metadata }),
    ),
    ruleWith(`${app}-twice`, `${only('twice')} && request.headers["x-a"] != "a"`, DENY, undefined, { metadata }),
    mixer('rule', `${app}-edits`, { match: `${only('edits')} && request.method == "GET"`, ...edits }, metadata),
  ];
};

const mesh = useMesh({
  apps: [
    ['near', 'far'].map((app) => [service(app), deployment(app)]),
    service('reviews'),
    deployment('reviews-v2', { labels: { tier: 'a' } }),
    deployment('reviews-v3'),
    deployment('plain', { annotations: { 'sidecar.istio.io/inject': 'false' } }),
  ],
  rules: [rulesFor('near', {}), rulesFor('far', REMOTE)],
});

const ask = (app: string, caller: string, { path, method, headers }, rule: number | string) =>
  mesh.request(caller, `http://${app}${path}`, { method, headers: { ...headers, 'x-rule': String(rule) } });

test('both ways give the same status and message', async () => {
  const requests = fc.sample(fc.tuple(fc.constantFrom('reviews-v2', 'reviews-v3', 'plain'), anyRequest), {
    seed,
    numRuns: RULES * REQUESTS,
  });
  const refusals = [];
  for (const [at, [caller, request]] of requests.entries()) {
    const rule = at % RULES;
    const answers = await Promise.all(['near', 'far'].map((app) => ask(app, caller, request, rule)));
    const [near, far] = answers.map(({ status, body }) =>
      status === 200 ? 'admitted' : `${status} ${body.replace(/near|far/, '')}`,
    );
    expect.soft(near, JSON.stringify([cases[rule], caller, request])).toBe(far);
    if (near !== 'admitted') refusals.push(near);
  }
  expect(refusals.length / requests.length).toBeGreaterThan(0.1);
  expect(refusals.length / requests.length).toBeLessThan(0.9);

  const { stdout } = await glassmesh(['explain', '--server', mesh.state.server, '--proxy', 'near', '-o', 'json']);
  expect(JSON.parse(stdout).filter(({ reason }) => reason.includes('check: in the proxy')).length).toBeGreaterThan(
    RULES / 2,
  );
});

test.each(['near', 'far'])('header operations do the same for %s', async (app) => {
  const headers = { 'x-a': 'mine', 'x-b': 'some', 'x-gone': 'here' };
  const seen = async (method: string) => {
    const answer = await ask(app, 'reviews-v2', { path: '/', method, headers }, 'edits');
    const got = JSON.parse(answer.body).headers;
    return [
      got['x-a'],
      got['x-b'].replace(' ', ''),
      got['x-gone'],
      answer.headers['x-said'],
      'content-type' in answer.headers,
    ];
  };
  expect(await seen('GET')).toEqual(['100%', 'some,more', undefined, 'one, two', false]);
  expect(await seen('POST')).toEqual(['mine', 'some', 'here', undefined, true]);
});

test.each(['near', 'far'])('a header that comes twice is one value for the rule and for %s', async (app) => {
  const send = (headers: object) => ask(app, 'reviews-v2', { path: '/', method: 'GET', headers }, 'twice');
  const values = ['a', ['a', 'b'], ['b', 'a'], ['a', 'a'], ['a', ''], ['', 'a']];
  const answers = await Promise.all(values.map((value) => send({ 'x-a': value })));
  expect(answers.map(({ status }) => status)).toEqual([200, 403, 403, 403, 403, 403]);
  // Node would join two lines with a comma and a space.
  expect((await send({ 'x-a': 'a', 'x-b': ['c', 'd'] })).json.headers['x-b']).toBe('c,d');
});
