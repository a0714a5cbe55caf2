import { chunkwise } from '../base/chunks.ts';
import { compareText, groupBy, keepList, unique, withSorted } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { firewall, query } from '../base/query.ts';
import type { Resource, ResourceOf } from '../resources/kinds.ts';
import { entriesWithHost, entryServices } from './entry-services.ts';
import { kubernetesService, kubernetesServiceWithHost } from './kubernetes-services.ts';
import { type ObjectTable, objects } from './objects.ts';
import type { Service } from './service.ts';
import { meshSettings } from './settings.ts';

/** Conflicts between services go to the first in this order. */
function byAge(a: Service, b: Service): number {
  return compareText(a.created, b.created) || compareText(a.name, b.name) || compareText(a.namespace, b.namespace);
}

const kubernetesServices = chunkwise('kubernetes services', (db, resources: readonly ResourceOf<'Service'>[]) =>
  resources.map((resource) => kubernetesService(db, resource)),
);

function servicesAmong(
  db: Database,
  list: <Value extends Resource>(table: ObjectTable<Value>) => readonly Value[],
): readonly Service[] {
  const ofEntries = list(objects('ServiceEntry')).flatMap((entry) => entryServices(db, entry));
  return withSorted(kubernetesServices(db, list(objects('Service'))), ofEntries, byAge);
}

export const allServices = query('all services', (db) => servicesAmong(db, (table) => table.all(db)));

/** Whom a service is listed for: `['*']`, or namespaces by name. */
function audienceOf(db: Database, { exportTo, namespace }: Service): readonly string[] {
  if (!exportTo) {
    // istiod reads only `.` and `*` in the default, and `.` wins.
    const defaults = meshSettings(db).defaultServiceExportTo ?? ['*'];
    return defaults.includes('.') ? [namespace] : defaults.includes('*') ? ['*'] : [];
  }
  if (exportTo.includes('*')) return ['*'];
  return exportTo.includes('~') ? [] : unique(exportTo.map((target) => (target === '.' ? namespace : target)));
}

export function isVisibleTo(db: Database, service: Service, namespace: string): boolean {
  return audienceOf(db, service).some((target) => target === '*' || target === namespace);
}

const isPublic = (db: Database, service: Service): boolean => audienceOf(db, service)[0] === '*';

const publicAmong = chunkwise('some public services', (db, services: readonly Service[]) =>
  keepList(
    services,
    services.filter((service) => isPublic(db, service)),
  ),
);

/** Those that not every namespace sees, or not alike. */
const specialAmong = chunkwise('some special services', (db, services: readonly Service[]) =>
  services.filter((service) => !isPublic(db, service) || service.resolution === 'alias'),
);

const publicServices = query('public services', (db) => publicAmong(db, allServices(db)));
const specialServices = firewall('special services', (db) => specialAmong(db, allServices(db)));

const servicesByAudience = query('servicesByAudience', (db) =>
  groupBy(
    specialServices(db).flatMap((service) => audienceOf(db, service).map((target) => ({ target, service }))),
    ({ target }) => target,
  ),
);

/** The services whose host has another definition too. Only a ServiceEntry can give it one. */
const rivalServices = query('rival services', (db): readonly Service[] => {
  const entries = objects('ServiceEntry').all(db);
  const byHost = groupBy(
    entries.flatMap((entry) => entryServices(db, entry)),
    ({ host }) => host,
  );
  return [...byHost].flatMap(([host, ofEntries]) => {
    const resource = kubernetesServiceWithHost(db, host);
    const all = resource ? [kubernetesService(db, resource), ...ofEntries] : ofEntries;
    return all.length > 1 ? all : [];
  });
});

export const hasRivalServices = query('has rival services', (db) => rivalServices(db).length > 0);

/** The namespaces that own a service which is private, an alias or one of several for its host, or are sent one by name. */
export const namespacesWithOwnServices = query(
  'namespacesWithOwnServices',
  (db): ReadonlySet<string> =>
    new Set(
      [...specialServices(db), ...rivalServices(db)].flatMap((service) => [
        service.namespace,
        ...audienceOf(db, service),
      ]),
    ),
);

const servicesListedFor = query(
  'servicesListedFor',
  (db, target: string): readonly Service[] =>
    servicesByAudience(db)
      .get(target)
      ?.map(({ service }) => service) ?? [],
);

const ownFirst = (services: readonly Service[], namespace: string): Service[] =>
  services.toSorted((a, b) => Number(b.namespace === namespace) - Number(a.namespace === namespace));

/** Its own private services, those exported to it by name, then the public ones. Most namespaces share one list. */
export const servicesVisibleTo = query('servicesVisibleTo', (db, namespace: string): readonly Service[] => {
  const named = servicesListedFor(db, namespace);
  const everywhere = publicServices(db);
  return named.length ? [...ownFirst(named, namespace), ...everywhere] : everywhere;
});

const servicesIn = query('servicesIn', (db, namespace: string): readonly Service[] =>
  servicesAmong(db, (table) => table.inNamespace(db, namespace)),
);

/** The part of `servicesVisibleTo` that some namespaces own. It reads nothing of the other namespaces. */
export function visibleServicesIn(db: Database, owners: readonly string[], to: string): readonly Service[] {
  const owned = owners.flatMap((owner) => servicesIn(db, owner)).sort(byAge);
  const listedFor = (target: string): Service[] => owned.filter((service) => audienceOf(db, service).includes(target));
  return [...ownFirst(listedFor(to), to), ...listedFor('*')];
}

/** Every definition of a host, the oldest first. */
export function definitionsOf(db: Database, host: string): Service[] {
  const resource = kubernetesServiceWithHost(db, host);
  const definitions = resource ? [kubernetesService(db, resource)] : [];
  for (const entry of entriesWithHost(db, host))
    definitions.push(...entryServices(db, entry).filter((service) => service.host === host));
  return definitions.sort(byAge);
}

/** The service of this host in each namespace that has one: Kubernetes' own, or else the oldest. */
export const servicesWithHost = query('servicesWithHost', (db, host: string): readonly Service[] =>
  [...groupBy(definitionsOf(db, host), ({ namespace }) => namespace).values()].map(
    (rivals) => rivals.find(({ registry }) => registry === 'kubernetes') ?? rivals[0],
  ),
);
