import { nonEmpty, unique } from '../../base/collections.ts';
import { field, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy, TransportSocket } from '../../envoy/types.ts';
import type { ServerTls } from '../../lower/ingress/lowered.ts';
import { isUsableCipherSuite } from '../../resources/cipher-suites.ts';
import type { IstioEnum } from '../../resources/istio.ts';
import type { ServerTlsSettings } from '../../view/listener/server-tls.ts';
import { clusterName } from '../route/forward.ts';
import { credentialSecret, exactNames, fileCertificate, fileRoot, MESH_ROOT, WORKLOAD_CERTIFICATE } from '../sds.ts';

type TlsContext = Envoy<'envoy.extensions.transport_sockets.tls.v3.CommonTlsContext'>;
type TlsParameters = Envoy<'envoy.extensions.transport_sockets.tls.v3.TlsParameters'>;
type Validation = Envoy<'envoy.extensions.transport_sockets.tls.v3.CertificateValidationContext'>;

const HTTP_ALPN = ['h2', 'http/1.1'];
const TCP_ALPN = ['istio-peer-exchange', ...HTTP_ALPN];

const MESH_CIPHER_SUITES = [
  'ECDHE-ECDSA-AES256-GCM-SHA384',
  'ECDHE-RSA-AES256-GCM-SHA384',
  'ECDHE-ECDSA-AES128-GCM-SHA256',
  'ECDHE-RSA-AES128-GCM-SHA256',
  'AES256-GCM-SHA384',
  'AES128-GCM-SHA256',
];

const VERSIONS: Record<
  IstioEnum<'istio.networking.v1alpha3.ServerTLSSettings.TLSProtocol'>,
  TlsParameters['tlsMinimumProtocolVersion']
> = {
  TLS_AUTO: undefined,
  TLSV1_0: 'TLSv1_0',
  TLSV1_1: 'TLSv1_1',
  TLSV1_2: 'TLSv1_2',
  TLSV1_3: 'TLSv1_3',
};

const socketOf = (commonTlsContext: TlsContext, requireClientCertificate: boolean): TransportSocket => ({
  name: 'envoy.transport_sockets.tls',
  typedConfig: any('envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext', {
    commonTlsContext,
    requireClientCertificate,
  }),
});

/** Certificates from files where they are named, and otherwise the workload's own. */
function fromFiles(
  pairs: readonly ServerTlsSettings['files'][],
  root: string | undefined,
  validation: Validation | undefined,
  { sockets }: ServerTlsSettings,
): TlsContext {
  return {
    tlsCertificateSdsSecretConfigs: pairs.map(({ certificate, key }) =>
      certificate && key ? fileCertificate(certificate, key, sockets) : WORKLOAD_CERTIFICATE,
    ),
    combinedValidationContext: validation && {
      defaultValidationContext: validation,
      validationContextSdsSecretConfig: root ? fileRoot(root, sockets) : MESH_ROOT,
    },
  };
}

const fromWorkload = (validation: Validation, settings: ServerTlsSettings): TlsContext =>
  from(settings.files, fromFiles([settings.files], settings.files.root, validation, settings));

/** The mutual TLS that a sidecar accepts from the mesh. */
export const meshServerSocket = query('mesh server TLS', (_db, settings: ServerTlsSettings, forTcp: boolean) => {
  const { meshTls, trustDomains } = settings;
  const validation = from(field(settings, 'trustDomains'), {
    matchSubjectAltNames: nonEmpty(trustDomains.map((domain) => ({ prefix: `spiffe://${domain}/` }))),
  });
  const tlsParams: TlsParameters = from(meshTls, {
    tlsMinimumProtocolVersion: meshTls?.minProtocolVersion === 'TLSV1_3' ? 'TLSv1_3' : 'TLSv1_2',
    tlsMaximumProtocolVersion: 'TLSv1_3',
    cipherSuites: meshTls?.cipherSuites ?? MESH_CIPHER_SUITES,
  });
  return socketOf(
    { tlsParams, ...fromWorkload(validation, settings), alpnProtocols: forTcp ? TCP_ALPN : HTTP_ALPN },
    true,
  );
});

function fromCredentials(
  tls: ServerTls,
  names: readonly string[],
  checksClient: boolean,
  settings: ServerTlsSettings,
): TlsContext {
  const secret = (name: string): ReturnType<typeof credentialSecret> => {
    const server = Object.hasOwn(settings.secretServers, name) ? settings.secretServers[name] : undefined;
    return credentialSecret(name, settings.sockets, server && clusterName(server));
  };
  const matchSubjectAltNames = exactNames(tls.subjectAltNames);
  const { verifyCertificateSpki, verifyCertificateHash, maxVerifyDepth } = tls;
  return {
    tlsCertificateSdsSecretConfigs: names.map(secret),
    ...(checksClient
      ? {
          combinedValidationContext: {
            defaultValidationContext: {
              verifyCertificateSpki,
              verifyCertificateHash,
              matchSubjectAltNames,
              maxVerifyDepth,
            },
            validationContextSdsSecretConfig: secret(tls.caCertCredentialName ?? `${names[0]}-cacert`),
          },
        }
      : { validationContext: matchSubjectAltNames && { matchSubjectAltNames } }),
  };
}

function edgeParameters(tls: ServerTls, defaults: ServerTlsSettings['edgeTls']): TlsParameters | undefined {
  const minimum = tls.minProtocolVersion ?? defaults?.minProtocolVersion;
  const parameters: TlsParameters = {
    tlsMinimumProtocolVersion: minimum && VERSIONS[minimum],
    tlsMaximumProtocolVersion: tls.maxProtocolVersion && VERSIONS[tls.maxProtocolVersion],
    cipherSuites: nonEmpty(unique(tls.cipherSuites ?? []).filter(isUsableCipherSuite)) ?? defaults?.cipherSuites,
    ecdhCurves: defaults?.ecdhCurves,
  };
  if (!Object.values(parameters).some(Boolean)) return undefined;
  return from([field(tls, 'minProtocolVersion', 'maxProtocolVersion', 'cipherSuites'), defaults], parameters);
}

/** The TLS that ends at a Gateway's server. */
export function gatewayServerSocket(tls: ServerTls, settings: ServerTlsSettings, forTcp: boolean): TransportSocket {
  const { mode, caCrl } = tls;
  const validation = {
    matchSubjectAltNames: exactNames(tls.subjectAltNames),
    crl: caCrl ? { filename: caCrl } : undefined,
  };
  if (mode === 'ISTIO_MUTUAL') {
    return from(
      tls,
      socketOf({ ...fromWorkload(validation, settings), alpnProtocols: forTcp ? TCP_ALPN : HTTP_ALPN }, true),
    );
  }
  const checksClient = mode !== 'SIMPLE';
  const credentials = tls.credentialNames ?? (tls.credentialName ? [tls.credentialName] : undefined);
  const pairs = (tls.tlsCertificates ?? [tls]).map((each) => ({
    certificate: each.serverCertificate,
    key: each.privateKey,
  }));
  const certificates = credentials
    ? fromCredentials(tls, credentials, checksClient, settings)
    : fromFiles(pairs, tls.caCertificates, checksClient ? validation : undefined, settings);
  const context = { tlsParams: edgeParameters(tls, settings.edgeTls), ...certificates, alpnProtocols: HTTP_ALPN };
  return from(tls, socketOf(context, mode === 'MUTUAL'));
}
