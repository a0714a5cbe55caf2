// The versions and policies of one host as DestinationRules. `mesh/early-rules.ts` lays them under those that users wrote.
import { groupBy, nonEmpty, present, sortedEntries, uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { FieldPath } from '../../base/diagnostic.ts';
import { condition, field, from, type Source } from '../../base/origin.ts';
import { idOf, type Resource, type ResourceOf } from '../../resources/kinds.ts';
import { digest } from '../ingress/lowered.ts';
import { type Callers, callersOf } from './callers.ts';
import { type Idle, leadingNamespace, loweredFrom } from './lowered.ts';
import { hostNamed, labelsIn, nameFields, type Version, versionOf } from './names.ts';
import type { Policy } from './tables.ts';
import { type TrafficPolicy, trafficPolicyOf } from './traffic-policy.ts';

type Spec = ResourceOf<'DestinationRule'>['spec'];

/** What a policy says for one version, or for all. */
interface Entry {
  readonly policy: Policy;
  readonly path: FieldPath;
  readonly callers: Callers;
  readonly version?: Version;
  readonly trafficPolicy: TrafficPolicy;
}

/** What every caller needs apart from policies. */
export interface Common {
  /** The first object that asks for any of it, and the fields in which that names the host. */
  readonly first?: { readonly resource: Resource; readonly naming: Source };
  readonly versions: readonly Version[];
  readonly tlsPorts: NonNullable<TrafficPolicy['portLevelSettings']>;
}

function callersFor(db: Database, policy: Policy, leader: string | undefined): Callers | string {
  const { spec, metadata } = policy;
  const { namespace } = metadata;
  if (!spec.source) return namespace === leader ? {} : { namespace };
  const callers = callersOf(db, hostNamed(spec.source, policy), nameFields(spec, 'source'), spec.source.labels);
  const isForeign = typeof callers !== 'string' && namespace !== leader && callers.namespace !== namespace;
  return isForeign ? `the policies of ${leader} govern this host for callers outside ${namespace}` : callers;
}

function entriesOf(db: Database, policy: Policy, leader: string | undefined, idle: Idle[]): Entry[] {
  const { spec } = policy;
  const callers = callersFor(db, policy, leader);
  if (typeof callers === 'string') {
    idle.push({
      object: idOf(policy),
      path: ['spec', 'source'],
      why: callers,
      help: 'name a Service that selects the callers',
    });
    return [];
  }
  return (spec.policy ?? [spec]).map((each, at) => ({
    policy,
    path: spec.policy ? ['spec', 'policy', at] : ['spec', 'destination'],
    callers,
    version: versionOf(each.tags ?? labelsIn(spec.destination)),
    trafficPolicy: from(condition([nameFields(spec, 'destination'), callers]), trafficPolicyOf(each)),
  }));
}

/** Only one policy counts for a version: the oldest. */
function firstOfEach(entries: readonly Entry[], routed: readonly Version[], idle: Idle[]): Entry[] {
  return [...groupBy(entries, ({ version }) => version?.name).values()].map(([first, ...others]) => {
    for (const { policy, path } of others) {
      const why = `${idOf(first.policy)} is for the same callers and version, and comes first`;
      idle.push({ object: idOf(policy), path, why, help: 'join the two in one policy' });
    }
    if (first.version && !routed.some(({ name }) => name === first.version?.name)) {
      const help = 'route to them, or remove them to govern every version';
      idle.push({
        object: idOf(first.policy),
        path: first.path,
        why: 'no RouteRule sends to exactly these labels',
        help,
      });
    }
    return first;
  });
}

function specOf(entries: readonly Entry[], { versions, tlsPorts }: Common): Spec {
  const whole = entries.find(({ version }) => !version)?.trafficPolicy;
  const own = entries.map(
    ({ version, trafficPolicy }) => version && { ...version, ...from(trafficPolicy, { trafficPolicy }) },
  );
  // A port's settings replace the others whole.
  const portLevelSettings = nonEmpty(tlsPorts.map((port) => ({ ...whole, ...port })));
  const trafficPolicy = portLevelSettings ? { ...whole, ...from(tlsPorts, { portLevelSettings }) } : whole;
  return {
    ...from(trafficPolicy, { trafficPolicy }),
    subsets: nonEmpty(uniqueBy([...present(own), ...versions], ({ name }) => name)),
  };
}

/** One for every caller, and one more for each group of callers that has policies of its own. */
export function destinationRulesOf(
  db: Database,
  host: string,
  policies: readonly Policy[],
  common: Common,
  idle: Idle[],
): ResourceOf<'DestinationRule'>[] {
  const leader = leadingNamespace(host, policies);
  const entries = policies.flatMap((policy) => entriesOf(db, policy, leader, idle));
  const keyOf = ({ callers }: Entry): string =>
    callers.namespace ? digest([callers.namespace, sortedEntries(callers.labels)]) : '';
  const groups = new Map<string, readonly Entry[]>([['', []], ...groupBy(entries, keyOf)]);
  return [...groups].flatMap(([key, group]) => {
    const [entry] = group;
    const first = entry
      ? { resource: entry.policy, naming: nameFields(entry.policy.spec, 'destination') }
      : common.first;
    if (!first) return [];
    const { namespace = first.resource.metadata.namespace ?? '', labels: matchLabels } = entry?.callers ?? {};
    return loweredFrom(
      first.resource,
      'DestinationRule',
      { name: key ? `${host}-${key}` : host, namespace },
      {
        ...from(first.naming, { host }),
        ...from(field(entry?.callers, 'labels', 'namespace'), { workloadSelector: key ? { matchLabels } : undefined }),
        ...specOf(firstOfEach(group, common.versions, idle), key ? { versions: [], tlsPorts: [] } : common),
      },
    );
  });
}
