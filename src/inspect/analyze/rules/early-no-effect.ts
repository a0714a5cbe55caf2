import type { Database } from '../../../base/database.ts';
import { idleParts } from '../../../lower/early/hosts.ts';
import type { Idle } from '../../../lower/early/lowered.ts';
import { destinationOf, egressServices, outsideHostOf, type RouteRule } from '../../../lower/early/tables.ts';
import { objects } from '../../../mesh/objects.ts';
import { isHttp } from '../../../mesh/protocol.ts';
import { servicesWithHost } from '../../../mesh/services.ts';
import { EGRESS_ANNOTATION } from '../../../resources/early/routing.ts';
import { idOf } from '../../../resources/kinds.ts';
import { writtenDestinations } from '../destinations.ts';
import { inWords, writtenRoutesFor } from '../early.ts';
import type { Finding, Rule } from '../rule.ts';
import type { Survey } from '../survey.ts';

function* idleRule(db: Database, rule: RouteRule): Iterable<Idle> {
  const named = destinationOf(rule);
  const host = outsideHostOf(db, named) ?? named;
  const about = { object: idOf(rule), path: ['spec', 'destination'] };
  const [rival] = writtenRoutesFor(db, host);
  const [service] = servicesWithHost(db, host);
  if (rival)
    yield {
      ...about,
      why: `${idOf(rival)} routes ${host}, and wins over RouteRules`,
      help: `move the rule into ${idOf(rival)}`,
    };
  else if (service?.externalName) {
    const help = `annotate ${service.object} with ${EGRESS_ANNOTATION}: "true", or name ${service.externalName}`;
    yield { ...about, why: `${host} is only an alias of ${service.externalName}`, help };
  } else if (service && !service.ports.some(({ protocol }) => protocol === 'AUTO' || isHttp(protocol))) {
    yield { ...about, why: `${host} has no HTTP port`, help: `name a port of ${service.object} http, http2 or grpc` };
  }
}

function* besideFault(rule: RouteRule): Iterable<Finding> {
  const { spec } = rule;
  const pairs = [
    ['httpReqTimeout', spec.httpFault?.delay, 'does not count the delay'],
    ['httpReqRetries', spec.httpFault?.abort, 'does not retry the abort'],
  ] as const;
  for (const [setting, fault, what] of pairs) {
    if (!spec[setting] || !fault) continue;
    const object = idOf(rule);
    const message = `${setting} of ${object} ${what} that the same rule injects, since the fault comes before the router`;
    yield { object, path: ['spec', setting], message, help: 'inject the fault in the rule of the next hop' };
  }
}

function* unrewritten(db: Database): Iterable<Finding> {
  for (const service of egressServices(db)) {
    const [rival] = writtenRoutesFor(db, service.spec.externalName ?? '');
    if (
      !rival ||
      rival.spec.http?.every(
        ({ rewrite, headers, route = [] }) => rewrite?.authority || headers || route.every((each) => each.headers),
      )
    )
      continue;
    yield {
      object: idOf(service),
      path: ['spec', 'externalName'],
      message: `requests for ${idOf(service)} keep their own Host header, since ${idOf(rival)} routes ${service.spec.externalName}`,
      help: `set rewrite.authority in the routes of ${idOf(rival)}`,
    };
  }
}

/** Early Istio's ingress followed the rules of its backends. */
function* skippedByGateways(survey: Survey, rules: readonly RouteRule[]): Iterable<Finding> {
  const { db } = survey;
  const direct = new Map(
    writtenDestinations(survey).flatMap(({ object, host }) => {
      const routes = objects('VirtualService').get(db, object);
      return routes?.spec.gateways?.some((name) => name !== 'mesh')
        ? [[host, routes.loweredFrom?.object ?? object]]
        : [];
    }),
  );
  for (const rule of rules) {
    const sender = direct.get(destinationOf(rule));
    if (!sender || rule.spec.match?.source) continue;
    yield {
      object: idOf(rule),
      path: ['spec', 'destination'],
      severity: 'info',
      message: `${idOf(rule)} routes only the calls of sidecars; those that ${sender} sends from a gateway do not follow it`,
      help: 'to split those too, give the gateway a VirtualService with the same routes; `glassmesh migrate` writes them',
    };
  }
}

export const earlyNoEffect: Rule = {
  code: 'early-no-effect',
  severity: 'warning',
  explanation: `A RouteRule, DestinationPolicy or EgressRule, or a part of one, does nothing: a rule of higher precedence or a
    VirtualService takes its requests, its source selects no pods, its labels are not routed to, or another object says
    otherwise for the same version or port.`,
  *check(survey) {
    const { db } = survey;
    const rules = objects('RouteRule').all(db);
    yield* [...idleParts(db), ...rules.flatMap((rule) => [...idleRule(db, rule)])].map(inWords);
    for (const rule of rules) yield* besideFault(rule);
    yield* unrewritten(db);
    if (rules.length) yield* skippedByGateways(survey, rules);
  },
};
