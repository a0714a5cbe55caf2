import { expect, test } from 'vitest';
import { patch, patched, typed } from '../../test/support/compile.ts';

const HOST = 'web.default.svc.cluster.local';
const OUTBOUND = `outbound|80||${HOST}`;
const slow = (cluster: object) => patch('CLUSTER', 'MERGE', { cluster }, { connect_timeout: '1m' });
const slowed = ({ config }) =>
  config.clusters.flat().flatMap(({ name, connectTimeout }) => (connectTimeout === '60s' ? [name] : []));

test('a service matches the inbound cluster behind it too, and a name overrides the other fields', () => {
  expect(slowed(patched('web', [slow({ service: HOST })]))).toEqual([OUTBOUND, 'inbound|8080||']);
  expect(slowed(patched('web', [slow({ name: 'BlackHoleCluster', portNumber: 1 })]))).toEqual(['BlackHoleCluster']);
  const [{ miss }] = patched('web', [slow({ service: HOST, portNumber: 81 })]).outcomes;
  expect(miss).toEqual({ condition: 'cluster.portNumber', wanted: 81, found: [80, 8080] });
});

test('the first cluster of a name wins, except among the outbound services', () => {
  const add = (name: string) => patch('CLUSTER', 'ADD', {}, { name, connect_timeout: '1m' });
  const result = patched('web', [add('PassthroughCluster'), add('inbound|8080||'), add(OUTBOUND)]);
  expect(result.results).toEqual(['no-effect', 'applied', 'applied']);
  expect(result.config.clusters.flat().filter(({ name }) => name === 'inbound|8080||')).toHaveLength(1);
  expect(result.diagnostics).toMatchObject([{ severity: 'error', path: ['spec', 'configPatches', 2, 'patch'] }]);
});

test('a transport socket is merged in depth, and the rest of the value is dropped', () => {
  const socket = (name: string) => ({
    name,
    typed_config: typed('transport_sockets.tls.v3.UpstreamTlsContext', { max_session_keys: 3 }),
  });
  const merge = (name: string) =>
    patch(
      'CLUSTER',
      'MERGE',
      { cluster: { name: OUTBOUND } },
      { connect_timeout: '1m', transport_socket: socket(name) },
    );
  const result = patched('web', [merge('envoy.transport_sockets.tls'), merge('other')]);
  const [{ transportSocket }] = result.named('clusters', OUTBOUND).transportSocketMatches;
  expect(transportSocket.typedConfig).toMatchObject({ maxSessionKeys: 3, commonTlsContext: expect.any(Object) });
  expect([slowed(result), result.results]).toEqual([[], ['applied', 'no-effect']]);
});

test('endpoints follow from the patched clusters', () => {
  const eds = { name: 'alias', type: 'EDS', eds_cluster_config: { service_name: OUTBOUND, eds_config: { ads: {} } } };
  const asked = (...patches: object[]) =>
    patched('web', patches)
      .config.endpoints.flat()
      .filter(({ clusterName }) => clusterName === OUTBOUND).length;
  const [remove, add] = [patch('CLUSTER', 'REMOVE', { cluster: { name: OUTBOUND } }), patch('CLUSTER', 'ADD', {}, eds)];
  expect([asked(remove), asked(remove, add), asked(add)]).toEqual([0, 1, 1]);
});
