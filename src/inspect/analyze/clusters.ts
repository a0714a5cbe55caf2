import { byIdentity } from '../../base/cached.ts';
import type { Database } from '../../base/database.ts';
import type { Cluster } from '../../envoy/types.ts';
import { isVisibleTo, servicesWithHost } from '../../mesh/services.ts';
import { idOf } from '../../resources/kinds.ts';
import { serviceInScope } from '../../view/scope.ts';
import type { View } from './views.ts';

const namesIn = byIdentity((part: readonly Cluster[]) => new Set(part.map(({ name }) => name)));

export const hasCluster = ({ draft }: View, name: string): boolean =>
  draft.config.clusters.some((part) => namesIn(part).has(name));

export const clusterNamesOf = ({ draft }: View): string[] => draft.config.clusters.flat().map(({ name = '' }) => name);

/** Why a proxy does not see a host that some service has, and how to show it. */
export function whyHidden(db: Database, { proxy }: View, host: string): { why: string; help: string } | undefined {
  const [service] = servicesWithHost(db, host);
  if (!service || serviceInScope(db, proxy.scope, host)) return undefined;
  if (!isVisibleTo(db, service, proxy.namespace)) {
    const field = service.registry === 'entry' ? 'spec.exportTo' : 'the annotation networking.istio.io/exportTo';
    return {
      why: `${service.object} is not exported to ${proxy.namespace}`,
      help: `add ${proxy.namespace} to ${field} of ${service.object}`,
    };
  }
  if (!proxy.sidecar) return undefined;
  const sidecar = idOf(proxy.sidecar);
  return {
    why: `${sidecar} does not import ${host}`,
    help: `add "${service.namespace}/${host}" to the egress hosts of ${sidecar}`,
  };
}
