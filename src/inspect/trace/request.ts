import type { HostPort } from '../../base/address.ts';
import { GlassmeshError } from '../../base/error.ts';
import type { JsonObject } from '../../envoy/json.ts';
import { isSecretName, REDACTED, redactText } from '../../envoy/redact.ts';
import { canonicalHost } from '../../mesh/ip.ts';

export type Header = readonly [name: string, value: string];

/** A request as Envoy holds it: names in lower case, with `:method`, `:scheme`, `:authority` and `:path` among them. */
export interface HttpRequest {
  readonly headers: readonly Header[];
  /** Dynamic metadata by filter name, such as the claims of a verified token. It does not leave the proxy. */
  readonly metadata?: JsonObject;
}

const canonicalName = (name: string): string => (/^host$/i.test(name) ? ':authority' : name.toLowerCase());

/** The common ones of the headers whose values Envoy joins as they arrive. */
const JOINED =
  /^(accept(-encoding)?|authorization|cache-control|content-(encoding|type)|origin|referer|user-agent|via|pragma|if-.*|x-request-id|x-forwarded-(for|proto|host|port)|access-control-request-.*)$/;

/** A header matcher tries each of these. */
export function headerValues({ headers }: HttpRequest, name: string): string[] {
  const wanted = canonicalName(name);
  const values = headers.flatMap(([own, value]) => (own === wanted ? [value] : []));
  return values.length > 1 && JOINED.test(wanted) ? [values.join(',')] : values;
}

/** With the values of a repeated header joined. */
export function header(request: HttpRequest, name: string): string | undefined {
  const values = headerValues(request, name);
  return values.length ? values.join(',') : undefined;
}

export function addHeader(request: HttpRequest, name: string, value: string): HttpRequest {
  return { ...request, headers: [...request.headers, [canonicalName(name), value]] };
}

/** Replaces a header, or removes it. */
export function setHeader(request: HttpRequest, name: string, value: string | undefined): HttpRequest {
  const without = { ...request, headers: request.headers.filter(([own]) => own !== canonicalName(name)) };
  return value === undefined ? without : addHeader(without, name, value);
}

export const authorityOf = (request: HttpRequest): string => header(request, ':authority') ?? '';

/** The path, and the query with its `?`. */
export function splitPath(request: HttpRequest): readonly [path: string, query: string] {
  const whole = header(request, ':path') ?? '';
  const at = whole.indexOf('?');
  return at < 0 ? [whole, ''] : [whole.slice(0, at), whole.slice(at)];
}

export const withoutPort = (authority: string): string => authority.replace(/:\d+$/, '');

export const isGrpc = (request: HttpRequest): boolean =>
  /^application\/grpc($|\+)/.test(header(request, 'content-type') ?? '');

/** The value of a header or a parameter, for a message. */
export const shown = (name: string, value: string): string =>
  isSecretName(name) ? REDACTED : JSON.stringify(redactText(value));

/** What a user asks to have traced. */
export interface Question {
  readonly url: string;
  readonly method?: string;
  /** Each as `name: value`. */
  readonly headers?: readonly string[];
}

export interface Call {
  readonly scheme: 'http' | 'https' | 'tcp';
  readonly target: HostPort;
  /** None for `tcp`. */
  readonly request?: HttpRequest;
}

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const DEFAULT_PORTS = { http: 80, https: 443, tcp: undefined };
// `URL` would normalise the path, and that is the proxy's business.
const URL_PARTS =
  /^(?:(https?|tcp):\/\/)?(?:[^/?#@]*@)?((\[[\da-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?)([/?][^#\s]*)?(?:#.*)?$/i;

export function parseHeader(text: string): Header {
  const [, name = '', value = ''] = /^([^:]*):([^\r\n\0]*)$/.exec(text) ?? [];
  if (TOKEN.test(name)) return [canonicalName(name), value.trim()];
  throw new GlassmeshError('bad-header', 'a -H is not a header', { help: "write it as -H 'name: value'" });
}

export function parseCall({ url, method = 'GET', headers = [] }: Question): Call {
  const [, written = 'http', authority = '', host, digits, rest = '/'] = URL_PARTS.exec(url) ?? [];
  const scheme = written.toLowerCase() as Call['scheme'];
  const port = digits === undefined ? DEFAULT_PORTS[scheme] : Number(digits);
  if (!host || !port || port > 65535) {
    throw new GlassmeshError('bad-url', `${JSON.stringify(redactText(url))} is not a URL that can be traced`, {
      help: 'write http://HOST[:PORT]/PATH, https://HOST[:PORT]/PATH or tcp://HOST:PORT',
    });
  }
  if (!TOKEN.test(method)) throw new GlassmeshError('bad-method', `${JSON.stringify(method)} is not an HTTP method`);
  const target = { host: canonicalHost(host.replace(/^\[|\]$/g, '')), port };
  const given = headers.map(parseHeader);
  if (scheme === 'tcp' && !given.length) return { scheme, target };
  if (scheme === 'tcp') throw new GlassmeshError('bad-header', 'a tcp:// URL takes no headers');
  const named = given.findLast(([name]) => name === ':authority')?.[1];
  const pseudo: Header[] = [
    [':method', method],
    [':authority', named ?? (port === DEFAULT_PORTS[scheme] ? withoutPort(authority) : authority)],
    [':path', rest.startsWith('/') ? rest : `/${rest}`],
  ];
  return { scheme, target, request: { headers: [...pseudo, ...given.filter(([name]) => name !== ':authority')] } };
}
