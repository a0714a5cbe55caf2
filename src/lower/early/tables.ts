// Finds what early Istio's objects say about one host.

import { present, unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { Lookup } from '../../base/input.ts';
import { EGRESS_ANNOTATION, type EgressRuleSpec } from '../../resources/early/routing.ts';
import { whyNoEgress } from '../../resources/early/routing-rules.ts';
import { parseServiceHost, serviceHost } from '../../resources/host.ts';
import type { ResourceOf } from '../../resources/kinds.ts';
import { objects } from '../../resources/objects.ts';
import { ipOrRange } from '../../resources/webhook/values.ts';
import { hostNamed } from './names.ts';

export type RouteRule = ResourceOf<'RouteRule'>;
export type Policy = ResourceOf<'DestinationPolicy'>;
export type EgressRule = ResourceOf<'EgressRule'>;
type Service = ResourceOf<'Service'>;

export const destinationOf = (resource: RouteRule | Policy): string => hostNamed(resource.spec.destination, resource);

function hostsNamedBy(rule: RouteRule): string[] {
  const { destination, route = [], mirror } = rule.spec;
  const names = present([destination, mirror, ...route.map((each) => each.destination)]);
  return unique(names.map((name) => hostNamed(name, rule)));
}

export const isForAddresses = ({ destination }: EgressRuleSpec): boolean => !ipOrRange(destination.service);

/** A ServiceEntry needs a host name, so a rule for addresses gets one that nobody calls. */
export const egressHostOf = ({ metadata, spec }: EgressRule): string =>
  isForAddresses(spec) ? `${metadata.name}.${metadata.namespace}.egress` : spec.destination.service;

function externalNameOf(service: Service | undefined): string | undefined {
  const isEgress = service?.metadata.annotations?.[EGRESS_ANNOTATION] && !whyNoEgress(service);
  return isEgress ? service.spec.externalName : undefined;
}

export const rulesNaming = objects('RouteRule').index(hostsNamedBy);
export const policiesFor: Lookup<ResourceOf<'DestinationPolicy'>> = objects('DestinationPolicy').index((policy) => [
  destinationOf(policy),
]);
export const egressRulesFor = objects('EgressRule').index((rule) => [egressHostOf(rule)]);

const EVERY_HOST = '';
export const egressServicesFor = objects('Service').index((service) => {
  const host = externalNameOf(service);
  return host ? [host, EVERY_HOST] : [];
});

export const egressServices = (db: Database): readonly Service[] => egressServicesFor(db, EVERY_HOST);

/** Where the requests for an ExternalName Service with the annotation go. */
export function outsideHostOf(db: Database, host: string): string | undefined {
  const parts = parseServiceHost(host);
  return externalNameOf(parts && objects('Service').named(db, parts.namespace, parts.name));
}

/** A host, and the Services that lead to it. A rule for any of them is a rule for the host. */
export const namesOf = (db: Database, host: string): string[] => [
  host,
  ...egressServicesFor(db, host).map(({ metadata }) => serviceHost(metadata.name, metadata.namespace)),
];

export function earlyHosts(db: Database): string[] {
  const hosts = [
    ...objects('RouteRule').all(db).flatMap(hostsNamedBy),
    ...objects('DestinationPolicy').all(db).map(destinationOf),
    ...objects('EgressRule').all(db).map(egressHostOf),
    ...present(egressServices(db).map(externalNameOf)),
  ];
  return unique(unique(hosts).map((host) => outsideHostOf(db, host) ?? host));
}
