// Which workloads a credential may speak for. A proxy only says which of them it is; all else comes from the cluster.
import { isIP } from 'node:net';
import type { Database } from '../base/database.ts';
import { objects } from '../mesh/objects.ts';
import { spiffeId } from '../mesh/spiffe.ts';
import { CLUSTER_ID, entryLabels, entryWorkload, podWorkload, unitOf } from '../mesh/workload.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import { ISTIO_VERSION, proxyContainer } from '../resources/pod.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { identityOfPod } from '../view/pod-identity.ts';
import { type Caller, podMark } from './caller.ts';
import type { WorkloadSubject } from './workload-subject.ts';

type Pod = ResourceOf<'Pod'>;
type Entry = ResourceOf<'WorkloadEntry'>;

const entriesOfAccount = objects('WorkloadEntry').index(({ metadata, spec }) => [
  `${metadata.namespace}/${spec.serviceAccount ?? 'default'}`,
]);

/** The mesh looks a proxy's name up among pods first, so an entry that shares a pod's name would get that pod's config. */
function ownEntries(db: Database, { namespace, serviceAccount, mark }: Caller): Entry[] {
  const entries = mark ? [] : entriesOfAccount(db, `${namespace}/${serviceAccount}`);
  return entries.filter(({ metadata }) => !objects('Pod').named(db, namespace, metadata.name));
}

/** Istio's agent on a VM gives the machine's name, so its entry is found by address. */
function ownWorkload(db: Database, caller: Caller, name: string, ips: readonly string[] = []): Pod | Entry | undefined {
  const pod = objects('Pod').named(db, caller.namespace, name);
  if (!pod) {
    const entries = ownEntries(db, caller);
    return (
      entries.find(({ metadata }) => metadata.name === name) ??
      entries.find(({ spec }) => ips.includes(spec.address ?? ''))
    );
  }
  const isOwn =
    (pod.spec.serviceAccountName ?? 'default') === caller.serviceAccount &&
    (!caller.mark || caller.mark === podMark(name));
  return isOwn && pod.status?.phase !== 'Succeeded' && pod.status?.phase !== 'Failed' ? pod : undefined;
}

function identityOfRunningPod(db: Database, pod: Pod): ProxyIdentity | undefined {
  const identity = identityOfPod(pod);
  if (!identity) return undefined;
  const ips = pod.status?.podIPs?.map(({ ip }) => ip) ?? identity.ips;
  const { name, node, locality } = podWorkload(db, pod);
  const isNamed = proxyContainer(pod)?.env?.some((variable) => variable.name === 'ISTIO_META_WORKLOAD_NAME');
  const metadata = {
    NODE_NAME: node,
    ...identity.metadata,
    ...(!isNamed && { WORKLOAD_NAME: name }),
    INSTANCE_IPS: ips.join(),
  };
  return { ...identity, ips, metadata, locality: locality || undefined };
}

function identityOfEntry(db: Database, entry: Entry): ProxyIdentity | undefined {
  const { name, namespace, annotations = {} } = entry.metadata;
  const { address = '', serviceAccount = 'default' } = entry.spec;
  if (!isIP(address)) return undefined;
  const workload = entryWorkload(db, entry);
  return {
    id: `${name}.${namespace}`,
    name,
    namespace,
    role: 'sidecar',
    ips: [address],
    serviceAccount,
    labels: entryLabels(entry),
    annotations,
    metadata: { CLUSTER_ID, ISTIO_VERSION, NAME: name, NAMESPACE: namespace, WORKLOAD_NAME: workload.name },
    locality: workload.locality || undefined,
  };
}

/** The caller's proxy of this name, as the cluster describes it. A pod has none until its address is known. */
export function ownProxy(
  db: Database,
  caller: Caller,
  { namespace, name, ips }: Pick<ProxyIdentity, 'namespace' | 'name' | 'ips'>,
): ProxyIdentity | undefined {
  const own = namespace === caller.namespace ? ownWorkload(db, caller, name, ips) : undefined;
  return own?.kind === 'Pod' ? identityOfRunningPod(db, own) : own && identityOfEntry(db, own);
}

/** What the caller's certificate says. A certificate is renewed on its own authority only while its workload exists. */
export function ownSubject(db: Database, caller: Caller, name = caller.pod): WorkloadSubject | undefined {
  const own = name === undefined ? undefined : ownWorkload(db, caller, name);
  if (!own && caller.proof === 'certificate' && !ownEntries(db, caller).length) return undefined;
  const workload = own?.kind === 'Pod' ? podWorkload(db, own) : own && entryWorkload(db, own);
  return {
    spiffeId: spiffeId(db, caller.namespace, caller.serviceAccount),
    unit: unitOf(workload ?? { name: 'unknown', namespace: caller.namespace, labels: {} }),
  };
}
