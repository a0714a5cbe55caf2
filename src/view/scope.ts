import { chunkwise } from '../base/chunks.ts';
import { compareText, groupBy, unique, uniqueBy } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { equal } from '../base/equal.ts';
import { firewall, query } from '../base/query.ts';
import type { Service } from '../mesh/service.ts';
import {
  hasRivalServices,
  isVisibleTo,
  namespacesWithOwnServices,
  servicesVisibleTo,
  servicesWithHost,
} from '../mesh/services.ts';
import type { Destination, VirtualService } from '../mesh/virtual-services.ts';
import { commonScope } from './common-view.ts';
import {
  type Egress,
  egressServices,
  egressVirtualServices,
  importsAllWhole,
  importsService,
  withPorts,
} from './egress.ts';

/** What a proxy can see of the mesh. */
export interface Scope {
  readonly namespace: string;
  /** A gateway has none: it sees all that is exported to its namespace. */
  readonly egress?: readonly Egress[];
}

interface RouteTarget {
  readonly host: string;
  readonly port: number | undefined;
  /** The only client namespaces that the rule can match. */
  readonly sources?: readonly string[];
}

export function targetsOf({ http = [], tcp = [], tls = [] }: VirtualService): RouteTarget[] {
  const targets = (destinations: readonly (Destination | undefined)[], sources?: readonly string[]): RouteTarget[] =>
    destinations.flatMap((each) => (each?.host ? [{ host: each.host, port: each.port?.number, sources }] : []));
  return [
    ...http.flatMap(({ match = [], route = [], mirrors = [], mirror }) => {
      const sources = match.flatMap((each) => each.sourceNamespace ?? []);
      const destinations = [...route, ...mirrors].map((each) => each.destination);
      return targets([...destinations, mirror], sources.length ? sources : undefined);
    }),
    ...[...tcp, ...tls].flatMap(({ route = [] }) => targets(route.map((each) => each.destination))),
  ];
}

const targetsOfSome = chunkwise('some route targets', (_db, some: readonly VirtualService[]) => some.map(targetsOf));

// Keyed by the list, which most namespaces share.
const targetsOfAll = query('route targets', (db, all: readonly VirtualService[]) => targetsOfSome(db, all));

const egressTargets = firewall('egress route targets', (db, egress: Egress) =>
  targetsOfAll(db, egressVirtualServices(db, egress)),
);

/** A route's destination is in scope even where no egress host names it. */
function routedServices(db: Database, egress: Egress): Service[] {
  const { namespace } = egress;
  return egressTargets(db, egress).flatMap((targets) => {
    const reachable = targets.filter(({ sources }) => sources?.includes(namespace) ?? true);
    return [...groupBy(reachable, ({ host }) => host)].flatMap(([host, uses]) => {
      const candidates = servicesWithHost(db, host);
      const service =
        candidates.find((each) => each.namespace === namespace) ??
        candidates
          .filter((each) => isVisibleTo(db, each, namespace))
          .sort((a, b) => compareText(a.namespace, b.namespace))[0];
      const ports = egress.onlyPort ? [egress.onlyPort] : unique(uses.map(({ port }) => port));
      return (service && (ports.includes(undefined) ? service : withPorts(service, ports))) ?? [];
    });
  });
}

/** A Kubernetes Service hides a ServiceEntry of its host. Services that differ only in ports add up. */
function combine(first: Service, next: Service): Service {
  if (first === next) return first;
  if (first.registry !== next.registry) return first.registry === 'kubernetes' ? first : next;
  const traits = ({ namespace, resolution, labels, selector, exportTo }: Service): unknown => [
    [namespace, resolution, labels ?? {}, selector ?? {}],
    exportTo?.toSorted(),
  ];
  const added = next.ports.filter(({ port }) => !first.ports.some((known) => known.port === port));
  if (!added.length || !equal(traits(first), traits(next))) return first;
  return { ...first, ports: [...first.ports, ...uniqueBy(added, ({ port }) => port)] };
}

const servicesByHost = query('scope', (db, { namespace, egress }: Scope): ReadonlyMap<string, Service> => {
  const all =
    egress?.flatMap((each) => [...egressServices(db, each), ...routedServices(db, each)]) ??
    servicesVisibleTo(db, namespace);
  const byHost = new Map<string, Service>();
  for (const service of all) byHost.set(service.host, combine(byHost.get(service.host) ?? service, service));
  return byHost;
});

/** Whether nothing has to be left out of what its namespace sees, added to that or combined. */
function isAllThatIsVisible(db: Database, { namespace, egress }: Scope): boolean {
  if (egress && (egress.length !== 1 || !egress.every(importsAllWhole))) return false;
  return !hasRivalServices(db) && (!egress || !namespacesWithOwnServices(db).has(namespace));
}

const listedServices = query('services in scope', (db, scope: Scope) =>
  isAllThatIsVisible(db, scope) ? servicesVisibleTo(db, scope.namespace) : [...servicesByHost(db, scope).values()],
);

/** One service for each host in scope. */
export function scopeServices(db: Database, scope: Scope): readonly Service[] {
  return listedServices(db, commonScope(db, scope));
}

export function serviceInScope(db: Database, scope: Scope, host: string): Service | undefined {
  const [service, rival] = servicesWithHost(db, host);
  if (!service) return undefined;
  // The usual case does not read the whole scope, so that other services come and go without disturbing the caller.
  const isPlain = !rival && service.registry === 'kubernetes' && isVisibleTo(db, service, scope.namespace);
  const [first] = scope.egress ?? [];
  if (isPlain && (!first || (!first.onlyPort && importsService(first, service)))) return service;
  return servicesByHost(db, commonScope(db, scope)).get(host);
}
