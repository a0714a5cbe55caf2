import { expect, test } from 'vitest';
import { deployment, edgeRoutes, gateway, insertHttpFilter, istio, service, to } from '../support/manifests.ts';
import { startMesh } from '../support/mesh.ts';

const remove = insertHttpFilter(
  'GATEWAY',
  'remove',
  'envoy.extensions.filters.http.header_mutation.v3.HeaderMutation',
  {
    mutations: { response_mutations: [{ remove: 'server' }, { remove: 'x-envoy-upstream-service-time' }] },
  },
);

const passThrough = {
  applyTo: 'NETWORK_FILTER',
  match: {
    context: 'GATEWAY',
    listener: { filterChain: { filter: { name: 'envoy.filters.network.http_connection_manager' } } },
  },
  patch: {
    operation: 'MERGE',
    value: {
      typed_config: {
        '@type':
          'type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager',
        server_header_transformation: 'PASS_THROUGH',
      },
    },
  },
};

const filter = (...configPatches: object[]) =>
  istio('EnvoyFilter', 'headers', { configPatches }, { namespace: 'istio-system' });

test('a filter cannot remove `server` until the connection manager stops writing it', async () => {
  const mesh = await startMesh({
    app: [service('web'), deployment('web'), gateway(), edgeRoutes({ route: [to('web')] })],
  });
  const seen = async () => {
    const { status, headers } = await mesh.ingress();
    return { status, server: headers.server, timed: 'x-envoy-upstream-service-time' in headers };
  };
  expect(await seen()).toEqual({ status: 200, server: 'istio-envoy', timed: true });

  await mesh.apply('filter', filter(remove));
  await expect.poll(seen).toEqual({ status: 200, server: 'istio-envoy', timed: false });

  await mesh.apply('filter', filter(remove, passThrough));
  await expect.poll(seen).toEqual({ status: 200, server: undefined, timed: false });
});
