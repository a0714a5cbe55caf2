import { isObject } from '../../envoy/json.ts';
import type { Envoy, JsonObject } from '../../envoy/types.ts';
import { JWT_FILTER } from '../../generate/security/claims.ts';
import { quote } from '../../resources/report.ts';
import type { Decision, FilterCall } from './filter.ts';
import { type HttpRequest, header, setHeader, splitPath } from './request.ts';
import { type Checked, checkToken, type Flaw, type Provider } from './token.ts';

type Config = Envoy<'envoy.extensions.filters.http.jwt_authn.v3.JwtAuthentication'>;
type Requirement = Envoy<'envoy.extensions.filters.http.jwt_authn.v3.JwtRequirement'>;

interface Carried {
  readonly token: string;
  remove(request: HttpRequest): HttpRequest;
}

type Accepted = Checked & Carried & { readonly provider: Provider };
type Outcome = readonly Accepted[] | (Flaw & { readonly provider?: Provider });

const MISSING: Flaw = { kind: 'missing', flaw: 'is missing' };
const USUAL_PLACES: Provider = {
  fromHeaders: [{ name: 'authorization', valuePrefix: 'Bearer ' }],
  fromParams: ['access_token'],
};

function withoutParameter(request: HttpRequest, name: string): HttpRequest {
  const [path, query] = splitPath(request);
  const rest = query
    .slice(1)
    .split('&')
    .filter((pair) => pair.split('=')[0] !== name);
  return setHeader(request, ':path', rest.length ? `${path}?${rest.join('&')}` : path);
}

function tokensFor(provider: Provider, request: HttpRequest): Carried[] {
  const hasPlaces = provider.fromHeaders ?? provider.fromParams ?? provider.fromCookies;
  const { fromHeaders = [], fromParams = [], fromCookies = [] } = hasPlaces ? provider : USUAL_PLACES;
  const cookies = (header(request, 'cookie') ?? '').split(/[;,] */);
  const found = [
    ...fromHeaders.map(({ name = '', valuePrefix }) => {
      const value = header(request, name);
      const token = valuePrefix ? value?.split(valuePrefix)[1]?.match(/[\w.=-]+|$/)?.[0] : value;
      return { token, remove: (from: HttpRequest) => setHeader(from, name, undefined) };
    }),
    ...fromParams.map((name) => ({
      token: new URLSearchParams(splitPath(request)[1]).get(name) ?? undefined,
      remove: (from: HttpRequest) => withoutParameter(from, name),
    })),
    ...fromCookies.map((name) => ({
      token: cookies.find((cookie) => cookie.startsWith(`${name}=`))?.slice(name.length + 1),
      remove: (from: HttpRequest) => from,
    })),
  ];
  return found.filter((each): each is Carried => each.token !== undefined);
}

const gravity = ({ kind }: Flaw): number => (kind === 'missing' ? 0 : kind === 'issuer' ? 1 : 2);

function meet(requirement: Requirement, config: Config, request: HttpRequest, now: number): Outcome {
  const { providerName, requiresAny, requiresAll } = requirement;
  const provider = providerName && config.providers?.[providerName];
  if (provider) {
    const checked = tokensFor(provider, request).map((each) => ({
      ...each,
      ...checkToken(each.token, provider, now),
      provider,
    }));
    return checked.findLast((each) => 'flaw' in each) ?? (checked.length ? (checked as Accepted[]) : MISSING);
  }
  const parts = (requiresAny ?? requiresAll)?.requirements ?? [];
  const outcomes = parts.filter((part) => !part.allowMissing).map((part) => meet(part, config, request, now));
  const flaws = outcomes.filter((each) => 'flaw' in each);
  if (requiresAll) return flaws[0] ?? (outcomes.flat() as Accepted[]);
  const worst = flaws.reduce((a, b) => (gravity(b) >= gravity(a) ? b : a), MISSING);
  const isExcused = worst.kind === 'missing' && parts.some((part) => part.allowMissing);
  return outcomes.find((each) => !('flaw' in each)) ?? (isExcused ? [] : worst);
}

function apply(request: HttpRequest, { provider, claims, token, remove }: Accepted): HttpRequest {
  let result = provider.forward ? request : remove(request);
  if (provider.forwardPayloadHeader) result = setHeader(result, provider.forwardPayloadHeader, token.split('.')[1]);
  for (const { headerName = '', claimName = '' } of provider.claimToHeaders ?? []) {
    const value = claimName.split('.').reduce<unknown>((at, key) => (isObject(at) ? at[key] : undefined), claims);
    const text = typeof value === 'object' ? Buffer.from(JSON.stringify(value)).toString('base64') : value?.toString();
    result = setHeader(result, headerName, text);
  }
  if (!provider.payloadInMetadata) return result;
  const lists = (provider.normalizePayloadInMetadata?.spaceDelimitedClaims ?? []).flatMap((name) => {
    const value = claims[name];
    return typeof value === 'string' ? [[name, value.split(' ').filter(Boolean)]] : [];
  });
  const payloads = {
    ...(result.metadata?.[JWT_FILTER] as JsonObject),
    [provider.payloadInMetadata]: { ...claims, ...Object.fromEntries(lists) },
  };
  return { ...result, metadata: { ...result.metadata, [JWT_FILTER]: payloads } };
}

/** A caller cannot set the headers that say what its token holds. */
function withoutForgeries(request: HttpRequest, { providers = {} }: Config): HttpRequest {
  return Object.values(providers)
    .flatMap(({ forwardPayloadHeader, claimToHeaders = [] }) => [
      forwardPayloadHeader,
      ...claimToHeaders.map(({ headerName }) => headerName),
    ])
    .reduce((rest, name) => (name ? setHeader(rest, name, undefined) : rest), request);
}

/** The requirements that a RequestAuthentication makes. */
const isModelled = ({ providerName, allowMissing, requiresAny, requiresAll }: Requirement): boolean =>
  (requiresAny ?? requiresAll)?.requirements?.every(isModelled) ?? Boolean(providerName ?? allowMissing);

export function decideJwt({ hop, config, overrides }: FilterCall<Config>): Decision {
  const [{ match, requires } = {}] = config.rules ?? [];
  if (
    overrides.length ||
    match?.prefix !== '/' ||
    match.headers ||
    !requires ||
    requires.allowMissing ||
    !isModelled(requires)
  ) {
    return { says: 'has requirements that are not evaluated, and may refuse the request', uncertain: true };
  }
  const given = hop.request as HttpRequest;
  const isPreflight =
    header(given, ':method') === 'OPTIONS' && header(given, 'origin') && header(given, 'access-control-request-method');
  if (isPreflight && config.bypassCorsPreflight) return { says: 'lets a CORS preflight by' };
  const outcome = meet(requires, config, given, hop.now);
  if ('flaw' in outcome) {
    return {
      says: `refuses the request: the token ${outcome.flaw}`,
      source: outcome.provider,
      status: outcome.kind === 'audience' ? 403 : 401,
    };
  }
  const changes = { request: outcome.reduce(apply, withoutForgeries(given, config)) };
  const [first] = outcome;
  if (!first) return { says: 'finds no token, and requires none', changes };
  const { claims, provider, isAssumed } = first;
  const caveat = isAssumed ? ", if its signature is good: the issuer's keys have not been fetched" : '';
  return {
    says: `accepts the token of ${quote(`${claims.iss}/${claims.sub}`)}${caveat}`,
    source: provider,
    changes,
    reroutes: provider.clearRouteCache,
    uncertain: isAssumed,
  };
}
