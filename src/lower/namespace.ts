import { compareText, groupBy } from '../base/collections.ts';
import type { Diagnostic, ObjectId } from '../base/diagnostic.ts';
import { idOf, type Kind, type Resource, type ResourceOf } from '../resources/kinds.ts';
import { isWorkload } from '../resources/pod.ts';
import { MANAGED_BY, MIRRORING, SELECTING, SERVICE_NAME, slicesOfEndpoints, slicesOfPods } from './endpoint-slices.ts';
import type { Lowered } from './lowered.ts';
import { indexPods } from './pod-index.ts';
import { isUnstarted, podOf, schedule, start } from './pods.ts';

type Pod = ResourceOf<'Pod'>;
type Service = ResourceOf<'Service'>;

export interface Surroundings {
  /** Whether workloads, and Pods without a status, come to run. */
  readonly startsPods: boolean;
  /** The address that was chosen for a Service, a workload or a Pod that states none. */
  readonly addressOf: (id: ObjectId) => string | undefined;
}

export interface LoweredNamespace {
  readonly objects: ReadonlyMap<ObjectId, Lowered>;
  /** As `POD.NAMESPACE`. */
  readonly impliedPods: readonly string[];
  readonly diagnostics: readonly Diagnostic[];
}

/** What a cluster would make of one namespace's Pods, workloads, Services and endpoints. */
export function lowerNamespace(name: string, inputs: Iterable<Resource>, surroundings: Surroundings): LoweredNamespace {
  const byKind = groupBy(inputs, (resource): Kind => (isWorkload(resource) ? 'Deployment' : resource.kind));
  const all = <K extends Kind>(kind: K): readonly ResourceOf<K>[] => (byKind.get(kind) ?? []) as ResourceOf<K>[];
  const namespace = completeNamespace(name, all('Namespace')[0]);
  const objects = new Map<ObjectId, Lowered>([[idOf(namespace), { resource: namespace }]]);
  const add = (lowered: Lowered): unknown => objects.set(idOf(lowered.resource), lowered);
  const impliedPods: string[] = [];
  const diagnostics: Diagnostic[] = [];

  const pods: Pod[] = [];
  const run = (owner: Resource, { resource, sourceOf }: Lowered<Pod>): void => {
    const ip = surroundings.startsPods && isUnstarted(resource) ? surroundings.addressOf(idOf(owner)) : undefined;
    const pod = ip ? start(resource, ip, namespace.metadata.labels) : schedule(resource);
    if (ip) impliedPods.push(`${pod.metadata.name}.${name}`);
    pods.push(pod);
    add({ resource: pod, sourceOf });
  };
  for (const pod of all('Pod')) run(pod, { resource: pod });
  const workloads = surroundings.startsPods ? all('Deployment') : [];
  const selectWritten = indexPods(workloads.length ? all('Pod') : []);
  for (const workload of workloads.toSorted((a, b) => compareText(a.kind, b.kind))) {
    if (selectWritten(workload.spec.selector).length) continue;
    const pod = podOf(workload);
    if (objects.has(idOf(pod.resource))) diagnostics.push(nameTaken(workload));
    else run(workload, pod);
  }

  const select = indexPods(pods.sort((a, b) => compareText(a.metadata.name, b.metadata.name)));
  const mirrored = new Map(all('Endpoints').map((endpoints) => [endpoints.metadata.name, endpoints]));
  const controlled = new Set<string | undefined>();
  for (const service of all('Service')) {
    add({ resource: withClusterIps(service, surroundings.addressOf(idOf(service))) });
    const { type, selector } = service.spec;
    if (type === 'ExternalName') continue;
    const endpoints = mirrored.get(service.metadata.name);
    let slices = selector ? slicesOfPods(service, select({ matchLabels: selector })) : [];
    if (!selector && endpoints) slices = slicesOfEndpoints(service, endpoints);
    if (slices.length) controlled.add(service.metadata.name);
    slices.forEach(add);
  }
  // A slice that one of the controllers once made stands in for them only where the input lacks what it was made from.
  for (const slice of all('EndpointSlice')) {
    const { [MANAGED_BY]: manager, [SERVICE_NAME]: service } = slice.metadata.labels ?? {};
    if (!controlled.has(service) || (manager !== SELECTING && manager !== MIRRORING)) add({ resource: slice });
  }
  return { objects, impliedPods, diagnostics };
}

function completeNamespace(name: string, written: ResourceOf<'Namespace'> | undefined): ResourceOf<'Namespace'> {
  const labels = { ...written?.metadata.labels, 'kubernetes.io/metadata.name': name };
  return {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { ...written?.metadata, name, namespace: undefined, labels },
  };
}

function withClusterIps(service: Service, ipv4: string | undefined): Service {
  if (!ipv4) return service;
  const ipv6 = `fd00::${ipv4.replaceAll('.', ':')}`;
  const clusterIPs = service.spec.ipFamilies?.map((family) => (family === 'IPv4' ? ipv4 : ipv6));
  return { ...service, spec: { ...service.spec, clusterIP: clusterIPs?.[0], clusterIPs } };
}

function nameTaken(workload: Resource): Diagnostic {
  return {
    code: 'pod-name-taken',
    severity: 'warning',
    message: `${idOf(workload)} gets no pod, because another pod has its name`,
    note: 'without a cluster, a workload stands for one pod of its own name',
    help: 'rename one of the two',
    object: idOf(workload),
    path: ['metadata', 'name'],
  };
}
