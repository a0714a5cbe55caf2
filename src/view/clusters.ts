import type { Database } from '../base/database.ts';
import type { GatewayServer } from '../mesh/gateways.ts';
import type { Client } from './client.ts';
import { type ClusterClient, clusterClientOf } from './cluster-client.ts';
import { gatewayServers } from './gateway.ts';
import { type InboundUpstream, inboundUpstreamsOf } from './inbound-clusters.ts';
import type { ListenerView } from './listeners.ts';
import { type Place, placeOf } from './place.ts';
import type { ResolvedProxy } from './proxy.ts';

/** All that a proxy's clusters depend on. */
export interface ClusterView {
  readonly client: Client;
  readonly traits: ClusterClient;
  /** Only DNS clusters hold their endpoints, so without them proxies in all places share their clusters. */
  readonly place: Place;
  /** The settings of a gateway's server that passes connections on by their SNI. */
  readonly bySni?: GatewayServer['spec']['tls'];
  /** A gateway has none. */
  readonly upstreams?: readonly InboundUpstream[];
  /** Its listeners, if they may call Mixer. */
  readonly withMixer?: ListenerView;
}

export function clusterViewOf(db: Database, proxy: ResolvedProxy, listeners: ListenerView): ClusterView {
  const servers = proxy.role === 'gateway' ? gatewayServers(db, proxy) : [];
  return {
    client: proxy.client,
    traits: clusterClientOf(db, proxy),
    place: placeOf(db, proxy, 'resolved by DNS'),
    bySni: servers.find(({ spec }) => spec.tls?.mode === 'AUTO_PASSTHROUGH')?.spec.tls,
    upstreams: proxy.role === 'sidecar' ? inboundUpstreamsOf(db, proxy) : undefined,
    withMixer: listeners.mixer && listeners,
  };
}
