// Lowers early Istio's routing into the core kinds. The unit of work is one host.
import { unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { field } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import type { Resource } from '../../resources/kinds.ts';
import { byAge } from '../../resources/objects.ts';
import { keeperOf } from '../keeper.ts';
import { egressOf } from './egress.ts';
import type { Idle } from './lowered.ts';
import { destinationRulesOf } from './policies.ts';
import { virtualServicesOf } from './routes.ts';
import { destinationOf, earlyHosts, namesOf, policiesFor, rulesNaming } from './tables.ts';
import { targetsOf } from './targets.ts';

interface LoweredHost {
  readonly objects: readonly Resource[];
  readonly idle: readonly Idle[];
}

const lowerHost = query('early host', (db, host: string): LoweredHost => {
  const idle: Idle[] = [];
  const names = namesOf(db, host);
  const naming = unique(names.flatMap((name) => rulesNaming(db, name))).sort(byAge);
  const own = naming.filter((rule) => names.includes(destinationOf(rule)));
  const policies = names.flatMap((name) => policiesFor(db, name)).sort(byAge);
  const uses = naming.flatMap((resource) =>
    targetsOf(db, resource).flatMap((target) =>
      target.host === host && target.version
        ? { resource, naming: field(target, 'host'), version: target.version }
        : [],
    ),
  );
  const { entries, first, tlsPorts } = egressOf(db, host, idle);
  const common = { first: first ?? uses[0], versions: uses.map(({ version }) => version), tlsPorts };
  return {
    objects: [
      ...entries,
      ...destinationRulesOf(db, host, policies, common, idle),
      ...virtualServicesOf(db, host, own, idle),
    ],
    idle,
  };
});

const allHosts = query('early hosts', (db) => [
  new Map(earlyHosts(db).map((host) => [host, lowerHost(db, host).objects])),
]);

/** Brings the lowered objects in line with early Istio's. */
export const storeEarlyRouting = keeperOf(allHosts);

export const idleParts = (db: Database): Idle[] => earlyHosts(db).flatMap((host) => lowerHost(db, host).idle);
