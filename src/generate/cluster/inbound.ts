import { uniqueBy } from '../../base/collections.ts';
import { field, from } from '../../base/origin.ts';
import type { Cluster, Envoy } from '../../envoy/types.ts';
import type { MeshSettings } from '../../mesh/settings.ts';
import type { IpFamily } from '../../view/client.ts';
import type { ClusterClient } from '../../view/cluster-client.ts';
import type { InboundUpstream } from '../../view/inbound-clusters.ts';
import { addressOf } from '../address.ts';
import { INBOUND_PASSTHROUGH_CLUSTER, inboundClusterName } from '../cluster-name.ts';
import { statName } from '../stat-name.ts';
import { passthroughCluster, singleEndpoint } from './built-in.ts';
import { connectionPoolFields } from './connection-pool.ts';
import { originalDestinationFields } from './discovery.ts';
import { httpOptions, httpOptionsField } from './http-options.ts';
import { istioMetadata, statPrefix } from './labels.ts';

/** Traffic capture lets connections from these addresses through, or the sidecar would call itself. */
const sourceAddress = (family: IpFamily): Envoy<'envoy.config.core.v3.SocketAddress'> => ({
  address: family === 'ipv6' ? '::6' : '127.0.0.6',
  portValue: 0,
});

/** The longest duration that Envoy takes. An application is one host, which need never be forgotten. */
const NEVER = '9223372035s';

function discovery(name: string, { endpoint, backends: [first] }: InboundUpstream, client: ClusterClient): Cluster {
  const upstreamBindConfig = {
    sourceAddress: sourceAddress(client.family),
    extraSourceAddresses: client.servesBothFamilies ? [{ address: sourceAddress('ipv6') }] : undefined,
  };
  if (!endpoint) {
    const redirect = originalDestinationFields(first.service, first.port.port);
    return {
      type: 'ORIGINAL_DST',
      lbPolicy: 'CLUSTER_PROVIDED',
      cleanupInterval: NEVER,
      upstreamBindConfig,
      ...redirect,
    };
  }
  return {
    type: 'STATIC',
    lbPolicy: undefined,
    cleanupInterval: undefined,
    loadAssignment: singleEndpoint(name, addressOf(endpoint.address, endpoint.port)),
    upstreamBindConfig: endpoint.address === '127.0.0.1' || endpoint.address === '::1' ? undefined : upstreamBindConfig,
  };
}

export function inboundCluster(settings: MeshSettings, client: ClusterClient, upstream: InboundUpstream): Cluster {
  const { backends, policy, rule } = upstream;
  const [{ service, port }] = backends;
  const name = inboundClusterName(upstream.port);
  const pattern = settings.inboundClusterStatName;
  const alike = backends.filter((backend) => backend.port.port === port.port).map((backend) => backend.service);
  return {
    ...from(field(upstream, 'port'), { name }),
    ...from(
      [
        field(upstream, 'port'),
        pattern ? [field(settings, 'inboundClusterStatName'), field(service, 'host'), port] : [],
      ],
      {
        altStatName: statPrefix(pattern ? statName(pattern, service, { port, targetPort: upstream.port }) : name),
      },
    ),
    ...from(field(upstream, 'endpoint'), discovery(name, upstream, client)),
    ...connectionPoolFields(settings, policy),
    ...httpOptionsField(httpOptions(client, port, policy.connectionPool, false)),
    commonLbConfig: {},
    metadata: service.meshExternal
      ? undefined
      : istioMetadata(
          uniqueBy(alike, ({ host }) => host),
          rule,
        ),
  };
}

export function inboundPassthroughCluster(settings: MeshSettings, client: ClusterClient): Cluster {
  const extraSourceAddresses = client.family === 'dual' ? [{ address: sourceAddress('ipv6') }] : undefined;
  return {
    ...passthroughCluster(settings, client),
    name: INBOUND_PASSTHROUGH_CLUSTER,
    filters: undefined,
    upstreamBindConfig: { sourceAddress: sourceAddress(client.family), extraSourceAddresses },
  };
}
