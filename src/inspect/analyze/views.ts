import { groupBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { intern } from '../../base/query.ts';
import { AS_STORED, type Draft, draftOf } from '../../compile/draft.ts';
import { refusalsFor } from '../../compile/refusals.ts';
import { pickLabels } from '../../mesh/labels.ts';
import { mtlsModes } from '../../mesh/peer-authentication.ts';
import { gatewayLayout } from '../../view/gateway.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { httpSettingsOf } from '../../view/listener/settings.ts';
import { patchesOf } from '../../view/patch.ts';
import { filtersFor } from '../../view/patch-selection.ts';
import { type ResolvedProxy, resolveProxy } from '../../view/proxy.ts';

/** Proxies whose configs differ only in their own names and addresses. The first stands for all. */
export interface View {
  readonly proxies: readonly ResolvedProxy[];
  readonly identity: ProxyIdentity;
  readonly proxy: ResolvedProxy;
  /** From the objects as they are written: nothing is withheld. */
  readonly draft: Draft;
}

/** The node metadata that only names a pod. */
const OWN_METADATA = new Set([
  'NAME',
  'POD_NAME',
  'INSTANCE_IPS',
  'SERVICE_ACCOUNT',
  'WORKLOAD_NAME',
  'OWNER',
  'NODE_NAME',
]);

function keyOf(db: Database, proxy: ResolvedProxy): unknown {
  const { role, client, config, sidecar, metadata, extensions, targets } = proxy;
  const filters = filtersFor(db, proxy);
  const matches = filters.flatMap((filter) => patchesOf(db, filter)).map(({ match }) => match);
  const namesServices = matches.some(({ cluster, context }) => cluster?.service && context !== 'SIDECAR_OUTBOUND');
  const asked = matches.flatMap((match) => Object.keys(match.proxy?.metadata ?? {}));
  return intern(db, [
    [role, client, config, sidecar, extensions, filters, refusalsFor(db, proxy)],
    pickLabels(metadata, [...Object.keys(metadata).filter((key) => !OWN_METADATA.has(key)), ...asked]),
    targets.map(({ service, port, targetPort }) => [port, targetPort, namesServices && service.host]),
    { ...httpSettingsOf(db, proxy, role === 'gateway' ? 'GATEWAY' : 'SIDECAR_INBOUND'), tracing: undefined },
    role === 'gateway' ? gatewayLayout(db, proxy) : mtlsModes(db, proxy.namespace, proxy.labels),
  ]);
}

export function viewsOf(db: Database, identities: readonly ProxyIdentity[]): View[] {
  const resolved = identities.map((identity) => ({ identity, proxy: resolveProxy(db, identity) }));
  return [...groupBy(resolved, ({ proxy }) => keyOf(db, proxy)).values()].map((members) => ({
    ...members[0],
    proxies: members.map(({ proxy }) => proxy),
    draft: draftOf(db, members[0].identity, AS_STORED),
  }));
}
