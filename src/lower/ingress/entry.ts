// One path of an Ingress, with its backend looked up.
import { present, unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { from } from '../../base/origin.ts';
import { type ServicePortName, serviceOfBackend } from '../../resources/ingress.ts';
import { idOf } from '../../resources/kinds.ts';
import { objects } from '../../resources/objects.ts';
import { type Forward, type Listener, readAction, USE_ANNOTATION } from './alb/actions.ts';
import { type Conditions, hostKeyOf, readConditions } from './alb/conditions.ts';
import { readTargetGroup } from './alb/target-group.ts';
import { Annotations, type Layer, type Problem } from './annotations.ts';
import { reviewAnnotations } from './catalog.ts';
import { annotationLayer } from './classes.ts';
import type { HttpRule } from './lowered.ts';
import type { NginxSettings } from './nginx/settings.ts';
import { ANY_HOST, backendAt, type Ingress, type PlacedPath } from './paths.ts';
import { inEnvoy, join, refusal, unavailable, type Variant } from './rules.ts';
import { stickySplit } from './sticky-split.ts';
import { destinationOf, type Upstream, upstreamOf, withPolicy } from './upstream.ts';

export interface Entry extends PlacedPath {
  /** The hosts under which it is filed. */
  readonly hosts: readonly string[];
  readonly conditions?: Conditions;
  /** A route, a redirect or a direct answer. */
  readonly action: HttpRule;
  readonly variants?: readonly Variant[];
  readonly upstreams: readonly Upstream[];
  /** As they are written, whether they exist or not. */
  readonly services?: readonly ServicePortName[];
  /** For a redirect that only changes the listener. It does not apply at that one. */
  readonly leadsTo?: Listener;
}

export interface Context {
  readonly ingress: Ingress;
  readonly layers: readonly Layer[];
  readonly nginx: NginxSettings;
  readonly isAlb: boolean;
  readonly problems: Problem[];
}

type Outcome = Pick<Entry, 'action' | 'variants' | 'upstreams' | 'services' | 'leadsTo'>;

function targetOf(
  db: Database,
  context: Context,
  named: ServicePortName,
): { upstream?: Upstream; part?: HttpRule; refuses?: boolean } {
  const { ingress, layers, nginx, isAlb, problems } = context;
  const { namespace } = ingress.metadata;
  const plain = upstreamOf(db, namespace, named);
  const upstream = plain && withPolicy(plain, nginx.connection, nginx.balancing?.policy);
  if (!upstream || !isAlb) return { upstream };
  const service = objects('Service').named(db, namespace, named.name);
  const own = present([service && annotationLayer(service)]);
  const guards = new Annotations('alb', own);
  reviewAnnotations('alb', guards);
  const annotations = new Annotations('alb', [...own, ...layers]);
  const port = service?.spec.ports?.find((each) => each.port === upstream.port);
  const { policy, cookie } = readTargetGroup(annotations, [port?.name, port?.targetPort].map(String));
  problems.push(...guards.problems, ...annotations.problems);
  return {
    upstream: withPolicy(upstream, policy),
    part: cookie && inEnvoy(annotations.source('target-group-attributes'), { route: { hashPolicy: [cookie] } }),
    refuses: guards.problems.some(({ refuses }) => refuses),
  };
}

function forwardTo(
  db: Database,
  context: Context,
  { targets, stickySeconds }: Forward,
  source: object | undefined,
): Outcome {
  const found = targets
    .filter(({ weight }) => weight)
    .map(({ service, weight }) => ({ weight, ...targetOf(db, context, service) }));
  const services = targets.map(({ service }) => service);
  if (found.some(({ refuses }) => refuses)) return { action: refusal(source), upstreams: [], services };
  const upstreams = present(found.map(({ upstream }) => upstream));
  if (!upstreams.length || upstreams.length < found.length)
    return { action: unavailable(source), upstreams: [], services };
  const route = upstreams.map((upstream, at) => ({
    destination: destinationOf(upstream, source),
    weight: found[at]?.weight,
  }));
  return {
    action: join(from(source, { route: from(source, route) }), found.find(({ part }) => part)?.part),
    variants: stickySeconds && route.length > 1 ? stickySplit(source, route, 'AWSALBTG', stickySeconds) : undefined,
    upstreams,
    services,
  };
}

function outcomeOf(db: Database, context: Context, placed: PlacedPath, annotations: Annotations): Outcome {
  const { backend } = placed;
  const service = serviceOfBackend(backend);
  const fails = (message: string, help: string): Outcome => {
    context.problems.push({ object: idOf(context.ingress), path: backendAt(placed), message, help });
    return { action: unavailable(backend), upstreams: [] };
  };
  if (!service) {
    const message = `the backend is the resource ${backend.resource?.kind}/${backend.resource?.name}, but only a Service can be one, so its requests get 503`;
    return fails(message, 'put a Service in front of it; one of type ExternalName can name an outside host');
  }
  if (!context.isAlb || service.port !== USE_ANNOTATION)
    return forwardTo(db, context, { targets: [{ service, weight: 100 }] }, backend);
  const name = `actions.${service.name}`;
  const action = readAction(annotations, service.name);
  if (!action)
    return fails(`the backend needs a valid annotation ${name}, so its requests get 503`, 'add or correct it');
  const source = annotations.source(name);
  return 'forward' in action
    ? forwardTo(db, context, action.forward, source)
    : { action: action.rule(source), upstreams: [], leadsTo: action.leadsTo };
}

export function entryOf(db: Database, context: Context, placed: PlacedPath): Entry {
  const annotations = new Annotations('alb', context.isAlb ? context.layers : []);
  const conditions = placed.path && readConditions(annotations, serviceOfBackend(placed.backend)?.name ?? '');
  const isBroken = annotations.problems.length > 0;
  const outcome = outcomeOf(db, context, placed, annotations);
  context.problems.push(...annotations.problems);
  const added = [...(conditions?.hosts ?? []).map(hostKeyOf), ...(conditions?.hostRegexes ?? []).map(() => ANY_HOST)];
  const hosts = unique(placed.host === ANY_HOST && added.length ? added : [placed.host, ...added]);
  return { ...placed, hosts, conditions, ...outcome, ...(isBroken && { action: refusal(placed.path), upstreams: [] }) };
}
