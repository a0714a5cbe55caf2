import type { Http2Server } from 'node:http2';
import type { Secret } from '../envoy/types.ts';
import { fileSecret } from '../identity/file-secret.ts';
import { certificateSecret, MESH_ROOT, OWN_CERTIFICATE, rootsSecret } from '../identity/workload-secrets.ts';
import type { Feed, Outlet } from '../xds/connection.ts';
import { XdsServer } from '../xds/server.ts';
import { plaintextTransport } from '../xds/transport.ts';
import type { CertificateKeeper, Held } from './certificate-keeper.ts';

function secretNamed(name: string, { pair, trust }: Held): Secret | undefined {
  if (name === OWN_CERTIFICATE) return certificateSecret(pair);
  return name === MESH_ROOT ? rootsSecret(trust.roots) : fileSecret(name);
}

function feed(keeper: CertificateKeeper, outlet: Outlet, log: (line: string) => void): Feed {
  let wanted: readonly string[] = [];
  const deliver = (): void => {
    const { held } = keeper;
    if (held) outlet.setSecrets(wanted.flatMap((name) => secretNamed(name, held) ?? []));
  };
  keeper.on('change', deliver);
  return {
    wantSecrets: (names) => {
      wanted = [...names];
      deliver();
    },
    rejected: (_kind, reason) => log(`Envoy rejected the secret ${wanted.join(', ')}: ${reason}`),
    accepted: () => {},
    synced: () => {},
    close: () => keeper.off('change', deliver),
  };
}

/** SDS for the agent's own Envoy. It authenticates nobody, so its socket must be in a private folder. */
export function secretServer(keeper: CertificateKeeper, log: (line: string) => void): Http2Server {
  return plaintextTransport(
    new XdsServer({
      open: (_peer, outlet) => feed(keeper, outlet, log),
      failed: (error) => log(`a stream of secrets failed: ${(error as Error).message}`),
    }),
  );
}
