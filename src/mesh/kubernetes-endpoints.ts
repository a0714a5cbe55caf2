import { uniqueBy } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { field, from } from '../base/origin.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import type { ServicePort, SliceEndpoint } from '../resources/kubernetes.ts';
import type { Endpoint, Health } from './endpoint.ts';
import { type Instance, podNamed, podsAt, selectedEntries } from './instances.ts';
import { isIp } from './ip.ts';
import { objects } from './objects.ts';
import { hasPersistentSessions } from './service.ts';
import { networkOf, podWorkload, unknownWorkload, type Workload } from './workload.ts';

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
function workloadBehind(
  db: Database,
  namespace: string,
  { targetRef }: SliceEndpoint,
  address: string,
): Workload | undefined {
  if (targetRef?.kind !== 'Pod')
    return podsAt(db, namespace, address)[0]?.workload ?? unknownWorkload(networkOf(db, {}));
  const pod = podNamed(db, targetRef.namespace ?? '', targetRef.name ?? '');
  return pod && podWorkload(db, pod);
}

export function sliceEndpoints(db: Database, namespace: string, name: string): Endpoint[] {
  const persistentSessions = hasPersistentSessions(objects('Service').named(db, namespace, name)?.metadata ?? {});
  const endpoints = slicesOf(db, `${namespace}/${name}`).flatMap(({ endpoints = [], ports = [] }) =>
    endpoints.flatMap((member) =>
      member.addresses.flatMap((address) => {
        const workload = workloadBehind(db, namespace, member, address);
        if (!workload) return [];
        return ports.map((port) => ({
          ...from(field(member, 'addresses'), { address }),
          ...from(field(member, 'conditions'), { health: healthOf(member, persistentSessions) }),
          ...from(field(port, 'port'), { port: port.port ?? 0 }),
          ...from(field(port, 'name'), { portName: port.name ?? '' }),
          workload,
        }));
      }),
    ),
  );
  // An endpoint that moves between slices is in both for a moment.
  return uniqueBy(endpoints, ({ address, portName }) => `${address} ${portName}`);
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

/** The WorkloadEntries that a Service selects. */
export function selectedEndpoints(db: Database, service: KubernetesService): Endpoint[] {
  const { selector, ports = [] } = service.spec;
  const instances = selectedEntries(db, service.metadata.namespace, selector).filter((each) =>
    canSelect(service, each),
  );
  return ports.flatMap((servicePort) =>
    instances.flatMap((instance) => {
      const port = entryTargetPort(servicePort, instance);
      if (port === undefined) return [];
      return {
        ...from([field(instance, 'address'), field(service.spec, 'selector')], { address: instance.address }),
        ...from([instance.ports, field(servicePort, 'targetPort')], { port }),
        portName: servicePort.name ?? '',
        workload: instance.workload,
      };
    }),
  );
}
