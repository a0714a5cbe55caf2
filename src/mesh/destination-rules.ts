import { unique, uniqueBy } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import { field, from } from '../base/origin.ts';
import { query } from '../base/query.ts';
import { isFromEarlyIstio } from '../lower/early/lowered.ts';
import type { Subset } from '../lower/ingress/lowered.ts';
import { type HealthCheck, healthChecksOf } from '../resources/health-check.ts';
import type { Istio } from '../resources/istio.ts';
import { idOf, type ResourceOf } from '../resources/kinds.ts';
import { hostWithin, isWildcard, qualifyHost } from './host.ts';
import { type Labels, selects } from './labels.ts';
import { objects, targetOf } from './objects.ts';
import { meshSettings } from './settings.ts';

export type TrafficPolicy = Istio<'istio.networking.v1alpha3.TrafficPolicy'>;
export type { Subset };

type Written = ResourceOf<'DestinationRule'>;

/** One or more DestinationRules for a host, merged under the name of the first. */
export interface DestinationRule {
  readonly object: ObjectId;
  readonly name: string;
  readonly namespace: string;
  readonly host: string;
  /** Empty if it is exported as the mesh's default says. */
  readonly exportTo: readonly string[];
  readonly selector?: Labels;
  readonly trafficPolicy?: TrafficPolicy;
  readonly subsets: readonly Subset[];
  readonly healthChecks?: readonly HealthCheck[];
}

/** A namespace's rules are merged three times over: those for itself, those for itself alone, and those for others. */
export type Reach = 'local' | 'private' | 'exported';

export const hostOf = ({ metadata, spec }: Written): string => qualifyHost(spec.host ?? '', metadata.namespace);

const exportsOf = ({ spec }: Written): string[] => (spec.workloadSelector ? ['.'] : unique(spec.exportTo ?? []).sort());

function hasReach(db: Database, written: Written, reach: Reach): boolean {
  const exportTo = exportsOf(written);
  const isOwn = (target: string): boolean => target === '.' || target === written.metadata.namespace;
  if (reach === 'local') return !exportTo.length || exportTo.includes('*') || exportTo.some(isOwn);
  const isPrivate = exportTo.length
    ? exportTo.length === 1 && exportTo.every(isOwn)
    : (meshSettings(db).defaultDestinationRuleExportTo ?? []).includes('.');
  return isPrivate === (reach === 'private');
}

export function ruleOf(db: Database, written: Written): DestinationRule {
  const { metadata, spec } = written;
  return {
    object: idOf(written),
    ...from(field(metadata, 'name', 'namespace'), { name: metadata.name, namespace: metadata.namespace }),
    ...from(field(spec, 'host'), { host: hostOf(written) }),
    ...from(field(spec, 'exportTo'), { exportTo: exportsOf(written) }),
    ...from(field(spec, 'workloadSelector'), {
      selector: spec.workloadSelector && (spec.workloadSelector.matchLabels ?? {}),
    }),
    trafficPolicy: spec.trafficPolicy,
    subsets: spec.subsets ?? [],
    healthChecks: targetOf(db).activeHealthChecks ? healthChecksOf(written) : undefined,
  };
}

/** A later rule adds to an earlier one if it reaches every client that the earlier one reaches. */
function covers(later: DestinationRule, earlier: DestinationRule): boolean {
  if (later.selector && earlier.selector && !equal(later.selector, earlier.selector)) return false;
  if (!earlier.exportTo.length) return !later.exportTo.length;
  return earlier.exportTo.every((target) => later.exportTo.includes(target));
}

function extend(earlier: DestinationRule, later: DestinationRule): DestinationRule {
  return {
    ...earlier,
    subsets: uniqueBy([...earlier.subsets, ...later.subsets], ({ name }) => name),
    trafficPolicy: earlier.trafficPolicy ?? later.trafficPolicy,
    healthChecks: earlier.healthChecks ?? later.healthChecks,
  };
}

const mergeRules = query('mergeRules', (db, ...written: Written[]): readonly DestinationRule[] => {
  const rules = written.map((each) => ruleOf(db, each));
  let merged: DestinationRule[] = [];
  for (const rule of rules.sort((a, b) => Number(!a.selector) - Number(!b.selector))) {
    // istiod asks only the last rule so far whether the new one has been absorbed, and otherwise keeps it as well.
    const last = merged.at(-1);
    const absorbed =
      last && covers(rule, last) && (!rule.selector === !last.selector || equal(rule.exportTo, last.exportTo));
    merged = merged.map((earlier) => (covers(rule, earlier) ? extend(earlier, rule) : earlier));
    if (!absorbed) merged.push(rule);
  }
  return merged;
});

// Wildcards are few, so they share one key for each namespace, and a lookup reads two keys whatever the host.
const rulesByHost = objects('DestinationRule').index((written) => {
  const host = hostOf(written);
  return written.loweredFrom ? [] : [`${written.metadata.namespace}/${isWildcard(host) ? '*' : host}`];
});

const loweredByHost = objects('DestinationRule').index((rule) =>
  rule.loweredFrom && !isFromEarlyIstio(rule) ? [`${rule.metadata.namespace}/${rule.spec.host}`] : [],
);

/** A rule that was made from an Ingress only adds its subset, so it hides none that a user wrote. */
export function withIngressSubsets(
  db: Database,
  rule: DestinationRule | undefined,
  { namespace, labels }: { readonly namespace: string; readonly labels?: Labels },
  host: string,
): DestinationRule | undefined {
  return loweredByHost(db, `${namespace}/${host}`)
    .filter(({ spec }) => labels && selects(spec.workloadSelector?.matchLabels, labels))
    .map((each) => ruleOf(db, each))
    .reduce<DestinationRule | undefined>((earlier, later) => (earlier ? extend(earlier, later) : later), rule);
}

/** The merged rules of a namespace for the most specific pattern that covers a host. */
export function rulesForHost(db: Database, namespace: string, host: string, reach: Reach): readonly DestinationRule[] {
  for (const key of isWildcard(host) ? ['*'] : [host, '*']) {
    const fitting = rulesByHost(db, `${namespace}/${key}`).filter(
      (written) => hostWithin(host, hostOf(written)) && hasReach(db, written, reach),
    );
    if (!fitting.length) continue;
    const longest = Math.max(...fitting.map((written) => hostOf(written).length));
    return mergeRules(db, ...fitting.filter((written) => hostOf(written).length === longest));
  }
  return [];
}
