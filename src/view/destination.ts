import { byIdentity } from '../base/cached.ts';
import { present, unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { equal } from '../base/equal.ts';
import { intern, query } from '../base/query.ts';
import { type DestinationRule, hostOf, rulesForHost, withIngressSubsets } from '../mesh/destination-rules.ts';
import { earlyRulesFor, withEarlyRules } from '../mesh/early-rules.ts';
import { hostWithin, isWildcard } from '../mesh/host.ts';
import { type Labels, selects } from '../mesh/labels.ts';
import { objects } from '../mesh/objects.ts';
import type { Service } from '../mesh/service.ts';
import { rootNamespace } from '../mesh/settings.ts';

export type { DestinationRule };

export interface RuleClient {
  readonly namespace: string;
  /** Without labels, no rule with a `workloadSelector` applies, as on a proxy's inbound side. */
  readonly labels?: Labels;
}

/**
 * Some services and their rules. It names no client, so clients whose rules come out the same share it, and with it
 * all that is built from it, across namespaces.
 */
export interface Destinations {
  readonly services: readonly Service[];
  /** By host, the rules that differ from `commonRuleFor`. Null where the client has none. */
  readonly overrides: ReadonlyMap<string, DestinationRule | null>;
}

/** The client's own namespace comes first, then the service's, then the root namespace. */
export function findRule(
  db: Database,
  client: RuleClient | undefined,
  host: string,
  owner: string,
): DestinationRule | undefined {
  const root = rootNamespace(db);
  const exportedBy = (namespace: string): readonly DestinationRule[] =>
    rulesForHost(db, namespace, host, 'exported').filter(
      ({ exportTo }) => !exportTo.length || exportTo.some((target) => target === '*' || target === client?.namespace),
    );
  let rules = client ? rulesForHost(db, client.namespace, host, client.namespace === root ? 'private' : 'local') : [];
  if (!rules.length) rules = exportedBy(owner);
  if (!rules.length) rules = exportedBy(root);
  const labels = client?.labels;
  return (
    rules.find(({ selector }) => selector && labels && selects(selector, labels)) ??
    rules.findLast(({ selector }) => !selector)
  );
}

const ruleForHost = query('ruleForHost', (db, client: RuleClient, host: string, owner: string) =>
  withIngressSubsets(db, withEarlyRules(db, findRule(db, client, host, owner), client, host), client, host),
);

/** The rule of a client that no rule singles out. */
const commonRuleFor = query('commonRule', (db, { host, namespace }: Service) =>
  withEarlyRules(db, findRule(db, undefined, host, namespace), undefined, host),
);

const rulesNaming = objects('DestinationRule').index(({ metadata, spec }) => [
  metadata.namespace,
  ...(spec.exportTo ?? []).filter((target) => target !== '*' && target !== '.'),
]);

/** The hosts of the rules that a namespace owns or that are exported to it by name. */
const specialHosts = query('specialHosts', (db, namespace: string) => {
  const hosts = unique(rulesNaming(db, namespace).map(hostOf));
  return { exact: new Set(hosts), wildcards: hosts.filter(isWildcard) };
});

function singlesOut(db: Database, namespace: string): (service: Service) => boolean {
  const { exact, wildcards } = specialHosts(db, namespace);
  return ({ host }) => exact.has(host) || wildcards.some((pattern) => hostWithin(host, pattern));
}

export function destinationRuleFor(db: Database, client: RuleClient, service: Service): DestinationRule | undefined {
  return singlesOut(db, client.namespace)(service)
    ? ruleForHost(db, client, service.host, service.namespace)
    : commonRuleFor(db, service);
}

/** The rule that a service's own sidecars follow. Early Istio's policies were for clients alone. */
export function serverRuleFor(db: Database, namespace: string, service: Service): DestinationRule | undefined {
  return earlyRulesFor(db, service.host).length
    ? findRule(db, { namespace }, service.host, service.namespace)
    : destinationRuleFor(db, { namespace }, service);
}

function singledOutAmong(db: Database, services: readonly Service[], namespace: string): readonly Service[] {
  const { exact, wildcards } = specialHosts(db, namespace);
  if (wildcards.length) return services.filter(singlesOut(db, namespace));
  return present([...exact].sort().map((host) => serviceIn(services, host)));
}

/** `services` must have one service for each host. */
export const destinationsOf = query(
  'destinations',
  (db, services: readonly Service[], client: RuleClient): Destinations => {
    const overrides = singledOutAmong(db, services, client.namespace).flatMap((service) => {
      const rule = ruleForHost(db, client, service.host, service.namespace);
      return equal(rule, commonRuleFor(db, service)) ? [] : [[service.host, rule ?? null] as const];
    });
    return intern(db, { services, overrides: new Map(overrides) });
  },
);

export function ruleIn(db: Database, { overrides }: Destinations, service: Service): DestinationRule | undefined {
  const override = overrides.get(service.host);
  return override === undefined ? commonRuleFor(db, service) : (override ?? undefined);
}

/** Some of the services with their rules, so that what is built from them outlives a change to the others. */
export function narrowed({ overrides }: Destinations, services: readonly Service[]): Destinations {
  if (!overrides.size) return { services, overrides };
  const kept = services.filter(({ host }) => overrides.has(host));
  return { services, overrides: new Map(kept.map(({ host }) => [host, overrides.get(host) ?? null])) };
}

const byHost = byIdentity((services: readonly Service[]) => {
  const index = new Map<string, Service>();
  for (const service of services) index.set(service.host, service);
  return index;
});

/** Looks a host up in a list, which is indexed on the first call. */
export const serviceIn = (services: readonly Service[], host: string): Service | undefined =>
  byHost(services).get(host);
