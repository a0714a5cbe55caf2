import { byIdentity } from '../../base/cached.ts';
import { groupBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { intern } from '../../base/query.ts';
import { AS_STORED, type Draft, draftOf } from '../../compile/draft.ts';
import { refusalsFor } from '../../compile/refusals.ts';
import { mtlsModes } from '../../mesh/peer-authentication.ts';
import { idOf, type Resource } from '../../resources/kinds.ts';
import { gatewayLayout } from '../../view/gateway.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { type EnvoyFilter, patchesOf } from '../../view/patch.ts';
import { filtersFor } from '../../view/patch-selection.ts';
import { type ResolvedProxy, resolveProxy } from '../../view/proxy.ts';
import { authorizationPoliciesFor, requestAuthenticationsFor } from '../../view/security/selection.ts';
import { telemetriesFor } from '../../view/telemetry/selection.ts';

/** Proxies whose configs differ only in names: their own, their services' and their policies'. The first stands for all. */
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

/** The objects that shape one workload's filters. */
const policiesOf = (db: Database, proxy: ResolvedProxy): readonly Resource[] => [
  ...authorizationPoliciesFor(db, proxy),
  ...requestAuthenticationsFor(db, proxy),
  ...telemetriesFor(db, proxy),
];

/** Gives equal values one number, so that a key is a short text and what proxies share is hashed once. */
function numbering(db: Database): (value: object | undefined) => number {
  let count = 0;
  const ofInterned = byIdentity(() => ++count);
  const ofValue = byIdentity((value: object) => ofInterned(intern(db, value)));
  return (value) => (value ? ofValue(value) : 0);
}

function keysIn(db: Database): (proxy: ResolvedProxy) => string {
  const numberOf = numbering(db);
  // Teams stamp out one policy for many workloads.
  const shapeOf = byIdentity(({ kind, metadata, ...body }: Resource) =>
    numberOf([kind, metadata.namespace, metadata.annotations, 'spec' in body && { ...body.spec, selector: undefined }]),
  );
  const askedBy = byIdentity((filter: EnvoyFilter) => {
    const matches = patchesOf(db, filter).map(({ match }) => match);
    return {
      metadata: matches.flatMap(({ proxy }) => Object.keys(proxy?.metadata ?? {})),
      inboundHosts: matches.some(({ cluster, context }) => cluster?.service && context !== 'SIDECAR_OUTBOUND'),
    };
  });
  return (proxy) => {
    const { role, client, config, sidecar, metadata, extensions, targets } = proxy;
    const filters = filtersFor(db, proxy);
    const asked = filters.map(askedBy);
    const namesHosts = asked.some(({ inboundHosts }) => inboundHosts);
    const matters = (key: string): boolean =>
      !OWN_METADATA.has(key) || asked.some((each) => each.metadata.includes(key));
    const ports = role === 'gateway' ? gatewayLayout(db, proxy) : mtlsModes(db, proxy.namespace, proxy.labels);
    return JSON.stringify([
      role,
      typeof extensions === 'string' ? extensions : numberOf(extensions),
      [client, config, sidecar, ports].map(numberOf),
      [...filters, ...refusalsFor(db, proxy)].map(numberOf),
      policiesOf(db, proxy).map(shapeOf),
      Object.keys(metadata).flatMap((key) => (matters(key) ? [key, metadata[key]] : [])),
      targets.map(({ service, port, targetPort }) => [port, targetPort, namesHosts && service.host]),
    ]);
  };
}

export function viewsOf(db: Database, identities: readonly ProxyIdentity[]): View[] {
  const split = (
    some: readonly ProxyIdentity[],
    keyOf: (proxy: ResolvedProxy) => string,
  ): (View & { readonly members: readonly ProxyIdentity[] })[] =>
    [...groupBy(some, (identity) => keyOf(resolve(identity))).values()].map((members) => ({
      members,
      identity: members[0],
      proxy: resolve(members[0]),
      proxies: members.map(resolve),
      draft: draftOf(db, members[0], AS_STORED),
    }));
  const resolve = byIdentity((identity: ProxyIdentity) => resolveProxy(db, identity));
  // A fault may be in a policy, and each copy of that needs its own finding.
  return split(identities, keysIn(db)).flatMap((view) =>
    view.draft.faults.length ? split(view.members, (proxy) => policiesOf(db, proxy).map(idOf).join()) : [view],
  );
}
