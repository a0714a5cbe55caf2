import type { Database } from '../../base/database.ts';
import { condition, field, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import type { TrafficPolicy } from '../../mesh/destination-rules.ts';
import { endpointsOf, serverIdentities } from '../../mesh/endpoints.ts';
import { mtlsModes } from '../../mesh/peer-authentication.ts';
import type { Service } from '../../mesh/service.ts';
import { meshSettings } from '../../mesh/settings.ts';
import type { ClusterClient } from '../../view/cluster-client.ts';
import { subsetOf } from '../../view/traffic-policy.ts';
import { outboundClusterName, sniClusterName } from '../cluster-name.ts';
import { nameSources } from '../endpoint/assignment.ts';
import type { Destination } from '../endpoint/members.ts';

/** A rule's TLS settings, or those that the mesh chose in their place. */
export type ClientTls = NonNullable<TrafficPolicy['tls']> & {
  /** Nobody asked for it, so it is used only with the endpoints that take it. */
  readonly automatic?: boolean;
};

const allHaveProxies = query('allHaveProxies', (db, service: Service, port: number): boolean => {
  const endpoints = endpointsOf(db, service, port);
  return endpoints.length > 0 && endpoints.every(({ workload }) => workload.tlsMode !== 'disabled');
});

function automaticTls(db: Database, { service, rule, subset, port }: Destination): ClientTls | undefined {
  const settings = meshSettings(db);
  if (service.meshExternal || !settings.enableAutoMtls) return undefined;
  // Without endpoint discovery Envoy cannot choose for each endpoint, so one without a proxy means plain text for all.
  const balancer = (subset ? subsetOf(rule, subset) : rule)?.trafficPolicy?.loadBalancer;
  const dialsDirectly = service.resolution === 'passthrough' || balancer?.simple === 'PASSTHROUGH';
  if (dialsDirectly && !allHaveProxies(db, service, port)) return undefined;
  const modes = mtlsModes(db, service.namespace);
  if (modes.mode === 'DISABLE') return undefined;
  const sources = [field(modes, 'mode'), field(settings, 'enableAutoMtls'), condition(field(service, 'meshExternal'))];
  return from(sources, { mode: 'ISTIO_MUTUAL', automatic: true });
}

/** Secrets go only to the sidecars that a rule selects by name. Others would wait for one that never comes. */
function mayReadCredential({ credentialName }: ClientTls, { rule }: Destination, { role }: ClusterClient): boolean {
  return (
    !credentialName || credentialName.startsWith('configmap://') || role === 'gateway' || rule?.selector !== undefined
  );
}

/** None means plain text. */
export function clientTlsFor(
  db: Database,
  destination: Destination,
  policy: TrafficPolicy,
  client: ClusterClient,
): ClientTls | undefined {
  const { service, port, subset } = destination;
  const tls: ClientTls | undefined = policy.tls ?? automaticTls(db, destination);
  if (!tls?.mode) return undefined;
  const ownFiles = tls.mode !== 'SIMPLE' && client.certificates;
  if (ownFiles && !service.meshExternal) {
    const named = tls.automatic ? meshNames(db, destination) : { sni: tls.sni, subjectAltNames: tls.subjectAltNames };
    return { ...ownFiles, ...named, mode: 'MUTUAL' };
  }
  if (tls.mode !== 'ISTIO_MUTUAL') return mayReadCredential(tls, destination, client) ? tls : undefined;
  // With files of its own, a client of an external service gets the rule as it is, and names it after the cluster.
  if (ownFiles) return { sni: outboundClusterName(service.host, port, subset), ...tls };
  return { ...meshNames(db, destination), ...tls };
}

function meshNames(db: Database, destination: Destination): ClientTls {
  const { service, port, subset } = destination;
  const servers = serverIdentities(db, service.host, service.namespace);
  return {
    ...from(nameSources(destination), { sni: sniClusterName(service.host, port, subset) }),
    ...from(servers, { subjectAltNames: servers.identities }),
  };
}
