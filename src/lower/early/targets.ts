// Where a RouteRule sends requests.
import { nonEmpty, present } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import type { RouteRuleSpec, ServiceName, WeightedVersion } from '../../resources/early/routing.ts';
import type { Istio } from '../../resources/istio.ts';
import type { StringMap } from '../../resources/kubernetes.ts';
import { hostNamed, nameFields, type Version, versionOf } from './names.ts';
import { egressServicesFor, outsideHostOf, type RouteRule } from './tables.ts';

type Share = Istio<'istio.networking.v1alpha3.HTTPRouteDestination'>;
type Destination = Istio<'istio.networking.v1alpha3.Destination'>;

/** A version of a service that a rule sends to. */
export interface Target {
  readonly host: string;
  readonly version?: Version;
}

function targetOf<Key extends string>(
  db: Database,
  rule: RouteRule,
  holder: { readonly [Name in Key]?: ServiceName },
  key: Key,
  labels: StringMap | undefined,
): Target {
  const host = hostNamed(holder[key] ?? rule.spec.destination, rule);
  const naming = holder[key] ? nameFields(holder, key) : nameFields(rule.spec, 'destination');
  return { ...from(naming, { host: outsideHostOf(db, host) ?? host }), version: versionOf(labels) };
}

/** A rule that names no version sends to all of its destination. */
export const sharesOf = ({ route, redirect }: RouteRuleSpec): readonly WeightedVersion[] =>
  redirect ? [] : (nonEmpty(route) ?? [{}]);

export const routeTargets = (db: Database, rule: RouteRule): Target[] =>
  sharesOf(rule.spec).map((share) => targetOf(db, rule, share, 'destination', share.labels ?? share.tags));

export const mirrorTarget = (db: Database, rule: RouteRule): Target | undefined =>
  rule.spec.mirror && targetOf(db, rule, rule.spec, 'mirror', rule.spec.mirror.labels);

export const targetsOf = (db: Database, rule: RouteRule): Target[] =>
  present([...routeTargets(db, rule), mirrorTarget(db, rule)]);

export const destinationFor = (target: Target): Destination => ({
  ...from(field(target, 'host'), { host: target.host }),
  ...from(field(target.version, 'name'), { subset: target.version?.name }),
});

/** An outside host does not know the name of the Service that leads to it. */
export function shareFor(db: Database, target: Target, keepsHost: boolean): Share {
  const [service] = keepsHost ? [] : egressServicesFor(db, target.host);
  const host = service && from(field(service.spec, 'externalName'), { host: target.host.replace(/\.$/, '') });
  return { destination: destinationFor(target), ...(host && from(host, { headers: { request: { set: host } } })) };
}
