import { from, type Source } from '../../../base/origin.ts';
import type { Annotations, Format } from '../annotations.ts';
import { oneOf, parseUrl } from '../formats.ts';
import type { HttpRule } from '../lowered.ts';
import { inEnvoy, join } from '../rules.ts';

/** Where to redirect. What is absent stays as it is in the request. */
export interface Location {
  readonly scheme?: string;
  readonly authority?: string;
  readonly path: string;
  /** What of the request follows `path`. */
  readonly keeps?: 'path' | 'path and query';
}

export function parseLocation(written: string): Location | undefined {
  const [, text = '', kept] = /^(.*?)(?:\$\{?(request_uri|uri)\}?)?$/.exec(written) ?? [];
  const keeps = kept === undefined ? undefined : kept === 'uri' ? 'path' : 'path and query';
  if (/^\/[!-~]*$/.test(text)) return { path: text, keeps };
  const keepsScheme = text.startsWith('$scheme:');
  const url = parseUrl(keepsScheme ? text.replace('$scheme', 'http') : text);
  if (!url) return undefined;
  const authority = url.host.startsWith('$') ? undefined : `${url.host}${url.port ? `:${url.port}` : ''}`;
  if (!authority && url.port) return undefined;
  return { scheme: keepsScheme ? undefined : url.scheme, authority, path: url.rest, keeps };
}

const LOCATION: Format<Location> = {
  wanted: 'a URL or a path, with no variables but $scheme, $host and a final $request_uri',
  parse(text) {
    const location = parseLocation(text);
    return location?.path.includes('$') ? undefined : location;
  },
};

/** A text as the substitution of a regex. */
export const asSubstitution = (text: string): string => text.replaceAll('\\', '\\\\');

function redirectTo(source: Source, { scheme, authority, path, keeps }: Location, redirectCode: number): HttpRule {
  const uri = keeps ? undefined : path.startsWith('/') ? path : `/${path}`;
  const stripQuery = keeps !== 'path and query' || undefined;
  const regexRewrite =
    keeps && path ? { pattern: { regex: '^/' }, substitution: `${asSubstitution(path)}/` } : undefined;
  return join(
    from(source, { redirect: from(source, { scheme, authority, uri, redirectCode }) }),
    (stripQuery || regexRewrite) && inEnvoy(source, { redirect: { stripQuery, regexRewrite } }),
  );
}

export function redirectBy(annotations: Annotations, name: string, code: number, guards = false): HttpRule | undefined {
  const location = guards ? annotations.guard(name, LOCATION) : annotations.read(name, LOCATION);
  return location && redirectTo(annotations.source(name, `${name}-code`), location, code);
}

const CODE = oneOf('301', '302', '303', '307', '308');

/** Without its redirect, a path would lead to a backend that nobody was meant to reach. */
export function readRedirect(annotations: Annotations): HttpRule | undefined {
  const [name, usual] = annotations.has('temporal-redirect') ? ['temporal-redirect', 302] : ['permanent-redirect', 301];
  return redirectBy(annotations, name, Number(annotations.read(`${name}-code`, CODE) ?? usual), true);
}
