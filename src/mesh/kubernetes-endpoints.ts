import { chunkwise, concatenated, perChunk } from '../base/chunks.ts';
import { flattened, uniqueBy } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { condition, field, from } from '../base/origin.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import type { ServicePort, SliceEndpoint } from '../resources/kubernetes.ts';
import type { Endpoint, Health } from './endpoint.ts';
import { type Instance, podInstance, podsAt, selectedEntries } from './instances.ts';
import { isIp } from './ip.ts';
import { objects } from './objects.ts';
import { hasPersistentSessions } from './service.ts';
import { networkOf, unknownWorkload } from './workload.ts';

type Slice = ResourceOf<'EndpointSlice'>;
type KubernetesService = ResourceOf<'Service'>;

/** The name of the Service that a slice belongs to, unless the mesh does not read the slice. */
export function sliceOwner({ metadata: { labels }, addressType }: Slice): string | undefined {
  const imported = labels?.['multicluster.kubernetes.io/service-name'] !== undefined;
  return imported || addressType === 'FQDN' ? undefined : labels?.['kubernetes.io/service-name'];
}

const slicesOf = objects('EndpointSlice').index((slice) => {
  const owner = sliceOwner(slice);
  return owner ? [`${slice.metadata.namespace}/${owner}`] : [];
});

function healthOf({ conditions }: SliceEndpoint, persistentSessions: boolean): Health {
  // Unlike Kubernetes, istiod takes an absent `terminating` for true.
  const { ready = true, serving = true, terminating = true } = conditions ?? {};
  if (ready) return 'healthy';
  if (!terminating) return 'unhealthy';
  return serving && persistentSessions ? 'draining' : 'terminating';
}

/** An endpoint that names a Pod waits for that Pod, without which its identity is not known. */
function instanceAt(db: Database, namespace: string, member: SliceEndpoint, address: string): Instance | undefined {
  const { targetRef } = member;
  const listed = from(field(member, 'addresses'), { address });
  if (targetRef?.kind !== 'Pod') {
    return { ...listed, workload: podsAt(db, namespace, address)[0]?.workload ?? unknownWorkload(networkOf(db, {})) };
  }
  const pod = podInstance(db, targetRef.namespace ?? '', targetRef.name ?? '');
  return pod && { ...from(field(pod, 'address'), listed), workload: pod.workload };
}

type SlicePort = Pick<Endpoint, 'port' | 'portName'>;

const listedEndpoints = chunkwise(
  'endpoints of a slice',
  (
    db,
    members: readonly SliceEndpoint[],
    namespace: string,
    ports: readonly SlicePort[],
    persistentSessions: boolean,
  ) => {
    const endpoints: Endpoint[] = [];
    for (const member of members) {
      const health = from(field(member, 'conditions'), { health: healthOf(member, persistentSessions) });
      for (const address of member.addresses) {
        const instance = instanceAt(db, namespace, member, address);
        if (instance) for (const port of ports) endpoints.push({ ...instance, ...health, ...port });
      }
    }
    return endpoints;
  },
);

const keyOf = ({ address, portName }: Endpoint): string => `${address} ${portName}`;
const keysOf = perChunk((endpoints: readonly Endpoint[]) => endpoints.map(keyOf));

export function sliceEndpoints(db: Database, namespace: string, name: string): readonly Endpoint[] {
  const service = objects('Service').named(db, namespace, name);
  const persistentSessions = hasPersistentSessions(service?.metadata ?? {});
  // With a selector, the slices are made from the Service, so that is where a port was chosen.
  const chosenPorts = (service?.spec.selector && service.spec.ports) ?? [];
  const lists = slicesOf(db, `${namespace}/${name}`).map(({ endpoints: members = [], ports = [] }) => {
    const slicePorts = ports.map((port) => {
      const chosen = chosenPorts.find((each) => (each.name ?? '') === (port.name ?? ''));
      return {
        ...from([field(chosen, 'targetPort'), field(port, 'port')], { port: port.port ?? 0 }),
        ...from(field(port, 'name'), { portName: port.name ?? '' }),
      };
    });
    return listedEndpoints(db, members, namespace, slicePorts, persistentSessions);
  });
  const endpoints = concatenated(lists);
  // An endpoint that moves between slices is in both for a moment.
  return new Set(flattened(keysOf(endpoints))).size < endpoints.length ? uniqueBy(endpoints, keyOf) : endpoints;
}

/** A Service can send to a WorkloadEntry only if it balances over addresses. */
export function canSelect({ spec }: KubernetesService, { address }: Instance): boolean {
  return spec.type !== 'ExternalName' && spec.clusterIP !== 'None' && (address === '' || isIp(address));
}

/** A WorkloadEntry's own port of that name comes first. A named target port has nothing to fall back on. */
export function entryTargetPort({ name, targetPort }: ServicePort, { ports }: Instance): number | undefined {
  const key = typeof targetPort === 'string' ? targetPort : (name ?? '');
  if (ports && Object.hasOwn(ports, key)) return ports[key];
  return typeof targetPort === 'number' ? targetPort : undefined;
}

/** Most namespaces have none, and need no search. */
const hasEntries = objects('WorkloadEntry').census(({ metadata }) => [metadata.namespace, '']);

/** The WorkloadEntries that a Service selects. */
export function selectedEndpoints(db: Database, service: KubernetesService): Endpoint[] {
  if (!hasEntries(db, service.metadata.namespace)) return [];
  const { selector, ports = [] } = service.spec;
  const instances = selectedEntries(db, service.metadata.namespace, selector).filter((each) =>
    canSelect(service, each),
  );
  return ports.flatMap((servicePort) =>
    instances.flatMap((instance) => {
      const port = entryTargetPort(servicePort, instance);
      if (port === undefined) return [];
      return {
        ...from([field(instance, 'address'), condition(field(service.spec, 'selector'))], {
          address: instance.address,
        }),
        ...from([instance.ports, field(servicePort, 'targetPort')], { port }),
        portName: servicePort.name ?? '',
        workload: instance.workload,
      };
    }),
  );
}
