import { Validator } from '@cfworker/json-schema';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { envoyFilter, lua, patch, shop, typed } from '../../../test/support/compile.ts';
import { manifestSchema } from './json-schema.ts';

const asJson = (value) => JSON.parse(JSON.stringify(value));
const schema = asJson(manifestSchema(false));
const validator = new Validator(asJson(schema), '7');
const accepts = (manifest) => validator.validate(asJson(manifest)).valid;
const patching = (applyTo, value) => envoyFilter('test', [patch(applyTo, 'MERGE', {}, value)]);
const perRoute = (config) => patching('HTTP_ROUTE', { typed_per_filter_config: { script: config } });

test('it is a JSON Schema', () => expect(new Ajv().validateSchema(schema)).toBe(true));

test.each([
  ...shop.map((manifest) => [manifest.kind, manifest]),
  ['a filter', patching('HTTP_FILTER', lua('a'))],
  ['either spelling', patching('CLUSTER', { connect_timeout: '1s', lbPolicy: 'MAGLEV' })],
  ['a type within a map', perRoute(typed('filters.http.lua.v3.LuaPerRoute', { disabled: true }))],
])('it accepts %s', (_, manifest) => expect(accepts(manifest)).toBe(true));

test.each([
  ['a field of another applyTo', patching('HTTP_FILTER', { connect_timeout: '1s' })],
  ['a value that an enum lacks', patching('CLUSTER', { lb_policy: 'FASTEST' })],
  ['a field of another @type', perRoute(typed('filters.http.lua.v3.Lua', { disabled: true }))],
  ['a misspelt @type', perRoute(typed('filters.http.lua.v3.Lau'))],
  ['a misspelt field of a spec', { ...shop[1], spec: { host: ['a'] } }],
])('it refuses %s', (_, manifest) => expect(accepts(manifest)).toBe(false));

test("editors are offered the spelling of each type's documentation", () => {
  const { properties } = schema.definitions['envoy.config.cluster.v3.Cluster'];
  expect([properties.lb_policy.doNotSuggest, properties.lbPolicy.doNotSuggest]).toEqual([undefined, true]);
});
