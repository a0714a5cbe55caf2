import { any, typeUrl } from '../envoy/any.ts';

export const PEER_EXCHANGE_ALPN = 'istio-peer-exchange';

/** Tells the peer of a TCP connection who is calling. It is the same on a listener and on a cluster. */
export const TCP_METADATA_EXCHANGE = {
  name: 'istio.metadata_exchange',
  typedConfig: any('udpa.type.v1.TypedStruct', {
    typeUrl: typeUrl('envoy.tcp.metadataexchange.config.MetadataExchange'),
    value: { enable_discovery: true, protocol: PEER_EXCHANGE_ALPN },
  }),
} as const;
