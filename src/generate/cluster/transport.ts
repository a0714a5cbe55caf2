import type { Database } from '../../base/database.ts';
import { condition, field, from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import type { Cluster, Envoy, TransportSocket } from '../../envoy/types.ts';
import type { TrafficPolicy } from '../../mesh/destination-rules.ts';
import { serverIdentities } from '../../mesh/endpoints.ts';
import type { Service } from '../../mesh/service.ts';
import { meshSettings } from '../../mesh/settings.ts';
import type { SecretSockets } from '../../view/secret-sockets.ts';
import { PEER_EXCHANGE_ALPN } from '../metadata-exchange.ts';
import { credentialSecret, exactNames, fileCertificate, fileRoot, MESH_ROOT, WORKLOAD_CERTIFICATE } from '../sds.ts';
import type { ClientTls } from './client-tls.ts';
import type { HttpOptions } from './http-options.ts';

type CommonTlsContext = Envoy<'envoy.extensions.transport_sockets.tls.v3.CommonTlsContext'>;

export interface TlsUse {
  readonly tls: ClientTls;
  readonly service: Service;
  readonly sockets: SecretSockets;
  readonly http2: boolean;
}

const VERSIONS = { tlsMinimumProtocolVersion: 'TLSv1_2', tlsMaximumProtocolVersion: 'TLSv1_3' } as const;
const OWN_CERTIFICATE = [WORKLOAD_CERTIFICATE];
const MESH_ALPN = [PEER_EXCHANGE_ALPN, 'istio'];
const MESH_ALPN_HTTP2 = [...MESH_ALPN, 'h2'];

const PLAIN_TEXT: TransportSocket = {
  name: 'envoy.transport_sockets.raw_buffer',
  typedConfig: any('envoy.extensions.transport_sockets.raw_buffer.v3.RawBuffer', {}),
};

function meshContext(use: TlsUse): CommonTlsContext {
  const { tls, http2 } = use;
  return {
    tlsParams: VERSIONS,
    tlsCertificateSdsSecretConfigs: OWN_CERTIFICATE,
    combinedValidationContext: {
      defaultValidationContext: from(field(tls, 'subjectAltNames'), {
        matchSubjectAltNames: exactNames(tls.subjectAltNames),
      }),
      validationContextSdsSecretConfig: MESH_ROOT,
    },
    ...from(field(use, 'http2'), { alpnProtocols: http2 ? MESH_ALPN_HTTP2 : MESH_ALPN }),
  };
}

function clientCertificate({ tls, sockets }: TlsUse): CommonTlsContext {
  const { mode, credentialName, clientCertificate: certificate = '', privateKey = '' } = tls;
  if (mode !== 'MUTUAL') return {};
  return from(field(tls, 'credentialName', 'clientCertificate', 'privateKey'), {
    tlsCertificateSdsSecretConfigs: [
      credentialName ? credentialSecret(credentialName, sockets) : fileCertificate(certificate, privateKey, sockets),
    ],
  });
}

function serverValidation(db: Database, { tls, service, sockets }: TlsUse): CommonTlsContext {
  const { credentialName, caCertificates = 'system', caCrl, subjectAltNames } = tls;
  if (tls.insecureSkipVerify) {
    return from(field(tls, 'insecureSkipVerify'), { validationContext: credentialName ? undefined : {} });
  }
  const stated = service.registry === 'entry' && !subjectAltNames;
  const servers = stated ? serverIdentities(db, service.host, service.namespace) : undefined;
  return {
    combinedValidationContext: {
      defaultValidationContext: {
        ...from(servers ?? field(tls, 'subjectAltNames'), {
          matchSubjectAltNames: exactNames(subjectAltNames ?? servers?.identities),
        }),
        ...from(field(tls, 'caCrl'), { crl: caCrl && !credentialName ? { filename: caCrl } : undefined }),
      },
      ...from(field(tls, 'credentialName', 'caCertificates'), {
        validationContextSdsSecretConfig: credentialName
          ? credentialSecret(`${credentialName}-cacert`, sockets)
          : fileRoot(caCertificates, sockets),
      }),
    },
  };
}

function originationContext(db: Database, use: TlsUse): CommonTlsContext {
  const { tlsDefaults } = meshSettings(db);
  return {
    tlsParams: {
      ...VERSIONS,
      ...from(field(tlsDefaults, 'cipherSuites'), { cipherSuites: tlsDefaults?.cipherSuites }),
      ...from(field(tlsDefaults, 'ecdhCurves'), { ecdhCurves: tlsDefaults?.ecdhCurves }),
    },
    ...clientCertificate(use),
    ...serverValidation(db, use),
    ...from(field(use, 'http2'), { alpnProtocols: use.http2 ? ['h2'] : undefined }),
  };
}

function tlsSocket(db: Database, use: TlsUse): TransportSocket {
  const { tls } = use;
  return {
    name: 'envoy.transport_sockets.tls',
    typedConfig: any('envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext', {
      commonTlsContext: tls.mode === 'ISTIO_MUTUAL' ? meshContext(use) : originationContext(db, use),
      ...from(field(tls, 'sni'), { sni: tls.sni }),
    }),
  };
}

/** Without `sni`, each request's host names the server, and unless the rule says otherwise is checked against it. */
export function automaticNames(tls: ClientTls | undefined): HttpOptions | undefined {
  if (!tls || tls.mode === 'ISTIO_MUTUAL' || tls.sni) return undefined;
  const autoSanValidation = (!tls.subjectAltNames && !tls.insecureSkipVerify) || undefined;
  return from(tls, { upstreamHttpProtocolOptions: { autoSni: true, autoSanValidation } });
}

function withProxyProtocol(transportSocket: TransportSocket, { proxyProtocol }: TrafficPolicy): TransportSocket {
  if (!proxyProtocol) return transportSocket;
  return {
    ...from(proxyProtocol, { name: 'envoy.transport_sockets.upstream_proxy_protocol' }),
    typedConfig: any('envoy.extensions.transport_sockets.proxy_protocol.v3.ProxyProtocolUpstreamTransport', {
      ...from(proxyProtocol, { config: { version: proxyProtocol.version } }),
      transportSocket,
    }),
  };
}

/** `perEndpoint` says whether the cluster has endpoints, whose metadata can pick a socket. */
export function transportFields(
  db: Database,
  use: TlsUse | undefined,
  policy: TrafficPolicy,
  perEndpoint: boolean,
): Cluster {
  if (!use && !policy.proxyProtocol) return {};
  const transportSocket = withProxyProtocol(use ? tlsSocket(db, use) : { ...PLAIN_TEXT, name: 'raw_buffer' }, policy);
  const sources = [field(use?.tls, 'mode'), condition(field(policy, 'tls', 'proxyProtocol'))];
  if (!use?.tls.automatic || !perEndpoint) return from(sources, { transportSocket });
  return from(sources, {
    transportSocketMatches: [
      { name: 'tlsMode-istio', match: { tlsMode: 'istio' }, transportSocket },
      { name: 'tlsMode-disabled', match: {}, transportSocket: withProxyProtocol(PLAIN_TEXT, policy) },
    ],
  });
}
