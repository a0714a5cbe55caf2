import { present, unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { condition, field, type Source } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import { byAge, objects } from '../../mesh/objects.ts';
import { indexBySelector } from '../../mesh/selection.ts';
import { rootNamespace } from '../../mesh/settings.ts';
import type { IstioEnum } from '../../resources/istio.ts';
import type { ResourceOf, SpecOf } from '../../resources/kinds.ts';
import type { Context } from '../context.ts';
import { attaches, type Selectable } from '../patch-selection.ts';

export type TelemetrySpec = SpecOf<'Telemetry'>;

/** A gateway counts as a client. */
export type Side = 'CLIENT' | 'SERVER';

export const sideOf = (context: Context): Side => (context === 'SIDECAR_INBOUND' ? 'SERVER' : 'CLIENT');

export function isFor(
  side: Side,
  match?: { readonly mode?: IstioEnum<'istio.telemetry.v1alpha1.WorkloadMode'> },
): boolean {
  return (match?.mode ?? side) === side;
}

const targetsOf = ({ targetRef, targetRefs }: TelemetrySpec): TelemetrySpec['targetRefs'] =>
  targetRef ? [targetRef] : targetRefs;

const telemetries = objects('Telemetry');
const bySelector = indexBySelector(telemetries, ({ spec }) => spec.selector?.matchLabels);
const withTargets = telemetries.index(({ metadata, spec }) => (targetsOf(spec) ? [metadata.namespace] : []));
const namespaceWide = telemetries.index(({ metadata, spec }) =>
  targetsOf(spec) || spec.selector?.matchLabels ? [] : [metadata.namespace],
);

const inherited = query('inherited telemetry', (db, namespace: string) =>
  present(unique([rootNamespace(db), namespace]).map((owner) => namespaceWide(db, owner)[0])),
);

/** The mesh's, the namespace's, and then the workload's own, the oldest first. Later ones override earlier ones. */
export function telemetriesFor(db: Database, proxy: Selectable): ResourceOf<'Telemetry'>[] {
  const { namespace, labels } = proxy;
  // Any other target stands for a waypoint.
  const targeting = withTargets(db, namespace).filter(({ spec }) =>
    targetsOf(spec)?.some((ref) => ref.kind === 'Gateway' && attaches(db, { namespace, targetRefs: [ref] }, proxy)),
  );
  return [...inherited(db, namespace), ...[...bySelector(db, namespace, labels), ...targeting].sort(byAge)];
}

/** As an origin: one section of each Telemetry, all of which has a say in what the others come to. */
export function sectionsOf(specs: readonly TelemetrySpec[], name: 'metrics' | 'accessLogging' | 'tracing'): Source {
  return condition(specs.filter((spec) => spec[name]).map((spec) => field(spec, name)));
}
