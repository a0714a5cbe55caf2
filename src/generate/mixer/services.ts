// How a proxy reaches Mixer.

import { isIP } from 'node:net';
import { query } from '../../base/query.ts';
import { any } from '../../envoy/any.ts';
import type { Cluster, Envoy } from '../../envoy/types.ts';
import { MIXER_IDENTITY, mixerAddresses } from '../../mesh/mixer/address.ts';
import { asFormatText } from '../../resources/format-text.ts';
import { TICKET_HEADER } from '../../view/mixer/facts.ts';
import { MESH_ROOT, WORKLOAD_CERTIFICATE } from '../sds.ts';
import type { Remote } from './remote.ts';

const MIXER_CLUSTER = 'glassmesh-mixer';

/** The default, 1,024, would refuse checks that Mixer has room for. */
const MOST_CALLS = 65_536;

export const MIXER_SERVICE = { envoyGrpc: { clusterName: MIXER_CLUSTER, skipEnvoyHeaders: true } };

/** The facts travel as the call's own headers, so Mixer need not parse the message. */
export function serviceWith({ ticket, facts }: Remote, timeout?: string): Envoy<'envoy.config.core.v3.GrpcService'> {
  return {
    ...MIXER_SERVICE,
    timeout,
    initialMetadata: [
      { key: TICKET_HEADER, value: asFormatText(JSON.stringify(ticket)) },
      ...facts.map(({ name, format }) => ({ key: name, value: format })),
    ],
  };
}

export const mixerCluster = query('mixer cluster', (db): Cluster => {
  const addresses = mixerAddresses(db);
  const lbEndpoints = addresses.map(({ host, port }) => ({
    endpoint: { address: { socketAddress: { address: host, portValue: port } } },
  }));
  const options = 'envoy.extensions.upstreams.http.v3.HttpProtocolOptions';
  return {
    name: MIXER_CLUSTER,
    ...(addresses.every(({ host }) => isIP(host))
      ? { type: 'STATIC' }
      : { type: 'STRICT_DNS', dnsLookupFamily: 'V4_PREFERRED', dnsRefreshRate: '5s', ignoreHealthOnHostRemoval: true }),
    connectTimeout: '2s',
    loadAssignment: { clusterName: MIXER_CLUSTER, endpoints: lbEndpoints.length ? [{ lbEndpoints }] : undefined },
    circuitBreakers: { thresholds: [{ maxRequests: MOST_CALLS, maxPendingRequests: MOST_CALLS }] },
    outlierDetection: { consecutive5xx: 3, baseEjectionTime: '5s', maxEjectionPercent: 50 },
    typedExtensionProtocolOptions: { [options]: any(options, { explicitHttpConfig: { http2ProtocolOptions: {} } }) },
    transportSocket: {
      name: 'envoy.transport_sockets.tls',
      typedConfig: any('envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext', {
        commonTlsContext: {
          alpnProtocols: ['h2'],
          tlsCertificateSdsSecretConfigs: [WORKLOAD_CERTIFICATE],
          combinedValidationContext: {
            defaultValidationContext: {
              matchTypedSubjectAltNames: [{ sanType: 'URI', matcher: { exact: MIXER_IDENTITY } }],
            },
            validationContextSdsSecretConfig: MESH_ROOT,
          },
        },
      }),
    },
  };
});
