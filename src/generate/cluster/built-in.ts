import { field, from } from '../../base/origin.ts';
import type { Cluster, ClusterLoadAssignment, Envoy } from '../../envoy/types.ts';
import type { MeshSettings } from '../../mesh/settings.ts';
import type { ClusterClient } from '../../view/cluster-client.ts';
import { addressOf } from '../address.ts';
import { BLACK_HOLE_CLUSTER, PASSTHROUGH_CLUSTER } from '../cluster-name.ts';
import { TCP_METADATA_EXCHANGE } from '../metadata-exchange.ts';
import { EXTERNAL_SDS_CLUSTER } from '../sds.ts';
import { connectionPoolFields } from './connection-pool.ts';
import { callersProtocol, httpOptionsField } from './http-options.ts';
import { statPrefix } from './labels.ts';

export function singleEndpoint(
  clusterName: string,
  address: Envoy<'envoy.config.core.v3.Address'>,
): ClusterLoadAssignment {
  return { clusterName, endpoints: [{ lbEndpoints: [{ endpoint: { address } }] }] };
}

function staticCluster(settings: MeshSettings, name: string): Cluster {
  const timeout = from(field(settings, 'connectTimeout'), { connectTimeout: settings.connectTimeout });
  return { name, altStatName: statPrefix(name), type: 'STATIC', ...timeout };
}

/** It has no endpoints, so whatever is sent to it fails. */
export function blackHoleCluster(settings: MeshSettings): Cluster {
  return staticCluster(settings, BLACK_HOLE_CLUSTER);
}

/** Carries traffic that matches no service on to the address that it was meant for. */
export function passthroughCluster(settings: MeshSettings, client: ClusterClient): Cluster {
  return {
    name: PASSTHROUGH_CLUSTER,
    altStatName: statPrefix(PASSTHROUGH_CLUSTER),
    type: 'ORIGINAL_DST',
    lbPolicy: 'CLUSTER_PROVIDED',
    ...connectionPoolFields(settings, {}),
    ...httpOptionsField({
      commonHttpProtocolOptions: { idleTimeout: '300s' },
      ...from(field(client, 'preserveHeaderCase'), callersProtocol(client.preserveHeaderCase)),
    }),
    filters: [TCP_METADATA_EXCHANGE],
  };
}

export function externalSecretsCluster(settings: MeshSettings): Cluster {
  return {
    ...staticCluster(settings, EXTERNAL_SDS_CLUSTER),
    loadAssignment: singleEndpoint(EXTERNAL_SDS_CLUSTER, addressOf('./var/run/secrets/credential-uds/socket', 0)),
    ...httpOptionsField({ explicitHttpConfig: { http2ProtocolOptions: {} } }),
  };
}
