import { present } from '../../base/collections.ts';
import { field, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import { any } from '../../envoy/any.ts';
import type { HttpFilter, JsonObject } from '../../envoy/types.ts';
import { INGRESS_FILTERS } from '../../lower/ingress/filters.ts';
import type { HttpSettings, NetworkSettings } from '../../view/listener/settings.ts';
import { httpSecurityFilters } from '../security/filters.ts';
import { statsFilters } from '../telemetry/stats.ts';

const GRPC_WEB: HttpFilter = {
  name: 'envoy.filters.http.grpc_web',
  typedConfig: any('envoy.extensions.filters.http.grpc_web.v3.GrpcWeb', {}),
};

const GRPC_STATS: HttpFilter = {
  name: 'envoy.filters.http.grpc_stats',
  typedConfig: any('envoy.extensions.filters.http.grpc_stats.v3.FilterConfig', {
    emitFilterState: true,
    statsForAllMethods: false,
  }),
};

/** Tells the receiving sidecar, in the TLS handshake, which HTTP version follows. */
const ALPN: HttpFilter = {
  name: 'istio.alpn',
  typedConfig: any('istio.envoy.config.filter.http.alpn.v2alpha1.FilterConfig', {
    alpnOverride: [
      { alpnOverride: ['istio-http/1.0', 'istio', 'http/1.0'] },
      { upstreamProtocol: 'HTTP11', alpnOverride: ['istio-http/1.1', 'istio', 'http/1.1'] },
      { upstreamProtocol: 'HTTP2', alpnOverride: ['istio-h2', 'istio', 'h2'] },
    ],
  }),
};

const FAULT: HttpFilter = {
  name: 'envoy.filters.http.fault',
  typedConfig: any('envoy.extensions.filters.http.fault.v3.HTTPFault', {}),
};

const CORS: HttpFilter = {
  name: 'envoy.filters.http.cors',
  typedConfig: any('envoy.extensions.filters.http.cors.v3.Cors', {}),
};

function metadataExchange(peer: 'upstream' | 'downstream', propagation: JsonObject): HttpFilter {
  return {
    name: 'istio.metadata_exchange',
    typedConfig: any('udpa.type.v1.TypedStruct', {
      typeUrl: 'type.googleapis.com/io.istio.http.peer_metadata.Config',
      value: {
        [`${peer}_discovery`]: [{ istio_headers: {} }, { workload_discovery: {} }],
        [`${peer}_propagation`]: [{ istio_headers: propagation }],
      },
    }),
  };
}

export const httpFilters = query(
  'http filters',
  (
    db,
    network: NetworkSettings,
    headers: HttpSettings['headers'],
    tokenRules: HttpSettings['tokenRules'],
    use: 'plain' | 'grpc-web' | 'proxy',
  ): readonly HttpFilter[] => {
    const isInbound = network.context === 'SIDECAR_INBOUND';
    const staysInMesh = use !== 'proxy' && headers.metadataExchangeHeaders?.mode === 'IN_MESH';
    const suppressEnvoyHeaders = headers.envoyDebugHeaders?.disabled || undefined;
    return present([
      isInbound
        ? metadataExchange('downstream', {})
        : from(
            field(headers, 'metadataExchangeHeaders'),
            metadataExchange('upstream', staysInMesh ? { skip_external_clusters: true } : {}),
          ),
      ...httpSecurityFilters(db, network.authorization, tokenRules, network.context === 'GATEWAY'),
      use === 'grpc-web' && GRPC_WEB,
      GRPC_STATS,
      !isInbound && ALPN,
      FAULT,
      CORS,
      ...(network.servesAnnotations ? INGRESS_FILTERS : []),
      ...statsFilters(network),
      {
        name: 'envoy.filters.http.router',
        typedConfig: any(
          'envoy.extensions.filters.http.router.v3.Router',
          from(field(headers, 'envoyDebugHeaders'), { suppressEnvoyHeaders }),
        ),
      },
    ]);
  },
);
