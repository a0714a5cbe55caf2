import { present } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import type { HttpRule } from '../../lower/ingress/lowered.ts';
import { selects } from '../../mesh/labels.ts';
import type { Service } from '../../mesh/service.ts';
import type { Destination, VirtualService } from '../../mesh/virtual-services.ts';
import type { Istio } from '../../resources/istio.ts';
import { type Client, ruleFor } from '../client.ts';
import { type ClusterRef, clusterRefOf } from './cluster-ref.ts';
import { type ConsistentHash, requestHashOf } from './hashing.ts';

export type { HttpRule };
export type HttpMatch = Istio<'istio.networking.v1alpha3.HTTPMatchRequest'>;

/** Where requests arrive: at a Gateway's server, or at `mesh` on an outbound port. */
export interface Entrance {
  readonly gateway: string;
  readonly port: number;
  readonly tls?: boolean;
}

export interface WeightedTarget
  extends Pick<Istio<'istio.networking.v1alpha3.HTTPRouteDestination'>, 'weight' | 'headers'> {
  readonly cluster: ClusterRef;
  readonly hash?: ConsistentHash;
}

export interface Mirror {
  readonly cluster: ClusterRef;
  /** A fraction of requests in percent. Without it or `wholePercent`, all are mirrored. */
  readonly percent?: number;
  readonly wholePercent?: number;
}

export interface ResolvedRule {
  readonly rule: HttpRule;
  /** `undefined` stands for a rule without conditions. */
  readonly matches: readonly (HttpMatch | undefined)[];
  readonly targets: readonly WeightedTarget[];
  readonly mirrors: readonly Mirror[];
}

/** The HTTP rules of one VirtualService that apply at one entrance, with their destinations resolved. */
export interface HttpRules {
  readonly name: string;
  readonly namespace: string;
  readonly port: number;
  readonly tls?: boolean;
  readonly byElement?: boolean;
  readonly rules: readonly ResolvedRule[];
}

function applies(match: HttpMatch, { scope, labels }: Client, { gateway, port }: Entrance): boolean {
  if (match.port && match.port !== port) return false;
  // In an HTTP match, naming gateways turns the source conditions off.
  if (match.gateways) return match.gateways.includes(gateway);
  return selects(match.sourceLabels, labels) && (match.sourceNamespace ?? scope.namespace) === scope.namespace;
}

function matchesOf(rule: HttpRule, client: Client, entrance: Entrance): readonly (HttpMatch | undefined)[] {
  return rule.match?.filter((match) => applies(match, client, entrance)) ?? [undefined];
}

export function hasHttpRules({ http }: VirtualService, client: Client, entrance: Entrance): boolean {
  return http?.some((rule) => matchesOf(rule, client, entrance).length > 0) ?? false;
}

function mirrorsOf(rule: HttpRule, resolve: (destination: Destination) => ClusterRef): Mirror[] {
  const { mirror, mirrorPercentage, mirrorPercent, mirrors = [] } = rule;
  const share = mirrorPercentage ? { percent: mirrorPercentage.value ?? 0 } : { wholePercent: mirrorPercent };
  return present<Mirror>([
    mirror && from(field(rule, 'mirror', 'mirrorPercent', 'mirrorPercentage'), { cluster: resolve(mirror), ...share }),
    ...mirrors.map(
      (each) =>
        each.destination &&
        from(each, { cluster: resolve(each.destination), percent: each.percentage && (each.percentage.value ?? 0) }),
    ),
  ]).filter(({ percent, wholePercent }) => (percent ?? wholePercent ?? 100) > 0);
}

export function resolveHttpRules(
  db: Database,
  virtualService: VirtualService,
  client: Client,
  entrance: Entrance,
  findService: (host: string) => Service | undefined,
): HttpRules {
  const resolve = (destination: Destination): ClusterRef =>
    clusterRefOf(destination, findService(destination.host ?? ''), entrance.port);
  const rules = (virtualService.http ?? []).flatMap((rule): ResolvedRule[] => {
    const matches = matchesOf(rule, client, entrance);
    if (!matches.length) return [];
    const targets = (rule.route ?? []).map(({ destination = {}, ...share }) => ({
      ...share,
      cluster: resolve(destination),
      hash: requestHashOf(
        ruleFor(db, client, destination.host ?? ''),
        destination.port && (destination.port.number ?? 0),
        destination.subset,
      ),
    }));
    return [{ rule, matches, targets, mirrors: mirrorsOf(rule, resolve) }];
  });
  const { name, namespace } = virtualService;
  return {
    ...from(field(virtualService, 'name', 'namespace'), { name, namespace }),
    ...from(field(entrance, 'port', 'tls'), { port: entrance.port, tls: entrance.tls }),
    byElement: virtualService.byElement,
    rules,
  };
}
