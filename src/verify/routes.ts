import { byIdentity } from '../base/cached.ts';
import { hash } from '../base/equal.ts';
import type { Envoy, Route, RouteConfiguration, VirtualHost } from '../envoy/types.ts';
import { atMostOne, exactlyOne } from './choices.ts';
import { checkHeaderEdits } from './headers.ts';
import { checkUpgradeTypes } from './listener.ts';
import { all, both, each, NONE, type Problems, problem, quoted, under } from './problem.ts';

export const checkRouteConfiguration = (routes: RouteConfiguration): Problems =>
  all(checkHeaderEdits(routes), checkDomains(routes), checkBodySizes(routes));

const domainHashesOf = byIdentity(({ domains = [] }: VirtualHost) =>
  domains.map((domain) => hash(domain.toLowerCase())),
);

/** This runs over every virtual host when one changes, and sorting numbers is far cheaper than a map of texts. */
function mayRepeatDomain(virtualHosts: readonly VirtualHost[] = []): boolean {
  const hashes: number[] = [];
  for (const host of virtualHosts) for (const each of domainHashesOf(host)) hashes.push(each);
  const sorted = new Int32Array(hashes).sort();
  for (let at = 1; at < sorted.length; at++) if (sorted[at] === sorted[at - 1]) return true;
  return false;
}

function checkDomains({ virtualHosts }: RouteConfiguration): Problems {
  if (!mayRepeatDomain(virtualHosts)) return NONE;
  const owners = new Map<string, string>();
  const problems = each(virtualHosts, ({ name = '', domains }) => {
    const checkDomain = (domain: string): Problems => {
      const key = domain.toLowerCase();
      const owner = owners.get(key);
      if (owner !== undefined) {
        const where =
          owner === name
            ? `twice in the virtual host ${quoted(name)}`
            : `in the virtual hosts ${quoted(owner)} and ${quoted(name)}`;
        return problem('duplicate-domain', `the domain ${quoted(domain)} is ${where}`);
      }
      owners.set(key, name);
      return NONE;
    };
    return under(each(domains, checkDomain), 'domains');
  });
  return under(problems, 'virtualHosts');
}

const DEFAULT_MAX_BODY_BYTES = 4096;

const bodySizeOf = ({ directResponse }: Route): number =>
  directResponse?.body?.inlineString ? new TextEncoder().encode(directResponse.body.inlineString).length : 0;

const largestBodyOf = byIdentity(({ routes = [] }: VirtualHost) =>
  routes.reduce((size, route) => Math.max(size, bodySizeOf(route)), 0),
);

function checkBodySizes({
  virtualHosts,
  maxDirectResponseBodySizeBytes: limit = DEFAULT_MAX_BODY_BYTES,
}: RouteConfiguration): Problems {
  const checkRoute = (route: Route): Problems =>
    bodySizeOf(route) > limit
      ? problem(
          'body-too-large',
          `a direct response's body has ${bodySizeOf(route)} bytes, and the limit is ${limit}`,
          'directResponse',
          'body',
        )
      : NONE;
  return under(
    each(virtualHosts, (host) => (largestBodyOf(host) > limit ? under(each(host.routes, checkRoute), 'routes') : NONE)),
    'virtualHosts',
  );
}

export function checkVirtualHost(host: VirtualHost): Problems {
  return both(checkHeaderEdits(host), atMostOne(host, 'a virtual host', 'routes', 'matcher'));
}

export function checkRouteAction(action: Envoy<'envoy.config.route.v3.RouteAction'>): Problems {
  return all(
    under(checkUpgradeTypes(action.upgradeConfigs), 'upgradeConfigs'),
    atMostOne(action, 'a route', 'prefixRewrite', 'regexRewrite', 'pathRewritePolicy'),
    under(
      each(action.requestMirrorPolicies, (mirror) => exactlyOne(mirror, 'a mirror policy', 'cluster', 'clusterHeader')),
      'requestMirrorPolicies',
    ),
  );
}

export function checkWeights({
  clusters = [],
  runtimeKeyPrefix,
}: Envoy<'envoy.config.route.v3.WeightedCluster'>): Problems {
  const problems = each(clusters, (cluster) =>
    all(
      checkHeaderEdits(cluster),
      exactlyOne(cluster, 'a weighted cluster', 'name', 'clusterHeader'),
      cluster.weight === undefined ? problem('field-rule', 'a weighted cluster needs a weight', 'weight') : NONE,
    ),
  );
  if (problems.length > 0) return under(problems, 'clusters');
  const total = clusters.reduce((sum, { weight = 0 }) => sum + weight, 0);
  if (clusters.length === 0 || runtimeKeyPrefix || (total > 0 && total < 2 ** 32)) return NONE;
  return problem(
    'bad-weights',
    `the weights of a route's clusters add up to ${total}, and must come to between 1 and ${2 ** 32 - 1}`,
    'clusters',
  );
}
