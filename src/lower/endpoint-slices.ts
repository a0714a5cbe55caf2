// What Kubernetes' two EndpointSlice controllers make: from a Service's selector, and from an Endpoints object.
import { groupBy } from '../base/collections.ts';
import type { FieldPath } from '../base/diagnostic.ts';
import { idOf, type ResourceOf } from '../resources/kinds.ts';
import type { EndpointPort, IpFamily, ServicePort, SliceEndpoint } from '../resources/kubernetes.ts';
import { familyOf } from '../resources/kubernetes-rules.ts';
import { isReady } from '../resources/pod.ts';
import type { Lowered } from './lowered.ts';

type Pod = ResourceOf<'Pod'>;
type Service = ResourceOf<'Service'>;
type Slice = ResourceOf<'EndpointSlice'>;

export const SERVICE_NAME = 'kubernetes.io/service-name';
export const MANAGED_BY = 'endpointslice.kubernetes.io/managed-by';
export const SELECTING = 'endpointslice-controller.k8s.io';
export const MIRRORING = 'endpointslicemirroring-controller.k8s.io';

/** One slice for each address family and each way in which the pods resolve the Service's target ports. */
export function slicesOfPods(service: Service, selected: readonly Pod[]): Lowered<Slice>[] {
  const { ports = [], ipFamilies = [] } = service.spec;
  const pods = selected.filter(({ status }) => status?.phase !== 'Succeeded' && status?.phase !== 'Failed');
  const groups = groupBy(pods, (pod) => ports.map((port) => targetPort(port, pod) ?? 0).join('-'));
  return [...groups].flatMap(([key, members]) => {
    const served = ports.flatMap((port, at) => {
      const number = targetPort(port, members[0]);
      return number
        ? [{ at, port: { name: port.name, port: number, protocol: port.protocol, appProtocol: port.appProtocol } }]
        : [];
    });
    const sourceOf: Lowered['sourceOf'] = ([part, index, field]) => {
      const at = part === 'ports' ? served[Number(index)]?.at : undefined;
      const inPort: FieldPath = field === undefined ? [] : [field === 'port' ? 'targetPort' : field];
      return {
        object: idOf(service),
        path: at === undefined ? ['spec', 'selector'] : ['spec', 'ports', at, ...inPort],
      };
    };
    return ipFamilies.flatMap((family) => {
      const endpoints = members.flatMap((pod) => endpointOf(pod, service, family));
      const slicePorts = served.map(({ port }) => port);
      return endpoints.length
        ? [{ resource: slice(service, SELECTING, key, family, slicePorts, endpoints), sourceOf }]
        : [];
    });
  });
}

function targetPort({ targetPort: target, protocol }: ServicePort, { spec }: Pod): number | undefined {
  if (typeof target === 'number') return target;
  const sidecars = spec.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? [];
  return [...spec.containers, ...sidecars]
    .flatMap(({ ports }) => ports ?? [])
    .find((port) => port.name === target && port.protocol === protocol)?.containerPort;
}

function endpointOf(pod: Pod, service: Service, family: IpFamily): SliceEndpoint[] {
  const ip = pod.status?.podIPs?.find((candidate) => familyOf(candidate.ip) === family)?.ip;
  if (!ip) return [];
  const { name, namespace, deletionTimestamp } = pod.metadata;
  const serving = isReady(pod);
  const terminating = deletionTimestamp !== undefined;
  return [
    {
      addresses: [ip],
      conditions: { ready: service.spec.publishNotReadyAddresses || (serving && !terminating), serving, terminating },
      hostname: pod.spec.subdomain === service.metadata.name ? pod.spec.hostname : undefined,
      nodeName: pod.spec.nodeName,
      targetRef: { kind: 'Pod', name, namespace },
    },
  ];
}

/** For a Service without a selector. */
export function slicesOfEndpoints(service: Service, mirrored: ResourceOf<'Endpoints'>): Lowered<Slice>[] {
  if (mirrored.metadata.labels?.['endpointslice.kubernetes.io/skip-mirror'] === 'true') return [];
  return (mirrored.subsets ?? []).flatMap((subset, at) => {
    const members = (['addresses', 'notReadyAddresses'] as const).flatMap((list) =>
      (subset[list] ?? []).map(({ ip, ...rest }, index) => ({
        family: familyOf(ip),
        path: [list, index],
        endpoint: { addresses: [ip], conditions: { ready: list === 'addresses' }, ...rest },
      })),
    );
    return [...groupBy(members, ({ family }) => family)].map(([family, group]) => ({
      resource: slice(
        service,
        MIRRORING,
        String(at),
        family,
        subset.ports,
        group.map(({ endpoint }) => endpoint),
      ),
      sourceOf: (path: FieldPath) => ({
        object: idOf(mirrored),
        path: ['subsets', at, ...(path[0] === 'endpoints' ? (group[Number(path[1])]?.path ?? []) : path)],
      }),
    }));
  });
}

function slice(
  { metadata: { name, namespace } }: Service,
  controller: string,
  key: string,
  addressType: IpFamily,
  ports: readonly EndpointPort[] | undefined,
  endpoints: readonly SliceEndpoint[],
): Slice {
  // The capitals of the family keep the name apart from any that a user can write.
  const metadata = {
    name: `${name}-${addressType}-${key}`,
    namespace,
    labels: { [SERVICE_NAME]: name, [MANAGED_BY]: controller },
  };
  return { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', metadata, addressType, ports, endpoints };
}
