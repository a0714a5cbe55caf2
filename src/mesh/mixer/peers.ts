// A certificate names a workload. What else rules may ask about it comes from its Pods, never from the caller.
import { compareText, groupBy, present, unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { query } from '../../base/query.ts';
import type { ResourceOf } from '../../resources/kinds.ts';
import { WORKLOAD_ATTRIBUTES } from '../../resources/mixer/expression/attributes.ts';
import { type Evaluator, evaluator } from '../../resources/mixer/expression/evaluate.ts';
import { type Expression, readsOf, splitEntry } from '../../resources/mixer/expression/expression.ts';
import { canonicalHost } from '../ip.ts';
import { objects } from '../objects.ts';
import { serviceTargetsOf } from '../service-targets.ts';
import { entryWorkload, podWorkload, unitOf, type Workload } from '../workload.ts';

/** By an attribute's name without its `source.` or `destination.`, such as `labels[app]`. */
export type WorkloadFacts = Readonly<Record<string, string | undefined>>;

export interface Peer {
  /** Of its certificates. */
  readonly subject: string;
  /** What all of its pods have in common. */
  readonly facts: WorkloadFacts;
  /** If they differ, their addresses tell them apart. */
  readonly variants?: readonly { readonly ips: readonly string[]; readonly facts: WorkloadFacts }[];
}

type Member = ResourceOf<'Pod' | 'WorkloadEntry'>;

/** The key in `WorkloadFacts` of an attribute of that end, if it has one. */
export function workloadKey(attribute: string, end: 'source' | 'destination'): string | undefined {
  const key = attribute.startsWith(`${end}.`) ? attribute.slice(end.length + 1) : '';
  const isKept = key.startsWith('labels[') || WORKLOAD_ATTRIBUTES.includes(key) || attribute === 'source.service';
  return isKept ? key : undefined;
}

export interface Replica {
  readonly name: string;
  readonly ips: readonly string[];
  readonly workload: Pick<Workload, 'name' | 'namespace' | 'labels'>;
  readonly ownerKind?: string;
}

export function factsOf(
  db: Database,
  { name, ips, workload, ownerKind }: Replica,
  keys: readonly string[],
): WorkloadFacts {
  const { namespace, labels } = workload;
  const owners = `${(ownerKind ?? 'ReplicaSet').replace('ReplicaSet', 'Deployment').toLowerCase()}s`;
  const factOf = (key: string): string | undefined => {
    const [, label] = splitEntry(key);
    if (label !== undefined) return Object.hasOwn(labels, label) ? labels[label] : undefined;
    if (key === 'service') return serviceTargetsOf(db, { namespace, name, ips, labels })[0]?.service.host;
    return {
      name,
      uid: `kubernetes://${name}.${namespace}`,
      owner: `kubernetes://apis/apps/v1/namespaces/${namespace}/${owners}/${workload.name}`,
      'workload.name': workload.name,
      'workload.uid': `istio://${namespace}/workloads/${workload.name}`,
    }[key];
  };
  return Object.fromEntries(keys.map((key) => [key, factOf(key) || undefined]));
}

export function replicaOf(db: Database, member: Member): Replica {
  const { name, ownerReferences } = member.metadata;
  if (member.kind === 'WorkloadEntry')
    return { name, ips: present([member.spec.address]), workload: entryWorkload(db, member) };
  const { podIPs, podIP } = member.status ?? {};
  return {
    name,
    ips: podIPs?.map(({ ip }) => ip) ?? present([podIP]),
    workload: podWorkload(db, member),
    ownerKind: ownerReferences?.find(({ controller }) => controller)?.kind,
  };
}

const subjectOf = (workload: Replica['workload']): string => `OU=${unitOf(workload)}`;

export function subjectOfPod(db: Database, namespace: string, name: string): string | undefined {
  const pod = objects('Pod').named(db, namespace, name);
  return pod && subjectOf(podWorkload(db, pod));
}

const memberFacts = query('facts of a pod', (db, member: Member, keys: readonly string[]) => {
  const replica = replicaOf(db, member);
  return {
    subject: subjectOf(replica.workload),
    ips: replica.ips.map(canonicalHost),
    facts: factsOf(db, replica, keys),
  };
});

const peersIn = query('peers of a namespace', (db, namespace: string, keys: readonly string[]): readonly Peer[] => {
  const members = [
    ...objects('Pod').inNamespace(db, namespace),
    ...objects('WorkloadEntry').inNamespace(db, namespace),
  ];
  const bySubject = groupBy(
    members.map((member) => memberFacts(db, member, keys)),
    ({ subject }) => subject,
  );
  return [...bySubject]
    .sort(([a], [b]) => compareText(a, b))
    .map(([subject, pods]) => {
      const [{ facts }] = pods;
      const agreed = keys.filter((key) => pods.every((pod) => pod.facts[key] === facts[key]));
      if (agreed.length === keys.length) return { subject, facts };
      const alike = [...groupBy(pods, (pod) => JSON.stringify(pod.facts)).values()];
      return {
        subject,
        facts: Object.fromEntries(agreed.map((key) => [key, facts[key]])),
        variants: alike.map((same) => ({ ips: same.flatMap(({ ips }) => ips), facts: same[0].facts })),
      };
    });
});

const namespacesWithPeers = query('namespaces with peers', (db) =>
  unique(
    [...objects('Pod').all(db), ...objects('WorkloadEntry').all(db)].map(({ metadata }) => metadata.namespace),
  ).sort(),
);

/** With only the facts that some rule reads, so that pods come and go without changing it. */
export const peersOf = query('peers', (db, keys: readonly string[]): readonly Peer[] =>
  keys.length ? namespacesWithPeers(db).flatMap((namespace) => peersIn(db, namespace, keys)) : [],
);

const callerKeysIn = (expression: Expression): (string | undefined)[] =>
  readsOf(expression).map((name) => workloadKey(name, 'source'));

/** Whether its value follows from the calling workload alone. */
export const isAboutCaller = (expression: Expression): boolean => callerKeysIn(expression).every(Boolean);

/** Such an expression as a function of a workload's facts, with the keys that it reads. */
export const overCallers = (
  expression: Expression,
): { readonly keys: string[]; readonly evaluate: Evaluator<WorkloadFacts> } => ({
  keys: unique(present(callerKeysIn(expression))).sort(),
  evaluate: evaluator(expression, ({ name }) => {
    const key = workloadKey(name, 'source') ?? '';
    return (facts) => facts[key];
  }),
});
