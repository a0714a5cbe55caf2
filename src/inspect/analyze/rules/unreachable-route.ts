import { unique } from '../../../base/collections.ts';
import type { Database } from '../../../base/database.ts';
import { type FieldPath, formatPath } from '../../../base/diagnostic.ts';
import { equal } from '../../../base/equal.ts';
import type { Route, VirtualHost } from '../../../envoy/types.ts';
import { routeMatch } from '../../../generate/route/match.ts';
import { selects } from '../../../mesh/labels.ts';
import { creationTime, objects } from '../../../mesh/objects.ts';
import { idOf, type Resource, type ResourceOf } from '../../../resources/kinds.ts';
import type { HttpMatch } from '../../../view/route/http-rules.ts';
import { coverFinder, describeMatch } from '../coverage.ts';
import { ownerOf, virtualHostsOf } from '../routes.ts';
import { type Finding, type Rule, under } from '../rule.ts';
import { atPatch, type PatchRun, type Survey } from '../survey.ts';
import { titleOf } from '../words.ts';

interface Written {
  readonly path: FieldPath;
  readonly name?: string;
  readonly condition?: HttpMatch;
  readonly match: Route['match'];
}

const matchesIn = (resource: ResourceOf<'VirtualService'> | undefined): Written[] =>
  (resource?.spec.http ?? []).flatMap(({ match, name, delegate }, rule): Written[] => {
    if (delegate) return [];
    const path = ['spec', 'http', rule];
    return (
      match?.map((condition, at) => ({
        path: [...path, 'match', at],
        name,
        condition,
        match: routeMatch(condition),
      })) ?? [{ path, name, match: routeMatch(undefined) }]
    );
  });

/** The conditions that decide on which proxies and ports a route exists. */
const existsWherever = (
  { port, gateways, sourceLabels, sourceNamespace }: HttpMatch = {},
  other: HttpMatch = {},
): boolean =>
  (!port || port === other.port) &&
  (!sourceNamespace || sourceNamespace === other.sourceNamespace) &&
  selects(sourceLabels, other.sourceLabels) &&
  (gateways
    ? !!other.gateways?.every((name) => gateways.includes(name))
    : !other.gateways || (!sourceLabels && !sourceNamespace));

const label = (name: string | undefined, match: Route['match']): string =>
  `${name ? `"${name}" ` : ''}(${describeMatch(match)})`;

function* withinOne({ db }: Survey): Iterable<Finding> {
  for (const resource of objects('VirtualService').all(db)) {
    const all = matchesIn(resource);
    const firstCover = coverFinder(all.map(({ match }) => match));
    for (const [at, { path, name, condition, match }] of all.entries()) {
      const isRival = (other: number): boolean =>
        all[other]?.path[2] !== path[2] && existsWherever(all[other]?.condition, condition);
      const winner = all[firstCover(at, isRival) ?? -1];
      if (!winner) continue;
      const [own, other] = [path, winner.path].map((each) => formatPath(each.slice(1, 3)));
      yield {
        object: idOf(resource),
        path,
        message: `route ${label(name, match)} at ${own} of ${idOf(resource)} is unreachable: the earlier route ${label(winner.name, winner.match)} at ${other} covers it`,
        help: `the first route that matches wins, so move ${own} before ${other}, or remove it`,
        replaces: under(path.slice(0, 3), 'unreachable-route'),
      };
    }
  }
}

function relativeAge(other: Resource, own: Resource): string {
  if (creationTime(other) < creationTime(own)) return 'the older ';
  return creationTime(other) === creationTime(own) ? 'the equally old, but by name earlier, ' : '';
}

function ofVirtualService(
  db: Database,
  route: Route,
  host: VirtualHost,
  winner: Route,
  rival: string,
  proxy: string,
): Finding | undefined {
  const object = ownerOf(route);
  const resource = object ? objects('VirtualService').get(db, object) : undefined;
  if (!object || !resource) return undefined;
  const other = objects('VirtualService').get(db, rival);
  const age = other ? relativeAge(other, resource) : '';
  return {
    object,
    path: matchesIn(resource).find(({ match }) => equal(match, route.match))?.path ?? ['spec', 'http'],
    message: `route ${label(route.name, route.match)} in ${object} is unreachable for "${host.name}" on ${proxy}: route ${label(winner.name, winner.match)} in ${age}${rival} comes first and covers it`,
    help: other
      ? `put both routes in one VirtualService, the specific route first: Istio joins those of one host oldest first, and moves only catch-alls last`
      : `narrow the match of the route that ${rival} inserts, or insert it after this one`,
  };
}

/** The joined and patched routes, where one object's route can hide another's. */
function* acrossObjects({ db, views, runs }: Survey): Iterable<Finding> {
  const inserts = new Map<Route, PatchRun>(
    runs.filter(({ patch }) => patch.applyTo === 'HTTP_ROUTE').map((run) => [run.patch.value, run]),
  );
  const sourceOf = (route: Route): string | undefined => inserts.get(route)?.patch.object ?? ownerOf(route);
  const hidden = new Map<PatchRun, Finding | undefined>();
  const seen = new Set<VirtualHost>();
  for (const view of views) {
    for (const host of virtualHostsOf(view)) {
      const { routes = [] } = host;
      if (!routes.length || seen.has(host)) continue;
      seen.add(host);
      const sources = routes.map(sourceOf);
      if (unique(sources).length === 1 && !routes.some((route) => inserts.has(route))) continue;
      const firstCover = coverFinder(routes.map(({ match }) => match));
      for (const [at, route] of routes.entries()) {
        const run = inserts.get(route);
        const before = firstCover(at, (other) => run !== undefined || sources[other] !== sources[at]) ?? -1;
        const winner = routes[before];
        if (!run) {
          const finding =
            winner && ofVirtualService(db, route, host, winner, sources[before] ?? 'a patch', view.proxy.id);
          if (finding) yield finding;
        } else if (!winner) hidden.set(run, undefined);
        else if (!hidden.has(run)) {
          hidden.set(run, {
            ...atPatch(run.patch, 'patch', 'operation'),
            message: `route ${label(route.name, route.match)} from ${titleOf(run.patch)} is unreachable: in "${host.name}" on ${view.proxy.id}, ${run.patch.operation} puts it after route ${label(winner.name, winner.match)}${sources[before] ? ` of ${sources[before]}` : ''}, which covers it`,
            help: 'use INSERT_FIRST, or INSERT_BEFORE that route',
          });
        }
      }
    }
  }
  for (const finding of hidden.values()) if (finding) yield finding;
}

export const unreachableRoute: Rule = {
  code: 'unreachable-route',
  severity: 'warning',
  explanation: `An earlier route takes every request that this one would. The first route that matches wins, not the most
    specific. At a gateway, the VirtualServices of one host are joined oldest first, and a route that a patch ADDs comes
    last. Put the routes in one VirtualService, the specific one first.`,
  check: (survey) => [...withinOne(survey), ...acrossObjects(survey)],
};
