import { nonEmpty, present } from '../../base/collections.ts';
import { field, from } from '../../base/origin.ts';
import type { Envoy } from '../../envoy/types.ts';
import type { ClusterRef } from '../../view/route/cluster-ref.ts';
import type { ConsistentHash } from '../../view/route/hashing.ts';
import type { HttpRule, Mirror, ResolvedRule, WeightedTarget } from '../../view/route/http-rules.ts';
import type { RouteDefaults } from '../../view/routes.ts';
import { outboundClusterName } from '../cluster-name.ts';
import { headerChanges, hostRewrite } from './headers.ts';
import { exactShare, wholeShare } from './per-route-filters.ts';
import { retryPolicy } from './retries.ts';

type RouteAction = Envoy<'envoy.config.route.v3.RouteAction'>;

export const clusterName = ({ host, port, subset }: ClusterRef): string => outboundClusterName(host, port, subset);

/** `0s` turns off Envoy's own 15 s limit. */
export const timeouts = (timeout = '0s'): RouteAction => ({ timeout, maxGrpcTimeout: timeout });

export function hashPolicy(
  hash: ConsistentHash | undefined,
): Envoy<'envoy.config.route.v3.RouteAction.HashPolicy'> | undefined {
  const { httpHeaderName, httpCookie, useSourceIp, httpQueryParameterName } = hash ?? {};
  if (httpHeaderName !== undefined) return from(hash, { header: { headerName: httpHeaderName || undefined } });
  if (httpCookie) return from(hash, { cookie: httpCookie });
  if (useSourceIp !== undefined) return from(hash, { connectionProperties: { sourceIp: useSourceIp || undefined } });
  if (httpQueryParameterName === undefined) return undefined;
  return from(hash, { queryParameter: { name: httpQueryParameterName || undefined } });
}

function mirrorPolicy(mirror: Mirror): Envoy<'envoy.config.route.v3.RouteAction.RequestMirrorPolicy'> {
  const { cluster, percent, wholePercent = 100 } = mirror;
  return from([mirror, cluster], {
    cluster: clusterName(cluster),
    runtimeFraction: { defaultValue: percent === undefined ? wholeShare(wholePercent) : exactShare(percent) },
    traceSampled: false,
    disableShadowHostSuffixAppend: true,
  });
}

function weightedCluster(target: WeightedTarget): Envoy<'envoy.config.route.v3.WeightedCluster.ClusterWeight'> {
  return from(field(target, 'weight'), {
    ...from(target.cluster, { name: clusterName(target.cluster) }),
    weight: target.weight,
    ...headerChanges(target.headers),
    ...hostRewrite(target.headers),
  });
}

function rewriting({ rewrite }: HttpRule, defaults: RouteDefaults): RouteAction | undefined {
  if (!rewrite) return undefined;
  const { uri, uriRegexRewrite: regex, authority } = rewrite;
  return from(rewrite, {
    ...(regex
      ? { regexRewrite: { pattern: { regex: regex.match }, substitution: regex.rewrite } }
      : { prefixRewrite: uri }),
    ...(authority && { hostRewriteLiteral: authority }),
    ...from(field(defaults, 'appendsForwardedHost'), {
      appendXForwardedHost: defaults.appendsForwardedHost || undefined,
    }),
  });
}

/** The only target, which takes all traffic whatever its weight. */
export const soleTarget = ({ targets }: ResolvedRule): WeightedTarget | undefined =>
  targets.length === 1 ? targets[0] : undefined;

export function forwarding(resolved: ResolvedRule, defaults: RouteDefaults): RouteAction {
  const { rule, targets, mirrors } = resolved;
  const sole = soleTarget(resolved);
  const used = sole ? [sole] : targets.filter(({ weight }) => weight);
  const retries = rule.retries ?? defaults.retries;
  return {
    ...(sole
      ? from(sole.cluster, { cluster: clusterName(sole.cluster) })
      : from(field(rule, 'route'), { weightedClusters: { clusters: nonEmpty(used.map(weightedCluster)) } })),
    ...hostRewrite(sole?.headers),
    ...hostRewrite(rule.headers),
    ...rewriting(rule, defaults),
    ...from(field(rule, 'timeout'), timeouts(rule.timeout)),
    ...from([retries, sole?.hash], { retryPolicy: retryPolicy(retries, sole?.hash !== undefined) }),
    requestMirrorPolicies: nonEmpty(mirrors.map(mirrorPolicy)),
    hashPolicy: nonEmpty(present(used.map(({ hash }) => hashPolicy(hash)))),
  };
}
