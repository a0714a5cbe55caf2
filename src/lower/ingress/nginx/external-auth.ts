import { sortedEntries } from '../../../base/collections.ts';
import type { Database } from '../../../base/database.ts';
import type { Source } from '../../../base/origin.ts';
import type { JsonObject } from '../../../envoy/types.ts';
import type { Annotations, Format } from '../annotations.ts';
import { authRequest } from '../filters.ts';
import { FLAG, LINE, listOf, matching, oneOf, parseUrl, TOKEN } from '../formats.ts';
import type { HttpRule } from '../lowered.ts';
import { overTls, subsetName, type Upstream, upstreamNamed, withPolicy } from '../upstream.ts';
import { AUTH_VARIABLES } from './auth-request-script.ts';
import { referredBy } from './references.ts';

export interface ExternalAuth {
  /** Absent for a URL on the request's own host, where the rule for `path` says which Service is meant. */
  readonly upstream?: Upstream;
  readonly path: string;
  readonly settings: JsonObject;
  readonly source: Source;
}

const hasKnownVariables = (text: string): boolean =>
  [...text.matchAll(/\$(\w*)/g)].every(([, name = '']) => AUTH_VARIABLES.includes(name));

const template = <Value>(what: string, parse: Format<Value>['parse']): Format<Value> => ({
  wanted: `${what} with no variables but ${AUTH_VARIABLES.map((name) => `$${name}`).join(', ')}`,
  parse(written) {
    const text = written.replace(/\$\{(\w+)\}(?!\w)/g, '$$$1');
    return hasKnownVariables(text) ? parse(text) : undefined;
  },
});

const URL_TEMPLATE = template('an http or https URL', (text) => parseUrl(text.replace(/^\$scheme:/, 'http:')));
const LOCATION = template('a URL', matching(/^[!-~]+$/, '').parse);
const VALUE = template('one line of text', LINE.parse);
const METHOD = oneOf('GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS');

function signinOf(annotations: Annotations): string | undefined {
  const url = annotations.read('auth-signin', LOCATION);
  const parameter = annotations.read('auth-signin-redirect-param', matching(/^[\w.-]+$/, 'a parameter name')) ?? 'rd';
  if (!url || url.includes(`?${parameter}=`) || url.includes(`&${parameter}=`)) return url;
  return `${url}${url.includes('?') ? '&' : '?'}${parameter}=$scheme://$http_host$escaped_request_uri`;
}

function headersOf(db: Database, annotations: Annotations, namespace: string): Record<string, string> {
  const name = 'auth-proxy-set-headers';
  const own = sortedEntries(referredBy(db, annotations, name, 'ConfigMap', namespace)?.data).flatMap(([key, text]) => {
    const value = TOKEN.parse(key) && VALUE.parse(text);
    if (!value) annotations.refuse(name, `has a header ${key} that is not ${VALUE.wanted}`, 'correct the ConfigMap');
    return value ? [[key.toLowerCase(), value]] : [];
  });
  return {
    'x-original-url': '$scheme://$http_host$request_uri',
    'x-original-uri': '$request_uri',
    'x-original-method': '$request_method',
    'x-real-ip': '$remote_addr',
    'x-forwarded-for': '$remote_addr',
    'x-sent-from': 'nginx-ingress-controller',
    'x-auth-request-redirect': annotations.read('auth-request-redirect', LOCATION) ?? '$request_uri',
    ...Object.fromEntries(own),
  };
}

export function readExternalAuth(db: Database, annotations: Annotations, namespace: string): ExternalAuth | undefined {
  const url = annotations.guard('auth-url', URL_TEMPLATE);
  if (!url) return undefined;
  const { scheme, host, port, rest } = url;
  const isOwnHost = host.startsWith('$');
  const plain = isOwnHost ? undefined : upstreamNamed(db, host, port ?? (scheme === 'https' ? 443 : 80));
  if (!isOwnHost && !plain) {
    return annotations.refuse('auth-url', `names ${host}, which is the gateway itself or its node`, 'name a Service');
  }
  const path = /^[/$]/.test(rest) ? rest : `/${rest}`;
  const copied = annotations.guard('auth-response-headers', listOf(TOKEN))?.map((name) => name.toLowerCase());
  const signin = signinOf(annotations);
  return {
    upstream: plain && withPolicy(plain, scheme === 'https' ? { trafficPolicy: overTls(host) } : undefined),
    path,
    source: annotations.source('auth-url', 'auth-signin', 'auth-method', 'auth-response-headers'),
    settings: {
      method: annotations.guard('auth-method', METHOD) ?? 'GET',
      host,
      path,
      headers: headersOf(db, annotations, namespace),
      alwaysSetCookie: annotations.read('auth-always-set-cookie', FLAG) ?? false,
      ...(copied && { copied }),
      ...(signin && { signin }),
    },
  };
}

export function askService({ settings, source }: ExternalAuth, upstream: Upstream): HttpRule {
  const cluster = `outbound|${upstream.port}|${subsetName(upstream) ?? ''}|${upstream.host}`;
  return authRequest(source, { ...settings, cluster });
}
