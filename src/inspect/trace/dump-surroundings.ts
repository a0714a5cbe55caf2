import type { ProxyConfig } from '../../compile/proxy-config.ts';
import { unpack } from '../../envoy/any.ts';
import { chainsOf } from '../../envoy/filter-chains.ts';
import type { Listener } from '../../envoy/types.ts';
import { parseClusterName } from '../../generate/cluster-name.ts';
import { searchNames } from '../../mesh/directory.ts';
import { isIp } from '../../mesh/ip.ts';
import { MANAGER_TYPE } from '../../patch/filters.ts';
import type { ConfigSource } from '../dump.ts';
import { listenerFor } from './listener.ts';
import { withoutPort } from './request.ts';
import type { Surroundings } from './surroundings.ts';

/** Where the standard gateway's Service leads. A dump does not say. */
const USUAL_TARGETS: Readonly<Record<number, number>> = { 80: 8080, 443: 8443 };

/** Whether a listener's chains are for this service, by their clusters' or routes' names. */
function serves(listener: Listener, host: string): boolean {
  const filters = chainsOf(listener).flatMap((chain) => chain.filters ?? []);
  return filters.some(({ typedConfig }) => {
    const routes = unpack(typedConfig, MANAGER_TYPE)?.rds?.routeConfigName;
    return (routes ? withoutPort(routes) : parseClusterName(String(typedConfig?.cluster))?.host) === host;
  });
}

/** A service's address shows in its virtual host's domains, or in the address of its listener. */
function addressOf({ listeners, routes }: ProxyConfig, host: string): string | undefined {
  const hosts = routes.flat().flatMap(({ virtualHosts = [] }) => virtualHosts);
  const domains = hosts.flatMap(({ domains: own = [] }) => (own.includes(host) ? own : []));
  const addresses = listeners
    .flat()
    .flatMap((listener) => (serves(listener, host) ? (listener.address?.socketAddress?.address ?? []) : []));
  return [...addresses, ...domains.map((domain) => domain.replace(/^\[|\]$/g, ''))].find(
    (each) => isIp(each) && each !== '0.0.0.0' && each !== '::',
  );
}

/** As much of a cluster as some config dumps tell. */
export function dumpSurroundings(source: ConfigSource): Surroundings {
  return {
    isWhole: false,
    lookUp(name, from) {
      const { config } = source.compile(from);
      const found = searchNames(name, from.namespace).map((host) => addressOf(config, host));
      return [found.find(Boolean) ?? name];
    },
    behind: () => undefined,
    lacksSecret: () => false,
    peerAt(ip) {
      const proxy = source.proxies().find(({ ips }) => ips.includes(ip));
      return proxy && { id: proxy.id, proxy };
    },
    targetPort(gateway, port) {
      const listens = (each: number): boolean =>
        !!listenerFor(source.compile(gateway).config.listeners.flat(), { host: gateway.ips[0] ?? '', port: each });
      return [port, USUAL_TARGETS[port] ?? port].find(listens) ?? port;
    },
    principalOf: ({ namespace, serviceAccount, metadata }) =>
      `spiffe://${metadata.TRUST_DOMAIN ?? 'cluster.local'}/ns/${namespace}/sa/${serviceAccount}`,
    compile: (proxy) => source.compile(proxy),
  };
}
