import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import { setting } from '../../base/query.ts';
import type { Protocol, Service, ServicePort } from '../../mesh/service.ts';
import { meshSettings } from '../../mesh/settings.ts';
import type { VirtualService } from '../../mesh/virtual-services.ts';
import type { Istio } from '../../resources/istio.ts';
import { type Client, ruleFor } from '../client.ts';
import type { DestinationRule } from '../destination.ts';
import { type ClusterRef, clusterRefOf } from '../route/cluster-ref.ts';
import { subsetPolicy } from '../route/hashing.ts';
import { serviceInScope } from '../scope.ts';

/** A VirtualService without its HTTP rules, whose edits then leave listeners alone. */
export type StreamRoutes = Pick<VirtualService, 'name' | 'namespace' | 'hosts' | 'tcp' | 'tls'>;

/** The mesh's pattern for stat names, with what fills it in. */
export interface StatPattern {
  readonly pattern: string;
  readonly service: Service;
  readonly port: Pick<ServicePort, 'name' | 'port'>;
  readonly subset?: string;
}

/** Where a connection goes, and how. */
export interface TcpForward {
  readonly to:
    | { readonly cluster: ClusterRef; readonly bySni?: boolean; readonly stats?: StatPattern }
    | {
        readonly split: readonly { readonly cluster: ClusterRef; readonly weight: number }[];
        readonly statPrefix: string;
      };
  readonly protocol: Protocol;
  readonly idleTimeout?: string;
  readonly maxConnectionDuration?: string;
  readonly hashesSourceIp?: boolean;
  readonly tunnel?: Istio<'istio.networking.v1alpha3.TrafficPolicy.TunnelSettings'>;
}

export function streamRoutesOf(all: readonly VirtualService[]): StreamRoutes[] {
  return all
    .filter(({ tcp, tls }) => tcp ?? tls)
    .map((each) => ({
      ...from(field(each, 'name', 'namespace'), { name: each.name, namespace: each.namespace }),
      ...from(field(each, 'hosts', 'gateways', 'exportTo'), { hosts: each.hosts }),
      tcp: each.tcp,
      tls: each.tls,
    }));
}

const outboundStatPattern = setting('outbound stat pattern', (db) => {
  const mesh = meshSettings(db);
  return mesh.outboundClusterStatName
    ? from(field(mesh, 'outboundClusterStatName'), { pattern: mesh.outboundClusterStatName })
    : undefined;
});

function connectionPolicy(rule: DestinationRule | undefined, subset?: string): Omit<TcpForward, 'to' | 'protocol'> {
  const pool = rule?.trafficPolicy?.connectionPool?.tcp;
  const ofSubset = subsetPolicy(rule, subset);
  const balancer = ofSubset?.loadBalancer ?? rule?.trafficPolicy?.loadBalancer;
  return {
    ...from(field(pool, 'idleTimeout'), { idleTimeout: pool?.idleTimeout }),
    ...from(field(pool, 'maxConnectionDuration'), { maxConnectionDuration: pool?.maxConnectionDuration }),
    ...from(balancer, { hashesSourceIp: balancer?.consistentHash?.useSourceIp || undefined }),
    tunnel: (subset ? ofSubset : rule?.trafficPolicy)?.tunnel,
  };
}

/** To one cluster. `statPort` is the port that the stat pattern speaks of. */
export function forwardToCluster(
  db: Database,
  client: Client,
  cluster: ClusterRef,
  via: { readonly service: Service | undefined; readonly protocol: Protocol; readonly statPort: StatPattern['port'] },
): TcpForward & { readonly to: { readonly cluster: ClusterRef } } {
  const { service, protocol, statPort } = via;
  const pattern = outboundStatPattern(db);
  const stats = pattern && service && { ...pattern, service, port: statPort, subset: cluster.subset };
  return {
    to: { cluster, stats },
    protocol,
    ...connectionPolicy(service && ruleFor(db, client, service.host), cluster.subset),
  };
}

/** By a VirtualService's TCP or TLS rule. With several destinations, the first one's DestinationRule governs all. */
export function forwardByRule(
  db: Database,
  client: Client,
  owner: StreamRoutes,
  route: readonly Istio<'istio.networking.v1alpha3.RouteDestination'>[] | undefined = [],
  port: ServicePort,
): TcpForward {
  const targets = route.map((each) => {
    const { destination = {}, weight = 0 } = each;
    const service = serviceInScope(db, client.scope, destination.host ?? '');
    return {
      service,
      cluster: clusterRefOf(destination, service, port.port),
      ...from(field(each, 'weight'), { weight }),
    };
  });
  const [first] = targets;
  if (first && targets.length === 1) {
    return forwardToCluster(db, client, first.cluster, {
      service: first.service,
      protocol: port.protocol,
      statPort: port,
    });
  }
  return {
    to: {
      ...from(route, { split: targets.filter(({ weight }) => weight > 0).map(({ service: _, ...target }) => target) }),
      ...from(field(owner, 'name', 'namespace'), { statPrefix: `${owner.name}.${owner.namespace}` }),
    },
    protocol: port.protocol,
    ...connectionPolicy(first?.service && ruleFor(db, client, first.service.host)),
  };
}
