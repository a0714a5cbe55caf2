import type { Database } from '../../base/database.ts';
import { objects } from '../../mesh/objects.ts';
import type { Istio } from '../../resources/istio.ts';
import type { ResourceOf } from '../../resources/kinds.ts';
import { callOf, type Request } from './request.ts';

export type Sample = Omit<Request, 'from'>;
type Match = Istio<'istio.networking.v1alpha3.HTTPMatchRequest'>;

const valueFor = (match: Match['uri']): string | undefined => match?.exact ?? match?.prefix;

/** None where a condition is a regex. */
function sampleFor(origin: string, { uri, method, headers = {}, queryParams = {} }: Match): Sample[] {
  if ([uri, method, ...Object.values(headers), ...Object.values(queryParams)].some((each) => each?.regex)) return [];
  const pairs = (fields: typeof headers): string[][] =>
    Object.entries(fields).map(([name, match]) => [name, valueFor(match) ?? '1']);
  const query = pairs(queryParams).map((pair) => pair.join('='));
  const url = origin + (valueFor(uri) ?? '/') + (query.length ? `?${query.join('&')}` : '');
  const sample = {
    url,
    method: valueFor(method),
    headers: pairs(headers).length ? Object.fromEntries(pairs(headers)) : undefined,
  };
  try {
    return callOf(sample) && [sample];
  } catch {
    // No request can say it, as with a token's claim or a path with a space.
    return [];
  }
}

/** A request to `origin` for each HTTP route, those of delegates included. */
export function routeSamples(db: Database, origin: string, { metadata, spec }: ResourceOf<'VirtualService'>): Sample[] {
  const first = (matches: readonly Match[]): Sample[] => matches.flatMap((each) => sampleFor(origin, each)).slice(0, 1);
  return (spec.http ?? []).flatMap(({ match = [{}], delegate }) => {
    if (!delegate) return first(match);
    const inner = objects('VirtualService').named(db, delegate.namespace ?? metadata.namespace, delegate.name ?? '');
    return (inner?.spec.http ?? []).flatMap(({ match: own = [{}] }) =>
      first(
        match.flatMap((outer) =>
          own.map((each) => ({ ...outer, ...each, headers: { ...outer.headers, ...each.headers } })),
        ),
      ),
    );
  });
}
