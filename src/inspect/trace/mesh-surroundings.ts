import { field } from '../../base/origin.ts';
import { behind, entryAddress, lookUp } from '../../mesh/directory.ts';
import { canonicalHost, isIp } from '../../mesh/ip.ts';
import { subjectOfPod } from '../../mesh/mixer/peers.ts';
import { objects } from '../../mesh/objects.ts';
import { spiffeId } from '../../mesh/spiffe.ts';
import { addressesOf } from '../../view/client.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { resolveProxy } from '../../view/proxy.ts';
import { serviceInScope } from '../../view/scope.ts';
import type { ConfigSource } from '../dump.ts';
import type { Surroundings } from './surroundings.ts';
import { cite } from './way.ts';

const podsAt = objects('Pod').index(({ status }) => (status?.podIPs ?? []).map(({ ip }) => canonicalHost(ip)));

/** The cluster that the compiler's input stands for. */
export function meshSurroundings(compiler: ConfigSource, proxies: readonly ProxyIdentity[]): Surroundings {
  const { db } = compiler;
  const byAddress = new Map(proxies.flatMap((proxy) => proxy.ips.map((ip) => [canonicalHost(ip), proxy])));
  return {
    isWhole: true,
    lookUp(name, from) {
      const found = lookUp(db, name, from.namespace);
      const [host] = found;
      if (isIp(host)) return found;
      const { client, scope } = resolveProxy(db, from);
      const service = client.capturesDns ? serviceInScope(db, scope, host) : undefined;
      return [(service && addressesOf(db, client, service).find(isIp)) ?? entryAddress(db, host) ?? host];
    },
    behind(destination) {
      const found = behind(db, destination);
      if (!found) return undefined;
      const { metadata, spec } = found.service;
      return {
        name: `${metadata.name}.${metadata.namespace}`,
        endpoints: found.endpoints,
        origins: cite(field(spec, 'ports')),
      };
    },
    peerAt(ip) {
      const proxy = byAddress.get(ip);
      if (proxy) return { id: proxy.id, proxy };
      const metadata = podsAt(db, ip)[0]?.metadata;
      return metadata && { id: `${metadata.name}.${metadata.namespace}` };
    },
    targetPort: (gateway, port) =>
      resolveProxy(db, gateway).targets.find((target) => target.port.port === port)?.targetPort ?? port,
    lacksSecret({ namespace }, name) {
      const [, own = namespace, secret] = /^kubernetes:\/\/(?:(.+)\/)?(.+)$/s.exec(name) ?? [];
      return secret !== undefined && !objects('Secret').named(db, own, secret);
    },
    principalOf: ({ namespace, serviceAccount }) => spiffeId(db, namespace, serviceAccount),
    subjectOf: ({ namespace, name }) => subjectOfPod(db, namespace, name),
    compile(proxy) {
      const { meshConfig: config, diagnostics } = compiler.compile(proxy);
      return { config, diagnostics };
    },
  };
}
