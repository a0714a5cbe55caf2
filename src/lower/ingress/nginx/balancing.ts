// Which endpoint gets a request.
import { present } from '../../../base/collections.ts';
import { from } from '../../../base/origin.ts';
import type { Envoy } from '../../../envoy/types.ts';
import type { Annotations, Format } from '../annotations.ts';
import { between, FLAG, matching, oneOf, TOKEN } from '../formats.ts';
import type { Policy } from '../upstream.ts';

export type HashPolicy = Envoy<'envoy.config.route.v3.RouteAction.HashPolicy'>;

export interface Balancing {
  readonly policy: Policy;
  /** A cookie without a path takes that of each rule. */
  readonly hashes?: readonly HashPolicy[];
}

export const RING_HASH: NonNullable<Policy['trafficPolicy']> = { loadBalancer: { consistentHash: { ringHash: {} } } };

const header = (headerName: string): HashPolicy => ({ header: { headerName } });

function hashOfVariable(name: string): HashPolicy | undefined {
  const [, family, rest = ''] = /^(http|cookie|arg)_(\w+)$/.exec(name) ?? [];
  if (name === 'host' || name === 'http_host') return header(':authority');
  if (family === 'http') return header(rest.toLowerCase().replaceAll('_', '-'));
  if (family) return family === 'cookie' ? { cookie: { name: rest } } : { queryParameter: { name: rest } };
  if (name === 'request_uri') return header(':path');
  if (name === 'uri') return { header: { headerName: ':path', regexRewrite: { pattern: { regex: '\\?.*' } } } };
  return /^(binary_)?remote_addr$/.test(name) ? { connectionProperties: { sourceIp: true } } : undefined;
}

/** Text between the variables is the same for every request, so it makes no difference. */
const HASH_KEY: Format<HashPolicy[]> = {
  wanted: 'a text with some of $request_uri, $uri, $host, $remote_addr, $http_NAME, $cookie_NAME and $arg_NAME',
  parse(text) {
    const hashes = [...text.matchAll(/\$\{?(\w+)/g)].map(([, name = '']) => hashOfVariable(name));
    return hashes.length && hashes.every((each) => each !== undefined) ? hashes : undefined;
  },
};

function cookieOf(annotations: Annotations): HashPolicy {
  const age = between(0, 2 ** 31);
  const seconds =
    annotations.read('session-cookie-max-age', age) ?? annotations.read('session-cookie-expires', age) ?? 0;
  const domain = annotations.read('session-cookie-domain', matching(/^[\w.-]+$/, 'a domain'));
  const sameSite = annotations.read('session-cookie-samesite', oneOf('None', 'Lax', 'Strict'));
  const attributes = present([
    domain !== undefined && { name: 'Domain', value: domain },
    sameSite && { name: 'SameSite', value: sameSite },
    annotations.read('session-cookie-secure', FLAG) && { name: 'Secure' },
  ]);
  return {
    cookie: {
      name: annotations.read('session-cookie-name', TOKEN) ?? 'INGRESSCOOKIE',
      ttl: `${seconds}s`,
      path: annotations.read('session-cookie-path', matching(/^\/[!-:<-~]*$/, 'a path')),
      attributes: attributes.length ? attributes : undefined,
    },
  };
}

export function readBalancing(annotations: Annotations): Balancing | undefined {
  const hashes = annotations.read('affinity', oneOf('cookie'))
    ? [cookieOf(annotations)]
    : annotations.read('upstream-hash-by', HASH_KEY);
  if (hashes) {
    const source = annotations.source('affinity', 'session-cookie-name', 'upstream-hash-by');
    return { policy: { trafficPolicy: from(source, RING_HASH) }, hashes: from(source, hashes) };
  }
  const method = annotations.read('load-balance', oneOf('round_robin', 'ewma'));
  const loadBalancer = { simple: method === 'ewma' ? 'LEAST_REQUEST' : 'ROUND_ROBIN' } as const;
  return method && { policy: { trafficPolicy: from(annotations.source('load-balance'), { loadBalancer }) } };
}
