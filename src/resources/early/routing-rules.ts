// The rules of early Istio's routing kinds that concern several fields.
import type { Target } from '../../base/target.ts';
import { CLUSTER_DOMAIN } from '../host.ts';
import type { Resource, ResourceOf } from '../kinds.ts';
import { quote, type Report } from '../report.ts';
import { mustBe, type Syntax } from '../syntax.ts';
import { distinct, ipOrRange, wildcardHost } from '../webhook/values.ts';
import {
  EGRESS_ANNOTATION,
  EGRESS_HTTP_PROTOCOLS,
  type EgressRuleSpec,
  FIRST_FORMAT,
  isEarlyRoutingKind,
  type RouteRuleSpec,
  type ServiceName,
} from './routing.ts';

function checkName(name: ServiceName | undefined, report: Report): void {
  if (typeof name !== 'object') return;
  report.needsOne(name, ['name', 'service']);
  if (name.service) report.forbid(name, ['name', 'namespace', 'domain'], 'with service, which is the full name');
}

function checkRouteRule(spec: RouteRuleSpec, report: Report): void {
  const { match, route = [], httpFault } = spec;
  checkName(spec.destination, report.at('destination'));
  checkName(spec.mirror, report.at('mirror'));
  checkName(match?.source, report.at('match', 'source'));
  report.each('route', route, ({ destination }, at) => checkName(destination, at.at('destination')));
  if (spec.redirect) report.forbid(spec, ['route', 'rewrite', 'httpFault', 'mirror'], 'with redirect');

  const total = route.reduce((sum, { weight = 0 }) => sum + weight, 0);
  if (total !== 100 && (total || route.length > 1))
    report.at('route').error(`has weights that add up to ${total}, but they must add up to 100`);
  const path = match?.request ? ['request', 'headers'] : ['httpHeaders'];
  const isNew = distinct();
  for (const name in match?.request?.headers ?? match?.httpHeaders)
    isNew(name.toLowerCase(), report.at('match', ...path, name));

  const { delay, abort } = httpFault ?? {};
  if (delay && !('exponentialDelay' in delay)) report.at('httpFault', 'delay').needsOne(delay, ['fixedDelay']);
  if (abort && !('http2Error' in abort)) report.at('httpFault', 'abort').needsOne(abort, ['httpStatus', 'grpcStatus']);
  if (abort?.httpStatus) report.at('httpFault', 'abort').forbid(abort, ['grpcStatus'], 'with httpStatus');
}

/** A name without a dot would be taken for a Service's, and one inside the cluster would take that Service over. */
const outsideHost: Syntax = (host) => {
  const name = host.replace(/\.$/, '');
  const isInside = !name.includes('.') || `.${name}`.endsWith(`.${CLUSTER_DOMAIN}`);
  return isInside || wildcardHost(host) ? mustBe(host, 'the full name of a host outside the cluster') : undefined;
};

function checkEgressRule({ destination: { service }, ports, useEgressProxy }: EgressRuleSpec, report: Report): void {
  const isAddress = !ipOrRange(service);
  if (!isAddress) report.at('destination', 'service').check(outsideHost(service));
  report.each('ports', ports, ({ protocol }, at) => {
    if (EGRESS_HTTP_PROTOCOLS.includes(protocol.toUpperCase()) !== isAddress) return;
    const needed = isAddress ? 'a host name' : 'an IP address or a range';
    at.at('protocol').error(`is ${quote(protocol)}, for which destination.service must be ${needed}`);
  });
  if (!useEgressProxy) return;
  report.at('useEgressProxy').error('is not implemented, and the traffic would leave from each sidecar', {
    code: 'not-implemented',
    help: 'remove it, or send the traffic through an egress Gateway with a VirtualService',
  });
}

/** The protocol that the application speaks to a port of an ExternalName Service is plain HTTP for both. */
export const egressScheme = (portName = ''): string | undefined => /^(https?)(?:-|$)/.exec(portName)?.[1];

/** Why the annotation does nothing for a Service, if that is so. */
export function whyNoEgress({ metadata, spec }: ResourceOf<'Service'>): string | undefined {
  const value = metadata.annotations?.[EGRESS_ANNOTATION];
  if (value !== 'true') return `it ${mustBe(value, '"true" or "false"')}`;
  if (spec.type !== 'ExternalName') return 'the Service is not of type ExternalName';
  const problem = outsideHost(spec.externalName ?? '');
  if (problem) return `spec.externalName ${problem}`;
  return spec.ports?.some(({ name }) => egressScheme(name)) ? undefined : 'no port is named http or https';
}

export const MIGRATE_HELP = "`glassmesh migrate` writes the same in today's kinds";

function reportTarget(report: Report, what: string, { earlyIstio }: Target): void {
  report.add(
    earlyIstio ? 'warning' : 'error',
    `${what} ${earlyIstio ? 'works in glassmesh but not' : 'does not work'} in Istio 1.29`,
    {
      code: 'not-in-istio',
      help: MIGRATE_HELP,
    },
  );
}

export function checkEarlyRouting(resource: Resource, report: Report): void {
  const spec = report.at('spec');
  if (resource.kind === 'RouteRule') checkRouteRule(resource.spec, spec);
  if (resource.kind === 'EgressRule') checkEgressRule(resource.spec, spec);
  if (resource.kind !== 'DestinationPolicy') return;
  checkName(resource.spec.destination, spec.at('destination'));
  checkName(resource.spec.source, spec.at('source'));
  if (resource.spec.policy) spec.forbid(resource.spec, ['tags', 'loadBalancing', 'circuitBreaker'], 'with policy');
}

export function reportEarlyRouting(resource: Resource, target: Target, report: Report): void {
  const { kind, apiVersion, metadata } = resource;
  if (isEarlyRoutingKind(kind))
    reportTarget(report.at(apiVersion === FIRST_FORMAT ? 'type' : 'kind'), `is early Istio's ${kind}, which`, target);
  if (resource.kind !== 'Service' || (metadata.annotations?.[EGRESS_ANNOTATION] ?? 'false') === 'false') return;
  const at = report.at('metadata', 'annotations', EGRESS_ANNOTATION);
  const why = whyNoEgress(resource);
  if (why) at.warn(`has no effect: ${why}`);
  else reportTarget(at, 'is an annotation that', target);
}
