import { expect, test } from 'vitest';
import { besides, GATEWAY, lua, MANAGER, mentions, patch, patched, ROUTER, typed } from '../../test/support/compile.ts';

const insertOn = (context: string, listener: object, anchor = ROUTER) =>
  patch('HTTP_FILTER', 'INSERT_BEFORE', besides(anchor, context, listener), lua('stamp'));
const tcpProxy = {
  name: 'tcp',
  typed_config: typed('filters.network.tcp_proxy.v3.TcpProxy', { stat_prefix: 'x', cluster: 'x' }),
};

test("a port is the target port, and on virtualInbound it is the chain's", () => {
  const { named, outcomes } = patched('web', [
    insertOn('SIDECAR_INBOUND', { portNumber: 8080 }),
    insertOn('SIDECAR_INBOUND', { portNumber: 80 }),
  ]);
  const stamped = named('listeners', 'virtualInbound').filterChains.filter((chain) => mentions(chain, 'stamp'));
  expect(stamped.map(({ filterChainMatch }) => filterChainMatch.destinationPort)).toEqual([8080, 8080]);
  expect(outcomes[1].miss).toEqual({ condition: 'listener.portNumber', wanted: 80, found: [15006, 8080] });
});

test('a miss is the deepest condition that any candidate reached', () => {
  const [{ miss, reason }] = patched('web', [
    insertOn('SIDECAR_OUTBOUND', { portNumber: 80 }, 'envoy.router'),
  ]).outcomes;
  expect(miss).toMatchObject({
    condition: 'listener.filterChain.filter.subFilter.name',
    found: expect.arrayContaining([ROUTER]),
  });
  expect(reason).toMatch(/"envoy.router"; found .*"envoy.filters.http.router"/);
});

test('what is added is patched no further, and a listener without a context is added once', () => {
  const { config, named, results } = patched('web', [
    patch('LISTENER', 'INSERT_FIRST', {}, { name: 'own', filter_chains: [{ filters: [tcpProxy] }] }),
    patch('LISTENER', 'MERGE', { listener: { name: 'own' } }, { stat_prefix: 'merged' }),
    patch('FILTER_CHAIN', 'ADD', { listener: { name: '0.0.0.0_80' } }, { name: 'added', filters: [tcpProxy] }),
    patch('FILTER_CHAIN', 'REMOVE', { listener: { name: '0.0.0.0_80' } }),
    patch('FILTER_CHAIN', 'ADD', {}, { name: 'empty' }),
  ]);
  expect(config.listeners.flat().filter(({ name }) => name === 'own')).toHaveLength(1);
  expect(named('listeners', '0.0.0.0_80')).toMatchObject({
    filterChains: [{ name: 'added' }],
    defaultFilterChain: undefined,
  });
  expect(results).toEqual(['applied', 'missed', 'applied', 'applied', 'no-effect']);
});

test('routes follow from the patched listeners', () => {
  const { config } = patched(GATEWAY, [patch('LISTENER', 'REMOVE')]);
  expect([config.listeners.flat(), config.routes.flat()]).toEqual([[], []]);
});

test('a connection manager in a TypedStruct gets its routes too', () => {
  const typed_config = {
    '@type': 'type.googleapis.com/udpa.type.v1.TypedStruct',
    type_url: typed('filters.network.http_connection_manager.v3.HttpConnectionManager')['@type'],
    value: { rds: { route_config_name: 'http.8080', config_source: { ads: {} } } },
  };
  const match = { listener: { filterChain: { filter: { name: MANAGER } } } };
  const { config } = patched(GATEWAY, [patch('NETWORK_FILTER', 'REPLACE', match, { name: MANAGER, typed_config })]);
  expect(config.routes.flat().map(({ name }) => name)).toEqual(['http.8080']);
});

test('MERGE appends to a list, and MERGE_AND_REPLACE_LIST replaces it', () => {
  const chains = (operation: string) =>
    patched(
      GATEWAY,
      [
        patch(
          'LISTENER',
          operation,
          {},
          { filter_chains: [{ filter_chain_match: { destination_port: 1 }, filters: [tcpProxy] }] },
        ),
      ],
      { target: 'glassmesh' },
    ).named('listeners', '0.0.0.0_8080').filterChains;
  expect([chains('MERGE').length, chains('MERGE_AND_REPLACE_LIST').length]).toEqual([2, 1]);
});

test('an extension config is served if a filter asks for it', () => {
  const discovery = {
    config_source: { ads: {} },
    type_urls: ['type.googleapis.com/envoy.extensions.filters.http.lua.v3.Lua'],
  };
  const { config, results } = patched(GATEWAY, [
    patch('EXTENSION_CONFIG', 'ADD', { context: 'SIDECAR_INBOUND' }, lua('asked')),
    patch('EXTENSION_CONFIG', 'ADD', {}, lua('unasked')),
    patch('HTTP_FILTER', 'INSERT_FIRST', {}, { name: 'asked', config_discovery: discovery }),
  ]);
  expect(config.extensionConfigs.flat().map(({ name }) => name)).toEqual(['asked']);
  expect(results).toEqual(['applied', 'no-effect', 'applied']);
});
