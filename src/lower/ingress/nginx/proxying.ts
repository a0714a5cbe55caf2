// How a request is passed to its backend: the protocol, time limits, retries and the Host header.
import { unique } from '../../../base/collections.ts';
import { from } from '../../../base/origin.ts';
import type { Annotations, Format } from '../annotations.ts';
import { between, listOf, matching, oneOf } from '../formats.ts';
import type { HttpRule } from '../lowered.ts';
import { inEnvoy, join, setHeaders } from '../rules.ts';
import { overTls, type Policy } from '../upstream.ts';

const SECONDS: Format<number> = {
  wanted: 'a number of seconds',
  parse: (text) => between(1, 1e8).parse(text.replace(/s$/, '')),
};

const HOST = matching(/^[\w.-]+(:\d+)?$/, 'a host name without variables');
const PROTOCOL = oneOf('HTTP', 'HTTPS', 'GRPC', 'GRPCS', 'AUTO_HTTP');

/** nginx's own limit on each wait. */
const USUAL_SECONDS = 60;
const MOST_RETRIES = 10;

export function readConnection(annotations: Annotations): Policy | undefined {
  const protocol = annotations.read('backend-protocol', PROTOCOL) ?? 'HTTP';
  const seconds = annotations.read('proxy-connect-timeout', SECONDS);
  const http = protocol.startsWith('GRPC') ? ({ h2UpgradePolicy: 'UPGRADE' } as const) : undefined;
  const tcp = seconds
    ? from(annotations.source('proxy-connect-timeout'), { connectTimeout: `${seconds}s` })
    : undefined;
  if (protocol !== 'HTTPS' && !http && !tcp) return undefined;
  const sendsName = annotations.read('proxy-ssl-server-name', oneOf('on', 'off')) === 'on';
  const trafficPolicy = {
    ...(protocol.endsWith('S') && overTls(sendsName ? annotations.read('proxy-ssl-name', HOST) : undefined)),
    ...((http || tcp) && { connectionPool: { http, tcp } }),
  };
  return { trafficPolicy: from(annotations.source('backend-protocol', 'proxy-connect-timeout'), trafficPolicy) };
}

const STATUSES = ['http_500', 'http_502', 'http_503', 'http_504', 'http_403', 'http_404', 'http_429'];
const CASES = listOf(oneOf('error', 'timeout', 'invalid_header', 'non_idempotent', 'off', ...STATUSES), /\s/);

function retries(annotations: Annotations): HttpRule | undefined {
  if (!annotations.has('proxy-next-upstream', 'proxy-next-upstream-tries')) return undefined;
  const source = annotations.source('proxy-next-upstream', 'proxy-next-upstream-tries');
  const cases = annotations.read('proxy-next-upstream', CASES) ?? ['error', 'timeout'];
  const tries = annotations.read('proxy-next-upstream-tries', between(0, 1000)) ?? 3;
  const attempts = tries ? tries - 1 : MOST_RETRIES;
  const retryOn = unique(
    cases.flatMap((each) => {
      if (each === 'non_idempotent') return [];
      return each.startsWith('http_') ? [each.slice(5)] : ['connect-failure', 'refused-stream', 'reset'];
    }),
  ).join();
  if (!attempts || !retryOn || cases.includes('off')) return from(source, { retries: {} });
  const isRepeatable = { name: ':method', stringMatch: { safeRegex: { regex: 'POST|PATCH|LOCK' } }, invertMatch: true };
  return join(
    from(source, { retries: from(source, { attempts, retryOn }) }),
    !cases.includes('non_idempotent') &&
      inEnvoy(source, { route: { retryPolicy: { retriableRequestHeaders: [isRepeatable] } } }),
  );
}

/** These limit a silence, not the whole request. */
function timeouts(annotations: Annotations): HttpRule | undefined {
  const [read, send] = ['proxy-read-timeout', 'proxy-send-timeout'].map((name) => annotations.read(name, SECONDS));
  if (!read && !send) return undefined;
  return inEnvoy(annotations.source('proxy-read-timeout', 'proxy-send-timeout'), {
    route: {
      retryPolicy: read ? { perTryIdleTimeout: `${read}s` } : undefined,
      idleTimeout: send ? `${Math.max(send, read ?? USUAL_SECONDS)}s` : undefined,
    },
  });
}

export function readProxying(annotations: Annotations): HttpRule {
  const host = annotations.read('upstream-vhost', HOST);
  const source = annotations.source('upstream-vhost');
  return join(
    retries(annotations),
    timeouts(annotations),
    host !== undefined &&
      join(setHeaders(source, 'request', { host }), inEnvoy(source, { route: { appendXForwardedHost: true } })),
  );
}
