import { compareText, present, unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import { type Labels, selects } from '../mesh/labels.ts';
import { creationTime, objects, targetOf } from '../mesh/objects.ts';
import type { ServiceTarget } from '../mesh/service.ts';
import { rootNamespace } from '../mesh/settings.ts';
import type { Istio } from '../resources/istio.ts';
import { idOf } from '../resources/kinds.ts';
import type { EnvoyFilter } from './patch.ts';

const GATEWAY_NAME_LABEL = 'gateway.networking.k8s.io/gateway-name';

type TargetRef = Istio<'istio.type.v1beta1.PolicyTargetReference'>;

/** What an object may choose a proxy by. */
export interface Selectable {
  readonly namespace: string;
  readonly labels: Labels;
  readonly targets: readonly ServiceTarget[];
}

/** How an EnvoyFilter or a policy chooses its proxies. */
export interface Attachment {
  readonly namespace: string;
  readonly selector?: Labels;
  readonly targetRefs?: readonly TargetRef[];
}

/** An earlier version of an EnvoyFilter, or none, to take the place of the one in the database. */
export interface Substitute {
  readonly id: ObjectId;
  readonly filter?: EnvoyFilter;
}

export function attachmentOf({ metadata, spec }: EnvoyFilter): Attachment {
  return { namespace: metadata.namespace, selector: spec.workloadSelector?.labels, targetRefs: spec.targetRefs };
}

export function attaches(db: Database, { namespace, selector, targetRefs }: Attachment, proxy: Selectable): boolean {
  if (targetRefs?.length) return namespace === proxy.namespace && targetRefs.some((ref) => refersTo(db, ref, proxy));
  return (namespace === proxy.namespace || namespace === rootNamespace(db)) && selects(selector, proxy.labels);
}

function refersTo(db: Database, { group = '', kind, name }: TargetRef, proxy: Selectable): boolean {
  if (kind === 'Gateway' && group === 'gateway.networking.k8s.io') {
    return name !== undefined && proxy.labels[GATEWAY_NAME_LABEL] === name;
  }
  return (
    kind === 'Service' &&
    (group === '' || group === 'core') &&
    targetOf(db).serviceTargetRefs &&
    proxy.targets.some(
      ({ service }) =>
        service.registry === 'kubernetes' && service.name === name && service.namespace === proxy.namespace,
    )
  );
}

/** By priority, then the root namespace's first, then by age and name. */
export function inPatchOrder(db: Database): (a: EnvoyFilter, b: EnvoyFilter) => number {
  const root = rootNamespace(db);
  const inRoot = ({ metadata }: EnvoyFilter): number => Number(metadata.namespace === root);
  const fullName = ({ metadata }: EnvoyFilter): string => `${metadata.name}.${metadata.namespace}`;
  return (a, b) =>
    (a.spec.priority ?? 0) - (b.spec.priority ?? 0) ||
    inRoot(b) - inRoot(a) ||
    compareText(creationTime(a), creationTime(b)) ||
    compareText(fullName(a), fullName(b));
}

/** The EnvoyFilters that select a proxy, in the order in which their patches apply. */
export function filtersFor(db: Database, proxy: Selectable, substitutes: readonly Substitute[] = []): EnvoyFilter[] {
  const root = rootNamespace(db);
  const stored = unique([root, proxy.namespace]).flatMap((each) => objects('EnvoyFilter').inNamespace(db, each));
  return stored
    .filter((filter) => !substitutes.some(({ id }) => id === idOf(filter)))
    .concat(present(substitutes.map(({ filter }) => filter)))
    .filter((filter) => attaches(db, attachmentOf(filter), proxy))
    .sort(inPatchOrder(db));
}
