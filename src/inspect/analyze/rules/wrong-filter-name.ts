import { listValues } from '../../../patch/miss.ts';
import { nearest } from '../../../resources/nearest.ts';
import { lastPart } from '../../names.ts';
import { managersOf } from '../managers.ts';
import { atMiss, type TotalMiss, totalMisses } from '../misses.ts';
import { type Rule, under } from '../rule.ts';
import { proxiesOf, titleOf } from '../words.ts';

/** The filters that Istio adds only for some object, which is then what is missing. */
const OPTIONAL = new Map([
  ['jwt_authn', 'a RequestAuthentication'],
  ['rbac', 'an AuthorizationPolicy'],
  ['ext_authz', 'an AuthorizationPolicy with action CUSTOM'],
  ['grpc_web', 'a port named grpc-web'],
  ['tls_inspector', 'a listener that chooses its chain by SNI'],
]);

/** Names share a long start, so a whole name is near many that it is no slip for. */
function meantName(wanted: string, found: readonly string[]): string | undefined {
  const part = nearest(lastPart(wanted), found.map(lastPart));
  const whole = nearest(wanted, found);
  if (part) return whole && lastPart(whole) === part ? whole : found.find((name) => lastPart(name) === part);
  return whole && !OPTIONAL.has(lastPart(wanted)) && lastPart(wanted).length > 4 ? whole : undefined;
}

function advise({ patch, condition, views }: TotalMiss, wanted: string, found: readonly string[]): [string, string] {
  const meant = meantName(wanted, found);
  const isLegacy = /^envoy\.(listener\.)?\w+$/.test(wanted);
  if (meant)
    return [
      isLegacy ? 'a legacy name, which Istio stopped translating in 1.19' : 'not the name of a filter there',
      `set match.${condition} to ${meant}`,
    ];
  const isHttpFilter = (): boolean =>
    views.some((view) =>
      managersOf(view).some(({ config }) => config.httpFilters?.some(({ name }) => name === wanted)),
    );
  if (condition.endsWith('.filter.name') && isHttpFilter()) {
    return [
      'an HTTP filter, but this field names a network filter',
      `set filter.name to envoy.filters.network.http_connection_manager and filter.subFilter.name to ${wanted}, with applyTo HTTP_FILTER`,
    ];
  }
  const source = OPTIONAL.get(lastPart(wanted));
  const instead = patch.operation.startsWith('INSERT_')
    ? `anchor on one that is there, such as ${found.at(-1) ?? 'none'}, or use INSERT_FIRST`
    : 'name one that is there';
  return source
    ? [`a filter that Istio adds only for ${source}`, `add what brings that filter, or ${instead}`]
    : ['not the name of a filter there', `${instead}; if another object adds that filter, add it to the input`];
}

export const wrongFilterName: Rule = {
  code: 'wrong-filter-name',
  severity: 'warning',
  explanation: `A patch names a listener, network or HTTP filter that is not there. Names are compared exactly, and
    Istio no longer translates legacy names such as envoy.router. The finding lists the filters that are there and the
    nearest one.`,
  *check(survey) {
    for (const miss of totalMisses(survey)) {
      const { patch, condition, wanted, views } = miss;
      if (!/[fF]ilter(\.name)?$/.test(condition)) continue;
      const found = miss.found.map(String);
      const [what, help] = advise(miss, String(wanted), found);
      const place = atMiss(patch, condition);
      yield {
        ...place,
        message: `${titleOf(patch)} matches nothing on ${proxiesOf(views)}: "${wanted}" is ${what}; ${found.length ? `the filters are ${listValues(found)}` : 'there are no such filters'}`,
        help,
        replaces: under(place.path, 'deprecated'),
      };
    }
  },
};
