import { unique } from '../base/collections.ts';
import { condition, field, from } from '../base/origin.ts';
import { query } from '../base/query.ts';
import { hostsOverlap, hostWithin } from '../mesh/host.ts';
import { parseProtocol } from '../mesh/protocol.ts';
import type { Service, ServicePort } from '../mesh/service.ts';
import { hasRivalServices, servicesVisibleTo, visibleServicesIn } from '../mesh/services.ts';
import {
  MESH_GATEWAY,
  meshVirtualServicesIn,
  type VirtualService,
  virtualServicesFor,
} from '../mesh/virtual-services.ts';
import type { Istio } from '../resources/istio.ts';

/** One egress listener of a Sidecar, as seen from one namespace. */
export interface Egress {
  readonly namespace: string;
  /** A namespace, or `*`, with a host pattern. */
  readonly imports: readonly (readonly [string, string])[];
  /** The one port that it listens on, in place of the services' own. 0 is a Unix socket. */
  readonly port?: ServicePort;
  /** The only service port that it imports. */
  readonly onlyPort?: number;
  readonly bind?: string;
  readonly uncaptured?: boolean;
}

export function egressOf(spec: Istio<'istio.networking.v1alpha3.IstioEgressListener'>, namespace: string): Egress {
  const port = spec.port && {
    name: spec.port.name ?? '',
    port: spec.port.number ?? 0,
    protocol: parseProtocol(spec.port.protocol ?? ''),
  };
  return from(spec, {
    namespace,
    imports: (spec.hosts ?? []).map((entry) => {
      const [owner = '', host = ''] = entry.split('/');
      return [owner === '.' ? namespace : owner, host] as const;
    }),
    port,
    onlyPort: port?.protocol === 'HTTP_PROXY' ? undefined : spec.port?.number,
    bind: spec.bind,
    uncaptured: spec.captureMode === 'NONE' || spec.bind?.startsWith('unix://'),
  });
}

export const importsEverything = ({ imports }: Egress): boolean =>
  imports.some(([owner, host]) => owner === '*' && host === '*');

export const importsAllWhole = (egress: Egress): boolean =>
  egress.imports.length === 1 && importsEverything(egress) && !egress.onlyPort;

/** The namespaces that it imports from, unless that is all of them. */
function ownersOf({ imports }: Egress): string[] | undefined {
  const owners = unique(imports.map(([owner]) => owner));
  return owners.includes('*') ? undefined : owners;
}

/** The host patterns for one namespace: those that name it, or else those for any namespace, that cover `host`. */
function patternsCovering({ imports }: Egress, { namespace, host }: Service): string[] | undefined {
  return [namespace, '*']
    .map((wanted) => imports.flatMap(([owner, pattern]) => (owner === wanted ? [pattern] : [])))
    .find((patterns) => patterns.some((pattern) => hostWithin(host, pattern)));
}

export function importsService(egress: Egress, service: Service): boolean {
  return patternsCovering(egress, service) !== undefined;
}

export function withPorts(service: Service, numbers: readonly (number | undefined)[]): Service | undefined {
  const ports = service.ports.filter(({ port }) => numbers.includes(port));
  if (!ports.length) return undefined;
  return ports.length === service.ports.length ? service : { ...service, ports };
}

function imported(egress: Egress, whole: Service): Service | undefined {
  if (importsAllWhole(egress)) return whole;
  const patterns = patternsCovering(egress, whole);
  const service = patterns && (egress.onlyPort ? withPorts(whole, [egress.onlyPort]) : whole);
  if (!patterns || !service) return undefined;
  const aliases = service.aliases?.filter(({ host }) => patterns.some((pattern) => hostWithin(host, pattern)));
  const visible = aliases?.length === service.aliases?.length ? service : { ...service, aliases };
  return from(condition(field(egress, 'imports')), visible);
}

/** Of several namespaces that define a host, one counts: the viewer's own, then Kubernetes', then the first. */
function oneNamespacePerHost(services: readonly Service[], viewer: string): readonly Service[] {
  const rank = ({ namespace, registry }: Service): number =>
    namespace === viewer ? 2 : registry === 'kubernetes' ? 1 : 0;
  const chosen = new Map<string, Service>();
  for (const service of services) {
    const rival = chosen.get(service.host);
    if (!rival || rank(service) > rank(rival)) chosen.set(service.host, service);
  }
  if (chosen.size === services.length) return services;
  return services.filter(({ host, namespace }) => chosen.get(host)?.namespace === namespace);
}

export const egressServices = query('egress services', (db, egress: Egress): readonly Service[] => {
  const owners = ownersOf(egress);
  const visible = owners ? visibleServicesIn(db, owners, egress.namespace) : servicesVisibleTo(db, egress.namespace);
  if (importsAllWhole(egress) && !hasRivalServices(db)) return visible;
  return oneNamespacePerHost(
    visible.flatMap((service) => imported(egress, service) ?? []),
    egress.namespace,
  );
});

export const egressVirtualServices = query(
  'egress virtual services',
  (db, egress: Egress): readonly VirtualService[] => {
    const owners = ownersOf(egress);
    const visible = owners
      ? meshVirtualServicesIn(db, owners, egress.namespace)
      : virtualServicesFor(db, MESH_GATEWAY, egress.namespace);
    if (importsEverything(egress)) return visible;
    return visible.filter(({ namespace, hosts }) =>
      egress.imports.some(
        ([owner, pattern]) =>
          (owner === '*' || owner === namespace) && hosts.some((host) => hostsOverlap(host, pattern)),
      ),
    );
  },
);
