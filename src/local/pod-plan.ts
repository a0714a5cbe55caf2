import { compareText, unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import type { Diagnostic, ObjectId } from '../base/diagnostic.ts';
import { canonicalHost } from '../mesh/ip.ts';
import { selects } from '../mesh/labels.ts';
import { objects } from '../mesh/objects.ts';
import { idOf, type ResourceOf } from '../resources/kinds.ts';
import { proxyContainer } from '../resources/pod.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { identityOfPod } from '../view/pod-identity.ts';
import {
  ADDRESS,
  type ApplicationPlan,
  applicationContainers,
  COMMAND,
  planApplication,
  tcpPorts,
} from './application-plan.ts';

/** What `up` runs for one pod. */
export interface PodPlan {
  /** `POD.NAMESPACE`. */
  readonly id: string;
  readonly object: ObjectId;
  readonly namespace: string;
  readonly ips: readonly string[];
  /** Absent for a pod outside the mesh. */
  readonly proxy?: ProxyIdentity;
  readonly application: ApplicationPlan;
  /** For a gateway, the pod's port behind each port of its Services. */
  readonly gatewayPorts: ReadonlyMap<number, number>;
}

type Pod = ResourceOf<'Pod'>;

export const podIps = ({ status }: Pod): string[] => (status?.podIPs ?? []).map(({ ip }) => canonicalHost(ip));

const slicesAt = objects('EndpointSlice').index(({ endpoints = [] }) =>
  unique(endpoints.flatMap(({ addresses }) => addresses.map(canonicalHost))),
);

/** Pairs of a Service's port and the pod's port that it leads to. */
function servicePorts(db: Database, pod: Pod): [number, number][] {
  return podIps(pod)
    .flatMap((ip) => slicesAt(db, ip))
    .flatMap(({ metadata, ports = [] }) => {
      const service = objects('Service').named(
        db,
        metadata.namespace,
        metadata.labels?.['kubernetes.io/service-name'] ?? '',
      );
      return (service?.spec.ports ?? []).flatMap(({ name = '', port, protocol }): [number, number][] => {
        const target = ports.find((candidate) => (candidate.name ?? '') === name)?.port;
        return target && protocol === 'TCP' ? [[port, target]] : [];
      });
    });
}

function entryPorts(db: Database, { metadata }: Pod): number[] {
  return objects('ServiceEntry')
    .inNamespace(db, metadata.namespace)
    .filter(({ spec }) => spec.workloadSelector && selects(spec.workloadSelector.labels, metadata.labels))
    .flatMap(({ spec }) => (spec.ports ?? []).flatMap(({ number, targetPort }) => targetPort ?? number ?? []));
}

/** Without `up`'s own annotations, so that editing them restarts no Envoy. */
function proxyOf(pod: Pod): ProxyIdentity | undefined {
  const identity = identityOfPod(pod);
  if (!identity) return undefined;
  const { [COMMAND]: _command, [ADDRESS]: _address, ...annotations } = identity.annotations;
  return { ...identity, annotations, extensions: 'stock' };
}

function planPod(db: Database, pod: Pod, allowCommands: boolean, report: (diagnostic: Diagnostic) => void): PodPlan {
  const { name, namespace } = pod.metadata;
  const proxy = proxyOf(pod);
  const gateway = proxy?.role === 'gateway' ? proxyContainer(pod) : undefined;
  const served = servicePorts(db, pod);
  const ports = applicationContainers(pod).flatMap(tcpPorts);
  if (!gateway) ports.push(...served.map(([, target]) => target), ...entryPorts(db, pod));
  // A gateway that no Service selects is reached on its own ports.
  const exposed = gateway && (served.length ? served : tcpPorts(gateway).map((port): [number, number] => [port, port]));
  return {
    id: `${name}.${namespace}`,
    object: idOf(pod),
    namespace,
    ips: podIps(pod),
    proxy,
    application: planApplication(pod, unique(ports), allowCommands, report),
    gatewayPorts: new Map(exposed?.sort(([a], [b]) => a - b)),
  };
}

/** A plan for each running pod, by id. */
export function planPods(db: Database, allowCommands: boolean, report: (diagnostic: Diagnostic) => void): PodPlan[] {
  return objects('Pod')
    .all(db)
    .filter(({ status }) => status?.podIP && status.phase !== 'Succeeded' && status.phase !== 'Failed')
    .map((pod) => planPod(db, pod, allowCommands, report))
    .sort((a, b) => compareText(a.id, b.id));
}
