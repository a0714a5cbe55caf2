import { expect, test } from 'vitest';
import { GATEWAY, managerOf, patch, patched } from '../../test/support/compile.ts';

const on = (routeConfiguration: object) => ({ routeConfiguration });
const route = (name: string) => ({ name, match: { prefix: '/' }, direct_response: { status: 200 } });
const hostsOf = ({ named }) => named('routes', 'http.8080').virtualHosts;

test("on a gateway, a port is the server's and not the listener's", () => {
  const merge = (portNumber: number) =>
    patch('ROUTE_CONFIGURATION', 'MERGE', on({ portNumber }), { response_headers_to_remove: [`x-${portNumber}`] });
  const { named, outcomes } = patched(GATEWAY, [merge(80), merge(8080)]);
  expect(named('routes', 'http.8080').responseHeadersToRemove).toEqual(['x-80']);
  expect(outcomes[1].miss).toEqual({ condition: 'routeConfiguration.portNumber', wanted: 8080, found: [80] });
});

test('removals and merges come before inserts', () => {
  const result = patched(GATEWAY, [
    patch('HTTP_ROUTE', 'INSERT_AFTER', on({ vhost: { route: { name: 'moved' } } }), route('orphan')),
    patch('HTTP_ROUTE', 'INSERT_BEFORE', on({ vhost: { route: { name: 'main' } } }), route('before')),
    patch('HTTP_ROUTE', 'INSERT_FIRST', on({ vhost: { route: { name: 'absent' } } }), route('first')),
    patch('HTTP_ROUTE', 'REMOVE', on({ vhost: { route: { action: 'REDIRECT' } } })),
    patch('HTTP_ROUTE', 'MERGE', {}, { stat_prefix: 'merged' }),
    patch('HTTP_ROUTE', 'REPLACE', {}, route('ignored')),
  ]);
  expect(hostsOf(result)[0].routes.map(({ name, statPrefix }) => [name, statPrefix])).toEqual([
    ['before', undefined],
    ['main', 'merged'],
  ]);
  expect(result.results).toEqual(['missed', 'applied', 'missed', 'applied', 'applied', 'no-effect']);
});

test('a removed virtual host takes an added one of its name with it, but REPLACE works', () => {
  const own = { name: 'shop.example:80', domains: ['own.example'] };
  const match = on({ vhost: { domainName: 'shop.example' } });
  const readded = patched(GATEWAY, [patch('VIRTUAL_HOST', 'REMOVE', match), patch('VIRTUAL_HOST', 'ADD', {}, own)]);
  expect([hostsOf(readded), readded.results]).toEqual([undefined, ['applied', 'no-effect']]);
  expect(hostsOf(patched(GATEWAY, [patch('VIRTUAL_HOST', 'REPLACE', match, own)]))).toEqual([own]);
});

test("a sidecar's inbound routes are patched inside its listener", () => {
  const match = { context: 'SIDECAR_INBOUND', ...on({ vhost: { name: 'inbound|http|0' } }) };
  const { config } = patched('web', [patch('VIRTUAL_HOST', 'MERGE', match, { request_headers_to_remove: ['x'] })]);
  expect(managerOf(config, 'virtualInbound').routeConfig.virtualHosts[0].requestHeadersToRemove).toEqual(['x']);
});

test.each([{ validate_clusters: true }, { max_direct_response_body_size_bytes: 5 }])(
  'merging %j would leak in istiod',
  (value) => {
    const { diagnostics, results } = patched(GATEWAY, [patch('ROUTE_CONFIGURATION', 'MERGE', {}, value)]);
    expect([diagnostics[0].code, results]).toEqual(['istiod-leaks', ['applied']]);
  },
);
