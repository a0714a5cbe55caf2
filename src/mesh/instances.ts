import type { Database } from '../base/database.ts';
import { field, from } from '../base/origin.ts';
import { query } from '../base/query.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import type { ContainerPort, PodSpec } from '../resources/kubernetes.ts';
import { isReady } from '../resources/pod.ts';
import { type Labels, selects } from './labels.ts';
import { objects } from './objects.ts';
import { indexByLabels } from './selection.ts';
import { entryLabels, entryWorkload, podWorkload, type Workload, type WorkloadEntrySpec } from './workload.ts';

type Pod = ResourceOf<'Pod'>;
type WorkloadEntry = ResourceOf<'WorkloadEntry'>;

/** One address of a workload, as a selector finds it. */
export interface Instance {
  /** An IP address, a host name or `unix://PATH`. It is empty for a workload that only its network's gateway reaches. */
  readonly address: string;
  readonly workload: Workload;
  /** Its ports by name. */
  readonly ports?: Readonly<Record<string, number>>;
  readonly health?: 'healthy';
}

/** The ports of the containers that keep running. */
export function containerPorts({ containers, initContainers = [] }: PodSpec): ContainerPort[] {
  const sidecars = initContainers.filter(({ restartPolicy }) => restartPolicy === 'Always');
  return [...containers, ...sidecars].flatMap(({ ports }) => ports ?? []);
}

function isServing(pod: Pod): boolean {
  const { metadata, status } = pod;
  const ended = status?.phase === 'Succeeded' || status?.phase === 'Failed' || metadata.deletionTimestamp;
  return !ended && status?.podIP !== undefined && isReady(pod);
}

function isHealthy({ metadata, status }: WorkloadEntry): boolean {
  const checked = /^(1|t|true)$/i.test(metadata.annotations?.['proxy.istio.io/health-checks-enabled'] ?? '');
  return !checked || status?.conditions?.find(({ type }) => type === 'Healthy')?.status === 'True';
}

/** By name, so that a change to a Pod that the mesh does not care about stops here. */
export const podInstance = query('podInstance', (db, namespace: string, name: string): Instance | undefined => {
  const pod = podNamed(db, namespace, name);
  if (!pod) return undefined;
  const named = containerPorts(pod.spec).filter((port) => port.name && port.protocol === 'TCP');
  return {
    ...from(field(pod.status, 'podIP'), { address: pod.status?.podIP ?? '' }),
    workload: podWorkload(db, pod),
    ports: from(named, Object.fromEntries(named.toReversed().map((port) => [port.name, port.containerPort]))),
    health: 'healthy',
  };
});

const instancesOfPods = (db: Database, pods: readonly Pod[]): Instance[] =>
  pods.flatMap(({ metadata }) => podInstance(db, metadata.namespace, metadata.name) ?? []);

export function instanceOf(spec: WorkloadEntrySpec, workload: Workload): Instance {
  return { ...from(field(spec, 'address'), { address: spec.address ?? '' }), workload, ports: spec.ports };
}

const entryInstance = (db: Database, entry: WorkloadEntry): Instance =>
  instanceOf(entry.spec, entryWorkload(db, entry));

const podsByLabels = indexByLabels(objects('Pod'), ({ metadata }) => metadata.labels);
const entriesByLabels = indexByLabels(objects('WorkloadEntry'), entryLabels);
const podsByAddress = objects('Pod').index((pod) =>
  isServing(pod) ? [`${pod.metadata.namespace}/${pod.status?.podIP}`] : [],
);
const entriesByAddress = objects('WorkloadEntry').index((entry) =>
  isHealthy(entry) ? [`${entry.metadata.namespace}/${entry.spec.address}`] : [],
);

export function selectedPods(db: Database, namespace: string, selector: Labels | undefined): Instance[] {
  return instancesOfPods(db, podsByLabels(db, namespace, selector).filter(isServing)).filter(({ workload }) =>
    selects(selector, workload.labels),
  );
}

export function selectedEntries(db: Database, namespace: string, selector: Labels | undefined): Instance[] {
  return entriesByLabels(db, namespace, selector)
    .filter(isHealthy)
    .map((entry) => entryInstance(db, entry))
    .filter(({ workload }) => selects(selector, workload.labels));
}

export function podsAt(db: Database, namespace: string, address: string): Instance[] {
  return instancesOfPods(db, podsByAddress(db, `${namespace}/${address}`));
}

export function entriesAt(db: Database, namespace: string, address: string): Instance[] {
  return entriesByAddress(db, `${namespace}/${address}`).map((entry) => entryInstance(db, entry));
}

/** A Pod as istiod sees it, which never watches the failed ones. */
export function podNamed(db: Database, namespace: string, name: string): Pod | undefined {
  const pod = objects('Pod').named(db, namespace, name);
  return pod?.status?.phase === 'Failed' ? undefined : pod;
}
