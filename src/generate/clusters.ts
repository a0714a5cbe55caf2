import { chunksOf, joined } from '../base/chunks.ts';
import { present, unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { condition, field, from, type Source } from '../base/origin.ts';
import { query } from '../base/query.ts';
import type { Cluster } from '../envoy/types.ts';
import { resolvesByDns, type Service } from '../mesh/service.ts';
import { meshSettings } from '../mesh/settings.ts';
import type { ClusterClient } from '../view/cluster-client.ts';
import type { ClusterView } from '../view/clusters.ts';
import { type Destinations, narrowed, ruleIn } from '../view/destination.ts';
import { destinationsFor } from '../view/endpoints.ts';
import type { InboundUpstream } from '../view/inbound-clusters.ts';
import type { ListenerView } from '../view/listeners.ts';
import { ANYWHERE, type Place } from '../view/place.ts';
import type { Batch, Context } from './batch.ts';
import { blackHoleCluster, externalSecretsCluster, passthroughCluster } from './cluster/built-in.ts';
import { inboundCluster, inboundPassthroughCluster } from './cluster/inbound.ts';
import { serviceClusters } from './cluster/outbound.ts';
import { inboundClusterName } from './cluster-name.ts';
import { mixerPlansOf } from './listeners.ts';
import { callsMixer } from './mixer/listeners.ts';
import { mixerCluster } from './mixer/services.ts';

export interface ClusterBatch extends Batch<Cluster> {
  /**
   * - `services`: sent even beside another cluster of the same name.
   * - `other`: of these and the added clusters, the first of a name wins.
   * - `fixed`: never patched.
   */
  readonly kind: 'services' | 'other' | 'fixed';
  /** The hosts of the services behind each inbound cluster, by its name. */
  readonly hosts?: Readonly<Record<string, readonly string[]>>;
}

const outboundContext = ({ role }: ClusterClient): Context => (role === 'gateway' ? 'GATEWAY' : 'SIDECAR_OUTBOUND');

/** An alias uses the clusters of the service that it stands for, and only a waypoint resolves hosts on demand. */
const hasClusters = ({ resolution }: Service): boolean => resolution !== 'alias' && resolution !== 'dynamic-dns';

const clusterChunk = query(
  'cluster chunk',
  (db, destinations: Destinations, client: ClusterClient, place: Place, sni: boolean): readonly Cluster[] =>
    destinations.services.flatMap((service) => {
      if (sni ? service.meshExternal : !hasClusters(service)) return [];
      const rule = ruleIn(db, destinations, service);
      return serviceClusters(db, service, rule, client, resolvesByDns(service) ? place : ANYWHERE, sni);
    }),
);

const outboundBatch = query(
  'outboundClusters',
  (db, destinations: Destinations, client: ClusterClient, place: Place, sni: boolean): ClusterBatch => ({
    context: outboundContext(client),
    kind: sni ? 'other' : 'services',
    resources: joined(
      chunksOf(destinations.services).map((some) => clusterChunk(db, narrowed(destinations, some), client, place, sni)),
    ),
  }),
);

const builtInBatch = query('builtInClusters', (db, client: ClusterClient): ClusterBatch => {
  const settings = meshSettings(db);
  const resources = present([
    blackHoleCluster(settings),
    client.role === 'sidecar' && passthroughCluster(settings, client),
  ]);
  return { context: outboundContext(client), kind: 'other', resources };
});

const inboundPassthrough = query('inboundPassthroughCluster', (db, client: ClusterClient) =>
  inboundPassthroughCluster(meshSettings(db), client),
);

const inboundBatch = query(
  'inboundClusters',
  (db, client: ClusterClient, upstreams: readonly InboundUpstream[]): ClusterBatch => ({
    context: 'SIDECAR_INBOUND',
    kind: 'other',
    resources: [
      ...upstreams.map((each) => inboundCluster(meshSettings(db), client, each)),
      inboundPassthrough(db, client),
    ],
    hosts: Object.fromEntries(
      upstreams.map(({ port, backends }) => [
        inboundClusterName(port),
        unique(backends.map(({ service }) => service.host)),
      ]),
    ),
  }),
);

const secretsBatch = query(
  'secretClusters',
  (db, context: Context): ClusterBatch => ({
    context,
    kind: 'fixed',
    resources: [externalSecretsCluster(meshSettings(db))],
  }),
);

const needsMixer = query('needsMixer', (db, view: ListenerView) => mixerPlansOf(db, view).some(callsMixer));

const mixerBatch = query(
  'mixerClusters',
  (db, context: Context): ClusterBatch => ({ context, kind: 'fixed', resources: [mixerCluster(db)] }),
);

const askedFor = (source: Source, batch: ClusterBatch): ClusterBatch =>
  source ? { ...batch, resources: from(condition(source), batch.resources) } : batch;

export function generateClusters(db: Database, view: ClusterView): ClusterBatch[] {
  const { traits, place, bySni, upstreams, withMixer } = view;
  const destinations = destinationsFor(db, view.client);
  return present([
    outboundBatch(db, destinations, traits, place, false),
    builtInBatch(db, traits),
    bySni && askedFor(field(bySni, 'mode'), outboundBatch(db, destinations, traits, place, true)),
    upstreams && inboundBatch(db, traits, upstreams),
    withMixer && needsMixer(db, withMixer) && mixerBatch(db, outboundContext(traits)),
    traits.sockets.credentials && secretsBatch(db, outboundContext(traits)),
  ]);
}
