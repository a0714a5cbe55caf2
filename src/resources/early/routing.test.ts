import { expect, it } from 'vitest';
import {
  destinationPolicy,
  egressRule,
  egressService,
  routeRule,
  toVersion,
  withHeaders,
} from '../../../test/support/early.ts';
import { type Manifest, toYaml } from '../../../test/support/manifests.ts';
import { readText } from '../../sources/texts.ts';

const found = (manifest: Manifest) =>
  readText(toYaml(manifest))
    .diagnostics()
    .filter(({ code }) => code !== 'not-in-istio');
const rule = (spec: object) => routeRule('a', 'web', spec);
const FIRST = 'type: route-rule\nname: a\nspec:\n  destination: web.default.svc.cluster.local\n';

it.each<[string, Manifest, string]>([
  ['invalid-value', rule({ route: [toVersion('v1', 50), toVersion('v2', 40)] }), 'add up to 90'],
  ['invalid-value', rule({ route: [toVersion('v1'), toVersion('v2')] }), 'add up to 0'],
  ['invalid-value', rule({ match: withHeaders({ cookie: { regex: '(?=a)' } }) }), 'RE2'],
  ['duplicate-value', rule({ match: withHeaders({ a: { exact: '1' }, A: { exact: '2' } }) }), 'must be unique'],
  ['conflicting-fields', rule({ redirect: { uri: '/' }, rewrite: { uri: '/a' } }), 'with redirect'],
  ['missing-field', rule({ httpFault: { abort: { percent: 5 } } }), 'httpStatus'],
  ['invalid-value', rule({ httpReqTimeout: { simpleTimeout: { timeout: '1d' } } }), 'milliseconds'],
  ['invalid-value', rule({ appendHeaders: { a: 'b\r\nc: d' } }), 'line break'],
  ['unknown-field', rule({ route: [{ tags: { version: 'v1' } }] }), 'tags'],
  ['unknown-field', rule({ destination: { name: 'web', labels: { a: 'b' } } }), 'labels'],
  ['unknown-kind', { ...rule({}), kind: 'routerule' }, 'does not exist'],
  ['not-implemented', rule({ l4Fault: { terminate: { percent: 5 } } }), 'l4Fault'],
  ['not-implemented', rule({ match: { tcp: { sourceSubnet: ['10.0.0.0/8'] } } }), 'match.tcp'],
  ['not-implemented', destinationPolicy('a', 'web', { custom: { a: 1 } }), 'custom'],
  ['not-implemented', 'type: ingress-rule\nname: a', 'ingress-rule'],
  ['invalid-value', egressRule('a', 'api.test', { tcp: 5432 }), 'an IP address or a range'],
  ['invalid-value', egressRule('a', '*.svc.cluster.local', { https: 443 }), 'outside the cluster'],
  ['doubtful-value', egressService('a', 'api.test', { tcp: 1 }), 'no port is named http or https'],
  ['doubtful-value', egressService('a', 'api.test', { http: 80 }, 'yes'), '"true" or "false"'],
])('reports %s: %#', (code, manifest, words) => {
  expect(found(manifest)).toMatchObject([{ code, message: expect.stringContaining(words) }]);
});

it("points into 0.1's format, however a field is spelt", () => {
  expect(found(`${FIRST}  http_fault:\n    delay:\n      fixed_delay: soon\n`)).toMatchObject([
    { object: 'RouteRule/default/a', line: 7, column: 7 },
  ]);
  expect(found(FIRST.replace('name: a', 'name: A'))).toMatchObject([
    { line: 2, message: expect.stringMatching(/^name is "A"/) },
  ]);
  expect(found(FIRST.replace('.default.svc.cluster.local', ''))).toMatchObject([{ line: 4 }]);
});

it('leaves the keys of a map as they are', () => {
  const [change] = readText(`${FIRST}  route:\n  - tags: {my_track: a}\n`).changes;
  expect(change).toMatchObject({ resource: { spec: { route: [{ tags: { my_track: 'a' } }] } } });
});

it('is a warning here, and an error for Istio', () => {
  expect(readText(FIRST).diagnostics()).toMatchObject([{ code: 'not-in-istio', severity: 'warning', line: 1 }]);
  expect(readText(FIRST, { target: 'istio' }).diagnostics()).toMatchObject([
    { code: 'not-in-istio', severity: 'error' },
  ]);
});
