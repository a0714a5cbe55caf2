import { condition, field, from } from '../base/origin.ts';
import { any, unpack } from '../envoy/any.ts';
import type { Cluster, HttpFilter, TransportSocket } from '../envoy/types.ts';
import { mapItems, onceEach, withFields } from './rewrite.ts';

const PEER_EXCHANGE = 'istio-peer-exchange';
const HTTP_OPTIONS = 'envoy.extensions.upstreams.http.v3.HttpProtocolOptions';

/**
 * Stands in for `istio.alpn`. Mutual TLS must announce HTTP, or a port whose protocol is detected takes the TCP chain and
 * skips every HTTP filter. The cluster cannot announce it by itself, because it also carries TCP.
 */
export const ANNOUNCE_HTTP: HttpFilter = {
  name: 'glassmesh.alpn',
  typedConfig: any('envoy.extensions.filters.http.set_filter_state.v3.Config', {
    onRequestHeaders: [
      {
        objectKey: 'envoy.network.application_protocols',
        skipIfEmpty: true,
        formatString: {
          omitEmptyValues: true,
          textFormatSource: { inlineString: '%CLUSTER_METADATA(glassmesh:alpn)%' },
        },
      },
    ],
  }),
};

/** The fields of a TLS context, of either direction, and of a socket that wraps another. */
interface SocketConfig {
  readonly '@type'?: string;
  readonly commonTlsContext?: { readonly alpnProtocols?: readonly string[] };
  readonly transportSocket?: TransportSocket;
}

function offersIstio(socket: TransportSocket | undefined): boolean {
  const config: SocketConfig | undefined = socket?.typedConfig;
  if (!config) return false;
  return config.commonTlsContext?.alpnProtocols?.includes('istio') ?? offersIstio(config.transportSocket);
}

/** If both sides agreed on the peer exchange, Istio's proxy would send a preamble that only it understands. */
export const withoutPeerExchange: (socket: TransportSocket) => TransportSocket = onceEach((socket) => {
  const config: SocketConfig | undefined = socket.typedConfig;
  if (!config) return socket;
  const { commonTlsContext: tls, transportSocket: inner } = config;
  const alpnProtocols = mapItems(tls?.alpnProtocols, (name) => (name === PEER_EXCHANGE ? undefined : name));
  const typedConfig = withFields(config, {
    commonTlsContext: tls && withFields(tls, { alpnProtocols }),
    transportSocket: inner && withoutPeerExchange(inner),
  });
  return withFields(socket, { typedConfig: typedConfig as TransportSocket['typedConfig'] });
});

function httpProtocols(cluster: Cluster): string {
  const options = unpack(cluster.typedExtensionProtocolOptions?.[HTTP_OPTIONS], HTTP_OPTIONS);
  if (options ? options.useDownstreamProtocolConfig : cluster.protocolSelection === 'USE_DOWNSTREAM_PROTOCOL') {
    return 'istio-http/1.1,istio-h2,istio';
  }
  const http2 = options
    ? (options.autoConfig ?? options.explicitHttpConfig?.http2ProtocolOptions)
    : cluster.http2ProtocolOptions;
  return http2 ? 'istio-h2,istio,h2' : 'istio-http/1.1,istio,http/1.1';
}

/** Gives a cluster with mutual TLS the protocols for `ANNOUNCE_HTTP` to offer. Other TLS keeps its own. */
export function withHttpProtocols(cluster: Cluster): Cluster {
  const filterMetadata = cluster.metadata?.filterMetadata;
  const mutual =
    offersIstio(cluster.transportSocket) ||
    cluster.transportSocketMatches?.some(({ transportSocket }) => offersIstio(transportSocket));
  if (!mutual || filterMetadata?.istio?.alpn_override === 'false') return cluster;
  const glassmesh = { ...filterMetadata?.glassmesh, alpn: httpProtocols(cluster) };
  const options = cluster.typedExtensionProtocolOptions;
  const sources = [field(cluster, 'transportSocket', 'transportSocketMatches'), options?.[HTTP_OPTIONS]];
  const added = from(condition([sources, field(cluster, 'typedExtensionProtocolOptions')]), { glassmesh });
  return { ...cluster, metadata: { ...cluster.metadata, filterMetadata: { ...filterMetadata, ...added } } };
}
