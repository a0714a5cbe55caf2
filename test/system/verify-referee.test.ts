// Real Envoy is the referee of verify/: whatever verify/ refuses, Envoy must refuse.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { decode } from '../../src/envoy/decode.ts';
import { envoySchema } from '../../src/envoy/envoy-schema.ts';
import { HAVE_NO_ARGUMENT, MAY_HAVE_ARGUMENT, NEED_ARGUMENT } from '../../src/verify/format-commands.ts';
import { type Extensions, verifyExtensionConfig, verifyListenerSet, verifyNames } from '../../src/verify/verify.ts';
import { CRASHED, Referee } from '../support/envoy-referee.ts';
import { Mutator } from '../support/mutate.ts';
import { ACCEPTED, REJECTED } from '../support/verify-cases.ts';
import { listener, SUBJECTS } from '../support/verify-subjects.ts';

const SEED = Number(process.env.SEED ?? 1);
const MUTATIONS = Number(process.env.MUTATIONS ?? 300);

let envoy: Referee;
let extensions: Extensions;

beforeAll(async () => {
  envoy = await new Referee(process.env.GLASSMESH_ENVOY as string).start();
  extensions = envoy.node.extensions?.flatMap(({ name = '', typeUrls = [] }) => [name, ...typeUrls]);
});
afterAll(() => envoy.stop());

test.each(Object.entries(SUBJECTS))(
  'mutated %s are refused only if Envoy refuses them',
  { timeout: 0 },
  async (name, subject) => {
    const mutator = new Mutator(SEED);
    const counts = { accepted: 0, foreseen: 0, unforeseen: 0 };
    let accepted = {};
    for (let round = 0; round < MUTATIONS; round++) {
      // Accepted changes pile up for a while, so that fields meet each other.
      if (round % 12 === 0) accepted = subject.start(mutator);
      const { value, errors } = decode(envoySchema, subject.typeName, mutator.mutate(subject.typeName, accepted));
      if (errors.length > 0 || ('isUnfit' in subject && subject.isUnfit(value))) continue;
      const problems = subject.verify(value, extensions);
      const verdict = await subject.offer(envoy, value);
      if (verdict === CRASHED) continue;
      if (verdict) counts[problems.length > 0 ? 'foreseen' : 'unforeseen']++;
      else {
        const refusals = problems.filter(({ code }) => code !== 'crashes-envoy');
        expect(refusals, JSON.stringify(value)).toEqual([]);
        counts.accepted++;
        accepted = value;
      }
    }
    if (process.env.MUTATIONS) console.log(name, counts);
    expect(counts.accepted).toBeGreaterThan(MUTATIONS / 10);
    expect(counts.foreseen).toBeGreaterThan(counts.unforeseen / 4);
  },
);

describe('Envoy rejects', () => {
  test.each(REJECTED)('$name', async ({ subject, value, code, reason }) => {
    expect(await subject.offer(envoy, value)).toMatch(reason);
    expect(subject.verify(value, extensions)).toMatchObject([{ code }]);
  });
});

describe('Envoy accepts', () => {
  test.each(ACCEPTED)('$name', async ({ subject, value }) => {
    expect(await subject.offer(envoy, value)).toBeUndefined();
    expect(subject.verify(value, extensions)).toEqual([]);
  });
});

const at = (address: string, portValue: number) => ({ address: { socketAddress: { address, portValue } } });

test.each([
  [at('127.0.0.1', 81), undefined],
  [{ ...at('127.0.0.1', 81), name: 'a' }, 'duplicate-name'],
  [at('0::1', 80), 'duplicate-address'],
  [{ ...at('127.0.0.1', 81), additionalAddresses: [at('::1', 80)] }, 'duplicate-address'],
])('a second listener with %j', async (fields, code) => {
  const [first, second] = [listener(at('::1', 80)), listener({ name: 'b', ...fields })];
  expect(verifyListenerSet([[first], [second]])[0]?.code).toBe(code);
  expect((await envoy.listeners(first, second)) ?? 'accepted').toMatch(code ? /duplicate/ : /^accepted$/);
});

test('two clusters of one name', async () => {
  const clusters = [{ name: 'b' }, { name: 'b' }];
  expect(verifyNames('cluster', [clusters])).toMatchObject([{ code: 'duplicate-name', name: 'b' }]);
  expect(await envoy.clusters(...clusters)).toMatch('duplicate cluster');
});

test.each([
  ['a = 1', 0],
  ['a =', 1],
])('an extension config with the script %j', async (inlineCode, count) => {
  const type = 'envoy.extensions.filters.http.lua.v3.Lua';
  const config = { name: 'a', typedConfig: { '@type': `type.googleapis.com/${type}`, inlineCode } };
  const verdict = await envoy.extensionConfig(config, type);
  expect(verdict).not.toBe(CRASHED);
  expect([verifyExtensionConfig(config, extensions).length, verdict ? 1 : 0]).toEqual([count, count]);
});

test('Envoy knows each command that may stand in initial_metadata', async () => {
  const verdictOn = (value: string) => envoy.routes({ requestHeadersToAdd: [{ header: { key: 'a', value } }] });
  expect(
    await verdictOn([...HAVE_NO_ARGUMENT, ...MAY_HAVE_ARGUMENT].map((name) => `%${name}%`).join(' ')),
  ).toBeUndefined();
  for (const name of NEED_ARGUMENT) expect(await verdictOn(`%${name}%`)).toMatch(/^(?!.*Not supported field)./s);
});
