import { present, unique, uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { originsOf, type PlaceOrigin } from '../../base/origin.ts';
import type { Compiled } from '../../compile/compiled.ts';
import { refusalsFor, selectsProxy } from '../../compile/refusals.ts';
import { isFromEarlyIstio } from '../../lower/early/lowered.ts';
import { policiesFor, rulesNaming } from '../../lower/early/tables.ts';
import { objects } from '../../mesh/objects.ts';
import { mtlsModes } from '../../mesh/peer-authentication.ts';
import { virtualService } from '../../mesh/virtual-services.ts';
import { idOf, type Resource } from '../../resources/kinds.ts';
import { destinationRuleFor } from '../../view/destination.ts';
import { filtersFor } from '../../view/patch-selection.ts';
import type { ResolvedProxy } from '../../view/proxy.ts';
import { targetsOf } from '../../view/scope.ts';
import { authorizationPoliciesFor, requestAuthenticationsFor } from '../../view/security/selection.ts';
import { telemetriesFor } from '../../view/telemetry/selection.ts';
import { originsWithin } from '../blame/attribution.ts';
import { waysOn } from '../explain/mixer.ts';
import { descriptionOf, storedObject } from '../find-object.ts';
import { type Position, positionOf } from '../inspection.ts';

export interface AppliedObject extends Position {
  readonly object: ObjectId;
  /** What it does for this workload. */
  readonly effect: string;
  readonly description?: string;
  readonly withheld?: true;
}

type Entry = readonly [Resource | undefined, effect: string];

function peerAuthentications(db: Database, proxy: ResolvedProxy): Entry[] {
  const deciding = new Set(originsOf(mtlsModes(db, proxy.namespace, proxy.labels)).map(({ object }) => object));
  return objects('PeerAuthentication')
    .all(db)
    .filter((policy) => selectsProxy(db, policy, proxy))
    .map((policy) => {
      const { mtls, portLevelMtls = {} } = policy.spec;
      const ports = Object.entries(portLevelMtls).map(([port, { mode = 'UNSET' }]) => `port ${port} ${mode}`);
      const modes = [`mutual TLS ${mtls?.mode ?? 'UNSET'}`, ...ports].join(', ');
      return [policy, deciding.has(idOf(policy)) ? modes : `${modes}; it decides nothing here`];
    });
}

function policies(db: Database, proxy: ResolvedProxy): Entry[] {
  return [
    ...peerAuthentications(db, proxy),
    ...requestAuthenticationsFor(db, proxy).map((policy): Entry => {
      const issuers = (policy.spec.jwtRules ?? []).map(({ issuer = 'any issuer' }) => issuer);
      return [policy, issuers.length ? `checks tokens of ${issuers.join(', ')}` : 'has no rules'];
    }),
    ...authorizationPoliciesFor(db, proxy).map((policy): Entry => {
      const { action = 'ALLOW', rules = [], provider } = policy.spec;
      return [policy, `${action}${provider ? ` by ${provider.name}` : ''}, rules: ${rules.length}`];
    }),
    ...telemetriesFor(db, proxy).map((telemetry): Entry => {
      const sections = (['metrics', 'accessLogging', 'tracing'] as const).filter((name) => telemetry.spec[name]);
      return [telemetry, sections.join(', ')];
    }),
    [
      proxy.sidecar,
      `sees ${proxy.scope.egress?.flatMap(({ imports }) => imports.map((each) => each.join('/'))).join(', ')}`,
    ],
  ];
}

/** The objects that say how others reach the workload's services. */
function towards(db: Database, { targets, namespace }: ResolvedProxy): Entry[] {
  const services = uniqueBy(targets, ({ service }) => service.host).map(({ service }) => service);
  const routers = objects('VirtualService')
    .all(db)
    .flatMap((resource): Entry[] => {
      const resolved = virtualService(db, idOf(resource));
      const hosts = unique((resolved ? targetsOf(resolved) : []).map(({ host }) => host));
      const own = hosts.filter((host) => services.some((service) => service.host === host));
      return own.length && !isFromEarlyIstio(resource)
        ? [
            [
              resource.loweredFrom ? storedObject(db, resource.loweredFrom.object) : resource,
              `sends to its service ${own.join(', ')}`,
            ],
          ]
        : [];
    });
  const rules = services.map((service): Entry => {
    const rule = destinationRuleFor(db, { namespace }, service);
    const resource = rule && storedObject(db, rule.object);
    return [resource?.loweredFrom ? undefined : resource, `governs calls to its service ${service.host}`];
  });
  const early = services.flatMap(({ host }) => [
    ...rulesNaming(db, host).map((rule): Entry => [rule, `routes calls to its service ${host}`]),
    ...policiesFor(db, host).map((policy): Entry => [policy, `governs calls to its service ${host}`]),
  ]);
  return [...routers, ...rules, ...early];
}

const SHAPING: Readonly<Record<string, string>> = {
  Gateway: 'makes its listeners',
  Ingress: 'makes its listeners and routes',
  VirtualService: 'routes its calls',
  RouteRule: 'routes its calls',
  DestinationRule: 'governs its calls',
  DestinationPolicy: 'governs its calls',
  EgressRule: 'lets its calls out of the mesh',
  ProxyConfig: 'configures its proxy',
};

function shaping(db: Database, { meshConfig }: Compiled): Entry[] {
  const ids = unique(originsWithin(meshConfig).map(({ object }) => object));
  return Object.entries(SHAPING).flatMap(([kind, effect]) =>
    ids.filter((id) => id.startsWith(`${kind}/`)).map((id): Entry => [storedObject(db, id), effect]),
  );
}

function envoyFilters(db: Database, proxy: ResolvedProxy, compiled: Compiled): Entry[] {
  const outcomes = compiled.outcomes();
  return filtersFor(db, proxy).map((filter) => {
    const own = outcomes.filter(({ object }) => object === idOf(filter));
    return [filter, own.map(({ patch, outcome }) => `patch ${patch} ${outcome}`).join(', ')];
  });
}

/** The objects that bear on a workload. EnvoyFilters come last, in the order in which they apply. */
export function objectsOn(db: Database, proxy: ResolvedProxy, compiled: Compiled, place: PlaceOrigin): AppliedObject[] {
  const entries: Entry[] = [
    ...policies(db, proxy),
    ...[...waysOn(db, proxy)].map(([rule, way]): Entry => [storedObject(db, rule), way]),
    ...towards(db, proxy),
    ...shaping(db, compiled),
    ...envoyFilters(db, proxy, compiled),
    ...refusalsFor(db, proxy).map(({ partial }): Entry => [partial, 'its latest version is invalid']),
  ];
  const described = entries.map(([resource, effect]): AppliedObject | undefined => {
    if (!resource) return undefined;
    const object = idOf(resource);
    const withheld = compiled.withheld.includes(object) || undefined;
    return { object, effect, description: descriptionOf(resource), withheld, ...positionOf(place, object) };
  });
  return uniqueBy(present(described), ({ object }) => object);
}
