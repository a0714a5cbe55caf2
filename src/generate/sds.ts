import { nonEmpty } from '../base/collections.ts';
import type { Envoy } from '../envoy/types.ts';
import type { SecretSockets } from '../view/secret-sockets.ts';

export type SdsSecretConfig = Envoy<'envoy.extensions.transport_sockets.tls.v3.SdsSecretConfig'>;

export const EXTERNAL_SDS_CLUSTER = 'sds-external';

function servedBy(clusterName: string, name: string, initialFetchTimeout?: string): SdsSecretConfig {
  return {
    name,
    sdsConfig: {
      apiConfigSource: {
        apiType: 'GRPC',
        transportApiVersion: 'V3',
        grpcServices: [{ envoyGrpc: { clusterName } }],
        setNodeOnFirstMessageOnly: true,
      },
      initialFetchTimeout,
      resourceApiVersion: 'V3',
    },
  };
}

// A proxy is of no use without these two, so it waits for them without limit.
export const WORKLOAD_CERTIFICATE = servedBy('sds-grpc', 'default', '0s');
export const MESH_ROOT = servedBy('sds-grpc', 'ROOTCA', '0s');

const fileServer = ({ files }: SecretSockets): string => (files ? 'sds-files-grpc' : 'sds-grpc');

export function fileCertificate(certificate: string, key: string, sockets: SecretSockets): SdsSecretConfig {
  return servedBy(fileServer(sockets), `file-cert:${certificate}~${key}`);
}

/** The path `system` stands for the operating system's roots. */
export function fileRoot(path: string, sockets: SecretSockets): SdsSecretConfig {
  return servedBy(fileServer(sockets), `file-root:${path}`);
}

/** The secret behind a `credentialName`. `providerCluster` is that of the extension provider that it names, if any. */
export function credentialSecret(name: string, sockets: SecretSockets, providerCluster?: string): SdsSecretConfig {
  if (name === 'builtin://') return WORKLOAD_CERTIFICATE;
  if (name === 'builtin://-cacert') return MESH_ROOT;
  const external = providerCluster ?? (sockets.credentials ? EXTERNAL_SDS_CLUSTER : undefined);
  if (external && name.startsWith('sds://')) return servedBy(external, name);
  const hasScheme = /^(kubernetes|kubernetes-gateway|configmap):\/\//.test(name);
  return { name: hasScheme ? name : `kubernetes://${name}`, sdsConfig: { ads: {}, resourceApiVersion: 'V3' } };
}

export function exactNames(
  names: readonly string[] | undefined,
): readonly Envoy<'envoy.type.matcher.v3.StringMatcher'>[] | undefined {
  return nonEmpty(names?.map((exact) => ({ exact })));
}
