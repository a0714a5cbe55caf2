import { compareText, groupBy, unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { entryServices } from '../../mesh/entry-services.ts';
import { kubernetesService } from '../../mesh/kubernetes-services.ts';
import { objects } from '../../mesh/objects.ts';
import { type MtlsMode, mtlsModes } from '../../mesh/peer-authentication.ts';
import type { Service } from '../../mesh/service.ts';
import { podWorkload } from '../../mesh/workload.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { type ResolvedProxy, resolveProxy } from '../../view/proxy.ts';

interface GraphWorkload {
  readonly name: string;
  readonly proxies: readonly string[];
}

/** A service with the workloads behind it, or a gateway or a workload that is behind none. */
export interface GraphNode {
  /** A service's host, or else `WORKLOAD.NAMESPACE`. */
  readonly id: string;
  readonly kind: 'gateway' | 'service' | 'workload' | 'external';
  readonly name: string;
  readonly namespace: string;
  readonly object?: ObjectId;
  /** A service's first. */
  readonly port?: number;
  readonly workloads: readonly GraphWorkload[];
  /** The modes of mutual TLS on the ports that its sidecars serve. */
  readonly mtls: readonly MtlsMode[];
}

export interface Member extends GraphNode {
  readonly members: readonly ResolvedProxy[];
}

/** As the metrics name it. */
function workloadName(db: Database, { namespace, name, metadata }: ResolvedProxy): string {
  const pod = objects('Pod').named(db, namespace, name);
  return pod ? podWorkload(db, pod).name : (metadata.WORKLOAD_NAME ?? name);
}

function modesOf(db: Database, proxy: ResolvedProxy, host?: string): MtlsMode[] {
  if (proxy.role === 'gateway') return [];
  const { mode, ports } = mtlsModes(db, proxy.namespace, proxy.labels);
  if (host === undefined) return [mode];
  return proxy.targets.flatMap(({ service, targetPort }) => (service.host === host ? (ports[targetPort] ?? mode) : []));
}

function servicesOf(db: Database): Service[] {
  const own = objects('Service')
    .all(db)
    .map((resource) => kubernetesService(db, resource));
  const entries = objects('ServiceEntry')
    .all(db)
    .flatMap((entry) => entryServices(db, entry));
  return [...groupBy([...own, ...entries], ({ host }) => host).values()].map(([first]) => first);
}

export function nodesOf(db: Database, identities: readonly ProxyIdentity[]): Member[] {
  const proxies = identities.map((identity) => resolveProxy(db, identity));
  const behind = groupBy(
    proxies.flatMap((proxy) =>
      unique(proxy.targets.map(({ service }) => service.host)).map((host) => ({ host, proxy })),
    ),
    ({ host }) => host,
  );
  const staff = (members: readonly ResolvedProxy[], host?: string): Pick<Member, 'members' | 'workloads' | 'mtls'> => ({
    members,
    workloads: [...groupBy(members, (proxy) => workloadName(db, proxy))].map(([name, replicas]) => ({
      name,
      proxies: replicas.map(({ id }) => id),
    })),
    mtls: unique(members.flatMap((proxy) => modesOf(db, proxy, host))).sort(),
  });
  const services = servicesOf(db).map(({ host, name, namespace, object, ports, meshExternal, resolution }): Member => {
    const members = behind.get(host)?.map(({ proxy }) => proxy) ?? [];
    const isGateway = members.length > 0 && members.every(({ role }) => role === 'gateway');
    const kind = isGateway ? 'gateway' : meshExternal || resolution === 'alias' ? 'external' : 'service';
    return { id: host, kind, name, namespace, object, port: ports[0]?.port, ...staff(members, host) };
  });
  const alone = groupBy(
    proxies.filter(({ targets }) => !targets.length),
    (proxy) => `${workloadName(db, proxy)}.${proxy.namespace}`,
  );
  const others = [...alone].map(([id, members]): Member => {
    const [first] = members;
    const kind = first.role === 'gateway' ? 'gateway' : 'workload';
    return { id, kind, name: workloadName(db, first), namespace: first.namespace, ...staff(members) };
  });
  return [...services, ...others].sort((a, b) => compareText(a.namespace, b.namespace) || compareText(a.id, b.id));
}
