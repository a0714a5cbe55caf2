import { onTestFinished } from 'vitest';
import type { ProxyConfig } from '../../src/compile/proxy-config.ts';
import { any } from '../../src/envoy/any.ts';
import { ANY_LOCAL_PORT, listen } from '../../src/server/listen.ts';
import type { Outlet } from '../../src/xds/connection.ts';
import type { XdsForm } from '../../src/xds/resource-types.ts';
import { XdsServer } from '../../src/xds/server.ts';
import { plaintextTransport } from '../../src/xds/transport.ts';
import { XdsClient } from './xds-client.ts';

export const cluster = (name: string, timeout = 1) => ({
  name,
  type: 'EDS',
  edsClusterConfig: { edsConfig: { ads: {} } },
  connectTimeout: `${timeout}s`,
});

export const endpoints = (clusterName: string, portValue = 80) => ({
  clusterName,
  endpoints: [{ lbEndpoints: [{ endpoint: { address: { socketAddress: { address: '127.0.0.1', portValue } } } }] }],
});

export const route = (name: string, target: string) => ({
  name,
  virtualHosts: [{ name, domains: ['*'], routes: [{ match: { prefix: '/' }, route: { cluster: target } }] }],
});

export function listener(name: string, routeConfigName: string, statPrefix = 'a', configSource: object = { ads: {} }) {
  const manager = 'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager';
  const typedConfig = any(manager, { statPrefix, rds: { routeConfigName, configSource } });
  return { name, filterChains: [{ filters: [{ name: 'http', typedConfig }] }] };
}

/** One listener, whose route goes to the first of the clusters. */
export function configTo(...names: string[]): ProxyConfig {
  return {
    clusters: [names.map((name) => cluster(name))],
    endpoints: [names.map((name) => endpoints(name))],
    listeners: [[listener('l', 'r')]],
    routes: [[route('r', names[0])]],
    extensionConfigs: [],
  } as ProxyConfig;
}

/** An xDS server that gives every proxy the config that the test sets. It stops with the test. */
export async function startXds(first: ProxyConfig) {
  let config = first;
  const outlets = new Set<Outlet>();
  const seen = {
    accepted: [] as ProxyConfig[],
    rejected: [] as unknown[][],
    failures: [] as unknown[],
    peers: [] as unknown[],
  };
  const server = new XdsServer({
    open: (peer, outlet) => {
      seen.peers.push(peer);
      outlets.add(outlet);
      outlet.setConfig(config);
      return {
        wantSecrets: () => outlet.setSecrets([]),
        accepted: (accepted) => seen.accepted.push(accepted),
        rejected: (...rejection) => seen.rejected.push(rejection),
        synced: () => {},
        close: () => outlets.delete(outlet),
      };
    },
    failed: (error) => seen.failures.push(error),
  });
  const { address, close } = await listen(plaintextTransport(server), ANY_LOCAL_PORT, 'a test');
  onTestFinished(close);

  function connect(form: XdsForm, options = {}) {
    const client = new XdsClient(address.port, form, options);
    onTestFinished(() => client.close());
    return client;
  }

  return {
    ...seen,
    server,
    outlets,
    port: address.port,
    connect,
    set: (changes: Partial<Record<keyof ProxyConfig, unknown>>) =>
      server.track(() => {
        config = { ...config, ...changes } as ProxyConfig;
        for (const outlet of outlets) outlet.setConfig(config);
      }),
    /** A client that has subscribed to everything and acknowledged it, with what it was sent. */
    async synced(form: XdsForm) {
      const client = connect(form);
      const clusters = await client.subscribe('clusters');
      const had = {
        clusters,
        endpoints: await client.subscribe('endpoints', { names: clusters.names }),
        listeners: await client.subscribe('listeners'),
        routes: await client.subscribe('routes', { names: config.routes.flat().map(({ name }) => name) }),
      };
      await client.rest();
      return { client, had };
    },
  };
}
