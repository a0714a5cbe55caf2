// Requests that tell RBAC rules apart. A wildcard stands for itself, so `/admin/*` is both a sample and its description.
import { present, uniqueBy } from '../../base/collections.ts';
import { unpack } from '../../envoy/any.ts';
import type { Envoy, JsonObject } from '../../envoy/types.ts';
import { JWT_FILTER } from '../../generate/security/claims.ts';
import { partsOf, type RbacTest, TEMPLATE_TYPE } from '../trace/rbac-match.ts';
import { type HttpRequest, shown } from '../trace/request.ts';

/** By header name, `sni`, or `claim ` and a claim's path as JSON. What is left out has no value that a rule names. */
export type Sample = Readonly<Record<string, string>>;

const CLAIM = 'claim ';
export const claimKey = (...path: string[]): string => CLAIM + JSON.stringify(path);

function textFor({
  exact,
  prefix,
  suffix,
  safeRegex,
}: Envoy<'envoy.type.matcher.v3.StringMatcher'> = {}): string | undefined {
  return exact ?? (prefix && `${prefix}*`) ?? (suffix && `*${suffix}`) ?? (safeRegex?.regex === '.+' ? '*' : undefined);
}

function valuesFor({ stringMatch, orMatch, listMatch }: Envoy<'envoy.type.matcher.v3.ValueMatcher'> = {}): string[] {
  return orMatch?.valueMatchers?.flatMap(valuesFor) ?? (listMatch ? [] : present([textFor(stringMatch)]));
}

function ofLeaf({ header, urlPath, uriTemplate, requestedServerName, metadata }: RbacTest): Sample[] {
  const one = (key: string, value: string | undefined): Sample[] => (value === undefined ? [] : [{ [key]: value }]);
  if (header) {
    const name = header.name?.toLowerCase().replace(/^host$/, ':authority') ?? '';
    return one(name, header.presentMatch ? '*' : textFor(header.stringMatch));
  }
  if (requestedServerName) return one('sni', textFor(requestedServerName));
  if (metadata?.filter === JWT_FILTER) {
    const key = claimKey(...(metadata.path ?? []).slice(1).map(({ key = '' }) => key));
    return valuesFor(metadata.value).flatMap((value) => one(key, value));
  }
  const path = unpack(uriTemplate?.typedConfig, TEMPLATE_TYPE)?.pathTemplate ?? textFor(urlPath?.path);
  return one(':path', path?.replace(/^\*/, '/*'));
}

export const distinct = (samples: readonly Sample[]): Sample[] =>
  uniqueBy(samples, (each) => JSON.stringify(Object.entries(each).sort()));

/** First one that passes the test, then the same with each other value that the test names, excluded ones included. */
export function samplesFor(test: RbacTest): Sample[] {
  const { all, some, not } = partsOf(test);
  if (not) return [{}, ...samplesFor(not)];
  if (some) return distinct(some.flatMap(samplesFor));
  if (!all) return ofLeaf(test);
  const choices = all.map(samplesFor);
  const first: Sample = Object.assign({}, ...choices.map(([choice]) => choice));
  return distinct([first, ...choices.flat().map((choice) => ({ ...first, ...choice }))]);
}

const claimsIn = (sample: Sample): [string[], string][] =>
  Object.entries(sample).flatMap(([key, value]) =>
    key.startsWith(CLAIM) ? [[JSON.parse(key.slice(CLAIM.length)), value]] : [],
  );

const headersIn = (sample: Sample): [string, string][] =>
  Object.entries(sample).filter(([key]) => key !== 'sni' && !key.startsWith(CLAIM));

export const requestOf = (sample: Sample): HttpRequest => ({
  headers: headersIn({ ':method': '*', ':authority': '*', ':path': '/*', ...sample }),
});

/** The claims of its token, if it has one. */
export function claimsOf(sample: Sample): JsonObject | undefined {
  const withClaim = (into: JsonObject | undefined, [name = '', ...rest]: string[], value: string): JsonObject => ({
    ...into,
    [name]: rest.length ? withClaim(into?.[name] as JsonObject | undefined, rest, value) : value,
  });
  return claimsIn(sample).reduce<JsonObject | undefined>(
    (claims, [path, value]) => withClaim(claims, path, value),
    undefined,
  );
}

export function describeSample(sample: Sample): string {
  const { ':method': method, ':path': path, ':authority': host, sni, ...rest } = sample;
  const claims = claimsIn(rest).map(([names, value]) => `${names.join('.')}=${value}`);
  const words = present([
    method,
    path,
    host && `for ${host}`,
    sni && `with the SNI ${sni}`,
    ...headersIn(rest).map(([name, value]) => `with ${name}: ${shown(name, value)}`),
    claims.length > 0 && `with a JWT (${claims.join(', ')})`,
  ]);
  return `${(method ?? path) ? '' : 'requests '}${words.filter(Boolean).join(' ')}`;
}
