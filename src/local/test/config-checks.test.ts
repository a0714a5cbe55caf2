import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../test/support/cli.ts';
import { deployment, istio, service, toYaml } from '../../../test/support/manifests.ts';
import { filterOn, LIGHT, luaOn } from '../../../test/support/prove.ts';
import { readText } from '../../sources/texts.ts';
import { Model } from '../sandbox/model.ts';
import { parseTests } from './read-tests.ts';
import { runTests } from './run-tests.ts';

const merge = (match: object) => ({
  applyTo: 'CLUSTER',
  match,
  patch: { operation: 'MERGE', value: { connect_timeout: '0.5s' } },
});
const route = (timeout: string) =>
  istio('VirtualService', 'web', {
    hosts: ['web'],
    http: [
      {
        timeout,
        route: [{ destination: { host: 'web' } }],
        headers: { request: { set: { authorization: 'Bearer 0123456789' } } },
      },
    ],
  });
const MESH = [
  ['web-v1', 'web-v2', 'client'].map((name) => deployment(name)),
  service('web'),
  luaOn('web', 'first', LIGHT),
  luaOn('web', 'second', LIGHT),
  filterOn(
    'client',
    'half',
    merge({ cluster: { service: 'web.default.svc.cluster.local' } }),
    merge({ cluster: { portNumber: 81 } }),
  ),
];
const modelOf = (...more: object[]) => new Model(readText(toYaml([MESH, more])), undefined);
const model = modelOf(route('5s'));

async function check(config: object, on = model, file = 'a.test.yaml', update = false) {
  const tests = parseTests(file, JSON.stringify({ tests: [{ name: 'a', config: [config] }] }));
  expect(tests.diagnostics).toEqual([]);
  return (await runTests(on, [tests], { update, findEnvoy: () => Promise.reject(new Error('no Envoy is needed')) }))
    .tests[0];
}

test.each([
  { patch: 'first', appliesTo: ['web'] },
  { patch: 'half', index: 0, appliesTo: ['client'] },
  { patch: 'half', index: 1, appliesTo: [] },
  { proxy: 'web', filter: 'first', before: 'second', after: 'envoy.filters.http.cors' },
  { proxy: 'client', filter: 'envoy.filters.http.lua', absent: true },
  { proxy: 'web', listener: '0.0.0.0_80', filter: 'first', absent: true },
  { proxy: 'client', cluster: 'outbound|80||web.*', field: 'connect_timeout', is: '500ms' },
  {
    proxy: '*',
    route: 80,
    field: 'virtualHosts["web.default.svc.cluster.local:80"].routes.*.route',
    is: { timeout: '5s', retry_policy: { num_retries: 2 } },
  },
  { proxy: 'client', field: 'serverHeaderTransformation', absent: true },
])('%j holds', async (config) => {
  expect((await check(config)).failures).toEqual([]);
});

test.each([
  [{ patch: 'first', appliesTo: ['web-v1'] }, 'also applies to web-v2.default', 'input.yaml:'],
  [{ patch: 'first', appliesTo: ['*'] }, 'does not apply to client.default', 'selects other workloads'],
  [{ patch: 'half', appliesTo: ['client'] }, 'patch 1 of EnvoyFilter/default/half applies to no proxy', 'portNumber'],
  [{ patch: 'half', index: 2, appliesTo: [] }, 'has 2 patches', ''],
  [{ proxy: 'web', filter: 'second', before: 'first' }, 'second is not before first', 'it comes from input.yaml:'],
  [{ proxy: 'client', filter: 'first' }, 'has no filter first', ''],
  [{ proxy: 'web', filter: 'first', absent: true }, 'has the filter first', 'httpFilters is'],
  [
    { proxy: 'client', cluster: '*web*', field: 'connectTimeout', is: '1s' },
    'is "0.500s", but should be "1s"',
    'it comes from input.yaml:',
  ],
  [{ proxy: 'client', field: 'conectTimeout', is: '1s' }, 'has no field conectTimeout', ''],
  [{ proxy: 'client', cluster: 'none', field: 'type', absent: true }, 'has no cluster none', ''],
  [{ proxy: 'client', field: 'requestHeadersToAdd.authorization.header.value', is: 'x' }, 'is "[redacted]"', ''],
  [{ proxy: 'clint', filter: 'first' }, 'there is no proxy "clint"', ''],
])('%j fails', async (config, message, note) => {
  const { failures } = await check(config);
  expect(failures).toMatchObject([{ message: expect.stringContaining(message), file: 'a.test.yaml', line: 1 }]);
  expect(failures[0].note ?? '').toContain(note);
});

test('two EnvoyFilters that add the very same filter are told apart', async () => {
  const value = {
    name: 'same',
    typed_config: { '@type': 'type.googleapis.com/envoy.extensions.filters.http.cors.v3.Cors' },
  };
  const add = { applyTo: 'HTTP_FILTER', patch: { operation: 'INSERT_FIRST', value } };
  const twins = modelOf(filterOn('client', 'one', add), filterOn('web', 'other', add));
  expect((await check({ proxy: '*', filter: 'same' }, twins)).failures).toEqual([]);
  for (const [filter, lacking] of [
    ['one', 'web-v1'],
    ['other', 'client'],
  ])
    expect((await check({ proxy: '*', filter }, twins)).failures[0].message).toContain(
      `${lacking}.default has no filter`,
    );
});

test('a baseline is written, holds, and shows what changed', async () => {
  const folder = temporaryFolder();
  const [file, saved] = ['a.test.yaml', 'a.baseline'].map((name) => join(folder, name));
  const config = { baseline: 'a.baseline' };
  expect((await check(config, model, file)).failures).toMatchObject([{ code: 'no-baseline' }]);
  expect(await check(config, model, file, true)).toMatchObject({ passed: true, notes: [`wrote ${saved}`] });
  const text = readFileSync(saved, 'utf8');
  expect(text).not.toContain('0123456789');
  writeFileSync(saved, `\ufeff${text.replaceAll('\n', '\r\n')}`);
  expect((await check(config, model, file)).failures).toEqual([]);

  expect((await check(config, modelOf(route('6s')), file)).changes).toMatchObject([
    {
      proxies: ['client.default', 'web-v1.default', 'web-v2.default'],
      changes: [{ type: 'route', fields: [{ before: '5s', after: '6s' }, {}] }],
    },
  ]);
  const added = modelOf(route('5s'), luaOn('client', 'new', LIGHT));
  expect((await check(config, added, file)).changes).toMatchObject([{ proxies: ['client.default'] }]);
  expect((await check({ ...config, except: ['new'] }, added, file)).passed).toBe(true);

  writeFileSync(saved, text.slice(0, 500));
  expect((await check(config, model, file)).failures).toMatchObject([{ code: 'bad-baseline' }]);
});
