import { compareText, unique, uniqueBy } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { field, from, type Source } from '../base/origin.ts';
import { query } from '../base/query.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import type { ServicePort } from '../resources/kubernetes.ts';
import { entryEndpoint, inlineInstances } from './entry-endpoints.ts';
import { entryPort, entryServices, type ServiceEntry } from './entry-services.ts';
import { containerPorts, entriesAt, type Instance, podInstance, podNamed, podsAt } from './instances.ts';
import { canSelect, entryTargetPort, sliceEndpoints, sliceOwner } from './kubernetes-endpoints.ts';
import { kubernetesService } from './kubernetes-services.ts';
import type { Labels } from './labels.ts';
import { objects } from './objects.ts';
import { indexBySelector } from './selection.ts';
import type { ServiceTarget } from './service.ts';
import { isDiscovered } from './store.ts';

type KubernetesService = ResourceOf<'Service'>;

/** How a proxy names its own workload. */
export interface WorkloadReference {
  readonly namespace: string;
  readonly name: string;
  readonly ips: readonly string[];
}

const servicesSelecting = indexBySelector(objects('Service'), ({ spec }) => spec.selector);
const entriesSelecting = indexBySelector(objects('ServiceEntry'), ({ spec }) => spec.workloadSelector?.labels);
const entriesListing = objects('ServiceEntry').index(({ metadata, spec }) =>
  (spec.endpoints ?? []).map(({ address }) => `${metadata.namespace}/${address}`),
);
const slicesListing = objects('EndpointSlice').index(({ metadata, endpoints = [] }) =>
  endpoints.flatMap(({ addresses }) => addresses.map((address) => `${metadata.namespace}/${address}`)),
);

function targetsIn(
  db: Database,
  resource: KubernetesService,
  resolve: (port: ServicePort) => number | undefined,
  source?: Source,
): ServiceTarget[] {
  const service = kubernetesService(db, resource);
  return (resource.spec.ports ?? []).flatMap((written, at) => {
    const [port, targetPort] = [service.ports[at], resolve(written)];
    if (!port || targetPort === undefined) return [];
    const named = typeof written.targetPort === 'string' ? source : undefined;
    return { service, port, ...from([field(written, 'targetPort'), named], { targetPort }) };
  });
}

function targetsByLabels(
  db: Database,
  namespace: string,
  labels: Labels | undefined,
  pod?: ResourceOf<'Pod'>,
): ServiceTarget[] {
  const ports = pod ? containerPorts(pod.spec) : [];
  const resolve = ({ targetPort, protocol }: ServicePort): number | undefined =>
    typeof targetPort === 'number'
      ? targetPort
      : ports.find((port) => port.name === targetPort && port.protocol === protocol)?.containerPort;
  return servicesSelecting(db, namespace, labels).flatMap((resource) =>
    uniqueBy(targetsIn(db, resource, resolve, ports), ({ targetPort, port }) => `${targetPort} ${port.protocol}`),
  );
}

function targetsBySlices(db: Database, namespace: string, ip: string): ServiceTarget[] {
  return unique(slicesListing(db, `${namespace}/${ip}`).flatMap((slice) => sliceOwner(slice) ?? [])).flatMap((name) => {
    const resource = objects('Service').named(db, namespace, name);
    if (!resource) return [];
    const service = kubernetesService(db, resource);
    return sliceEndpoints(db, namespace, name).flatMap((endpoint) => {
      const port = endpoint.address === ip && service.ports.find(({ name }) => name === endpoint.portName);
      return port ? { service, port, ...from(field(endpoint, 'port'), { targetPort: endpoint.port }) } : [];
    });
  });
}

function kubernetesTargets(
  db: Database,
  { namespace, name, ips: [ip = ''] }: WorkloadReference,
  labels: Labels,
): ServiceTarget[] {
  const [entry] = entriesAt(db, namespace, ip);
  if (entry) {
    return servicesSelecting(db, namespace, entry.workload.labels)
      .filter((resource) => canSelect(resource, entry))
      .flatMap((resource) => targetsIn(db, resource, (port) => entryTargetPort(port, entry), entry.ports))
      .filter(({ port }) => port.protocol !== 'UDP');
  }
  const pod = podNamed(db, namespace, name);
  if (!pod) return targetsByLabels(db, namespace, labels);
  // Services without a selector count only for a pod that no Service selects.
  return servicesSelecting(db, namespace, pod.metadata.labels).length
    ? targetsByLabels(db, namespace, pod.metadata.labels, pod)
    : targetsBySlices(db, namespace, ip);
}

/** Each ServiceEntry that sends to the workload, with the workload as that entry sees it. */
function entryMemberships(db: Database, { namespace, ips }: WorkloadReference): (readonly [ServiceEntry, Instance])[] {
  return ips.flatMap((ip) => [
    ...entriesListing(db, `${namespace}/${ip}`).flatMap((entry) =>
      inlineInstances(db, entry).flatMap((instance) => (instance.address === ip ? [[entry, instance] as const] : [])),
    ),
    ...[...entriesAt(db, namespace, ip), ...podsAt(db, namespace, ip)].flatMap((instance) =>
      entriesSelecting(db, namespace, instance.workload.labels).map((entry) => [entry, instance] as const),
    ),
  ]);
}

function entryTargets(db: Database, workload: WorkloadReference): ServiceTarget[] {
  return entryMemberships(db, workload).flatMap(([entry, instance]) =>
    entryServices(db, entry).flatMap((service) =>
      (entry.spec.ports ?? []).map((port) => {
        const endpoint = entryEndpoint(instance, port);
        return { service, port: entryPort(port), ...from(field(endpoint, 'port'), { targetPort: endpoint.port }) };
      }),
    ),
  );
}

/** The service ports that lead to a workload, those of the oldest service first. */
export const serviceTargetsOf = query(
  'serviceTargetsOf',
  (db, workload: WorkloadReference & { readonly labels: Labels }): readonly ServiceTarget[] =>
    [...kubernetesTargets(db, workload, workload.labels), ...entryTargets(db, workload)].sort(
      ({ service: a }, { service: b }) => compareText(a.created, b.created) || compareText(a.host, b.host),
    ),
);

/** The labels that the mesh knows for a workload, which count for more than those that its proxy claims. */
export function registryLabelsOf(db: Database, workload: WorkloadReference): Labels | undefined {
  if (!isDiscovered(db, workload.namespace)) return undefined;
  const instance = podInstance(db, workload.namespace, workload.name) ?? entryMemberships(db, workload)[0]?.[1];
  return instance?.workload.labels;
}
