import type { Database } from '../base/database.ts';
import { field, from } from '../base/origin.ts';
import { intern } from '../base/query.ts';
import { targetOf } from '../mesh/objects.ts';
import type { IpFamily } from './client.ts';
import type { ProxyRole } from './identity.ts';
import type { ResolvedProxy } from './proxy.ts';
import { type SecretSockets, secretSocketsOf } from './secret-sockets.ts';

/** The few things about a proxy that shape each of its clusters. Most proxies of a role have the same. */
export interface ClusterClient {
  readonly role: ProxyRole;
  readonly family: IpFamily;
  /** Its application may be called at an address of either family. */
  readonly servesBothFamilies: boolean;
  readonly preserveHeaderCase: boolean;
  readonly sockets: SecretSockets;
  /** Files that it presents in place of the mesh's certificate. */
  readonly certificates?: {
    readonly clientCertificate: string;
    readonly privateKey?: string;
    readonly caCertificates?: string;
  };
}

export function clusterClientOf(db: Database, { role, family, config, metadata }: ResolvedProxy): ClusterClient {
  const { TLS_CLIENT_CERT_CHAIN, TLS_CLIENT_KEY, TLS_CLIENT_ROOT_CERT } = metadata;
  return intern(db, {
    role,
    family,
    servesBothFamilies: family === 'dual' && targetOf(db).capturesBothFamilies,
    ...from(field(config.proxyHeaders, 'preserveHttp1HeaderCase'), {
      preserveHeaderCase: config.proxyHeaders?.preserveHttp1HeaderCase ?? false,
    }),
    sockets: secretSocketsOf(metadata),
    certificates: TLS_CLIENT_CERT_CHAIN
      ? from(field(metadata, 'TLS_CLIENT_CERT_CHAIN', 'TLS_CLIENT_KEY', 'TLS_CLIENT_ROOT_CERT'), {
          clientCertificate: TLS_CLIENT_CERT_CHAIN,
          privateKey: TLS_CLIENT_KEY,
          caCertificates: TLS_CLIENT_ROOT_CERT || undefined,
        })
      : undefined,
  });
}
