import { redact } from '../../envoy/redact.ts';
import type { ClusterLoadAssignment } from '../../envoy/types.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { patchFinder } from '../blame/blame.ts';
import { addressText } from '../diff/item-names.ts';
import type { Inspection } from '../inspection.ts';
import { type NumberTable, pictureChains } from './chains.ts';
import type { Part, Picture, PicturedCluster, PicturedEndpoint, PicturedHost, PicturedListener } from './parts.ts';
import { pictureHosts } from './routes.ts';
import { inside, itemsOf, partOf, type Spot } from './spot.ts';

const spotOf = (type: Spot['resource']['type'], name = ''): Spot => ({ resource: { type, name }, path: [] });

function pictureEndpoints(
  { endpoints }: ClusterLoadAssignment,
  spot: Spot,
  proxyAt: ReadonlyMap<string | undefined, string>,
): PicturedEndpoint[] {
  return itemsOf(spot, 'endpoints', endpoints).flatMap(([{ lbEndpoints }, locality]) =>
    itemsOf(locality, 'lbEndpoints', lbEndpoints).map(([member, own]) => ({
      ...partOf(addressText(member.endpoint?.address) ?? '', member, own),
      proxy: proxyAt.get(member.endpoint?.address?.socketAddress?.address),
      health: member.healthStatus ?? 'HEALTHY',
    })),
  );
}

/** One proxy's config as the way that traffic takes through it. The source must record origins. */
export function pictureProxy({ source, proxies, place, locate }: Inspection, identity: ProxyIdentity): Picture {
  const compiled = source.compile(identity);
  const config = compiled.meshConfig;
  const patchesOn = patchFinder(compiled, place);
  const whole = (value: object, spot: Spot): Part => {
    const others = patchesOn({ ...spot.resource, value }).map(({ object }) => object);
    return partOf(spot.resource.name, value, spot, others);
  };

  const named = config.routes.flat();
  const routeTables: PicturedHost[][] = named.map((table) => pictureHosts(table, spotOf('route', table.name)));
  const numbers = new Map(named.map(({ name }, at) => [name, at]));
  const numberOf: NumberTable = (table) =>
    typeof table === 'string' ? numbers.get(table) : routeTables.push(pictureHosts(...table)) - 1;

  const rank = ({ direction, name }: PicturedListener): number =>
    direction === 'outbound' ? 1 + Number(name.startsWith('virtual')) : 0;
  const listeners = config.listeners.flat().map((listener): PicturedListener => {
    const spot = spotOf('listener', listener.name);
    const side = listener.trafficDirection === 'INBOUND' ? 'inbound' : 'outbound';
    return {
      ...whole(listener, spot),
      address: addressText(listener.address) ?? '',
      direction: identity.role === 'gateway' ? 'gateway' : side,
      chains: pictureChains(listener, spot, numberOf),
    };
  });

  const proxyAt = new Map(proxies.flatMap(({ id, ips }) => ips.map((ip) => [ip, id] as const)));
  const assignments = new Map(config.endpoints.flat().map((each) => [each.clusterName, each]));
  const clusters = config.clusters.flat().map((cluster): PicturedCluster => {
    const spot = spotOf('cluster', cluster.name);
    const service = cluster.edsClusterConfig?.serviceName ?? cluster.name;
    return {
      ...whole(cluster, spot),
      discovery: cluster.type ?? cluster.clusterType?.name ?? 'STATIC',
      endpoints: cluster.loadAssignment
        ? pictureEndpoints(cluster.loadAssignment, inside(spot, 'loadAssignment'), proxyAt)
        : pictureEndpoints(assignments.get(service) ?? {}, spotOf('endpoint', service), proxyAt),
    };
  });

  return {
    proxy: identity.id,
    ...redact({ listeners: listeners.sort((a, b) => rank(a) - rank(b)), routeTables, clusters }),
    withheld: compiled.withheld,
    diagnostics: compiled.diagnostics.map((each) => locate(each)),
  };
}
