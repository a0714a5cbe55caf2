import { perChunk } from '../base/chunks.ts';
import type { Envoy, Route, RouteConfiguration, VirtualHost } from '../envoy/types.ts';
import { atMostOne, exactlyOne } from './choices.ts';
import { FingerprintSet, fingerprinter } from './fingerprints.ts';
import { checkHeaderEdits } from './headers.ts';
import { checkUpgradeTypes } from './listener.ts';
import { all, both, each, NONE, type Problems, problem, quoted, under } from './problem.ts';

export const checkRouteConfiguration = (routes: RouteConfiguration): Problems =>
  all(checkHeaderEdits(routes), checkDomains(routes), checkBodySizes(routes));

const domainPrintsOf = fingerprinter(({ domains = [] }: VirtualHost) => domains.map((domain) => domain.toLowerCase()));

function checkDomains({ virtualHosts }: RouteConfiguration): Problems {
  if (!new FingerprintSet(domainPrintsOf(virtualHosts ?? [])).mayRepeat) return NONE;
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

const largestBodiesIn = perChunk((hosts: readonly VirtualHost[]) => {
  let largest = 0;
  for (const { routes = [] } of hosts) for (const route of routes) largest = Math.max(largest, bodySizeOf(route));
  return largest;
});

function checkBodySizes({
  virtualHosts = [],
  maxDirectResponseBodySizeBytes: limit = DEFAULT_MAX_BODY_BYTES,
}: RouteConfiguration): Problems {
  if (largestBodiesIn(virtualHosts).every((size) => size <= limit)) return NONE;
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
    each(virtualHosts, (host) => under(each(host.routes, checkRoute), 'routes')),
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
