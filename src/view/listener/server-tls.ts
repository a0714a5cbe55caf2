import { unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import { intern, query } from '../../base/query.ts';
import { servicesWithHost } from '../../mesh/services.ts';
import { type MeshSettings, meshSettings } from '../../mesh/settings.ts';
import type { ResolvedProxy } from '../proxy.ts';
import type { ClusterRef } from '../route/cluster-ref.ts';
import { type SecretSockets, secretSocketsOf } from '../secret-sockets.ts';

/** What shapes the TLS that a proxy accepts, apart from each server's own settings. */
export interface ServerTlsSettings {
  /** Files that replace the certificate and the root that the mesh would issue. */
  readonly files: { readonly certificate?: string; readonly key?: string; readonly root?: string };
  readonly sockets: SecretSockets;
  readonly trustDomains: readonly string[];
  readonly meshTls?: MeshSettings['meshMTLS'];
  readonly edgeTls?: MeshSettings['tlsDefaults'];
  /** The clusters of the mesh's own SDS servers, by their `sds://` names. */
  readonly secretServers: Readonly<Record<string, ClusterRef>>;
}

const meshWide = query('server TLS defaults', (db) => {
  const mesh = meshSettings(db);
  const foreign = (mesh.caCertificates ?? []).flatMap(({ trustDomains = [] }) => trustDomains);
  const secretServers = (mesh.extensionProviders ?? []).flatMap(({ sds }) => {
    const host = sds?.service?.split('/').at(-1) ?? '';
    return sds && servicesWithHost(db, host).length
      ? [[`sds://${sds.name}`, from(sds, { host, port: sds.port ?? 0 })] as const]
      : [];
  });
  return {
    ...from(field(mesh, 'trustDomain', 'trustDomainAliases', 'caCertificates'), {
      trustDomains: unique([mesh.trustDomain, ...(mesh.trustDomainAliases ?? []), ...foreign]).filter(Boolean),
    }),
    meshTls: mesh.meshMTLS,
    edgeTls: mesh.tlsDefaults,
    secretServers: Object.fromEntries(secretServers.reverse()),
  };
});

export function serverTlsSettingsOf(db: Database, { metadata }: ResolvedProxy): ServerTlsSettings {
  return intern(db, {
    ...meshWide(db),
    files: from(field(metadata, 'TLS_SERVER_CERT_CHAIN', 'TLS_SERVER_KEY', 'TLS_SERVER_ROOT_CERT'), {
      certificate: metadata.TLS_SERVER_CERT_CHAIN,
      key: metadata.TLS_SERVER_KEY,
      root: metadata.TLS_SERVER_ROOT_CERT,
    }),
    sockets: secretSocketsOf(metadata),
  });
}
