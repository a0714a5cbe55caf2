import { it } from 'vitest';
import {
  besides,
  insert,
  lua,
  mergeCluster,
  mergeHost,
  mergeRoute,
  onGateway,
  patch,
  ruleTester,
} from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('target-made-later');

it('sees a patch of an added cluster, virtual host or route', () => {
  const cluster = patch('CLUSTER', 'ADD', { context: 'GATEWAY' }, { name: 'extra' });
  fires(
    [onGateway(cluster, 'maker'), onGateway(mergeCluster(undefined, { name: 'extra' }), 'user', { priority: 9 })],
    ['istio-system/user:', 'value of patch 0 of EnvoyFilter/istio-system/maker'],
  );
  const host = patch('VIRTUAL_HOST', 'ADD', { context: 'GATEWAY' }, { name: 'extra', domains: ['x.test'] });
  fires(onGateway([host, mergeHost(undefined, { vhost: { domainName: 'x.test' } })]), ['later phase']);
  const route = patch(
    'HTTP_ROUTE',
    'INSERT_FIRST',
    { context: 'GATEWAY' },
    { name: 'ping', match: { path: '/ping' }, direct_response: { status: 200 } },
  );
  fires(onGateway([route, mergeRoute({ stat_prefix: 'a' }, 'ping')]), ['HTTP_ROUTE INSERT_FIRST']);
});

it('sees an anchor that only a rename makes', () => {
  const rename = patch('HTTP_FILTER', 'MERGE', besides('envoy.filters.http.cors'), { name: 'cors' });
  fires(onGateway([rename, insert(lua('a'), 'GATEWAY', {}, 'cors')]), ['before that MERGE renames it']);
});

it('is quiet when nothing makes the target', () => {
  isQuiet(onGateway(mergeCluster(undefined, { name: 'extra' })));
});
