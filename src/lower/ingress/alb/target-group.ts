// How ALB would treat one Service: its protocol, health checks and stickiness. The Service's own annotations count too.
import { from } from '../../../base/origin.ts';
import type { HealthCheck } from '../../../resources/health-check.ts';
import type { Annotations, Format } from '../annotations.ts';
import { between, listOf, matching, oneOf } from '../formats.ts';
import { type HashPolicy, RING_HASH } from '../nginx/balancing.ts';
import { overTls, type Policy } from '../upstream.ts';

export interface TargetGroup {
  readonly policy?: Policy;
  readonly cookie?: HashPolicy;
}

const CHECK_ANNOTATIONS = [
  'healthcheck-path',
  'healthcheck-interval-seconds',
  'healthcheck-timeout-seconds',
  'healthy-threshold-count',
  'unhealthy-threshold-count',
  'healthcheck-protocol',
  'healthcheck-port',
  'success-codes',
];

const STATUSES: Format<readonly [number, number]> = {
  wanted: 'a status or a range such as 200-299',
  parse(text) {
    const [, first, last = first] = /^([1-5]\d\d)(?:-([1-5]\d\d))?$/.exec(text) ?? [];
    return Number(first) <= Number(last) ? [Number(first), Number(last)] : undefined;
  },
};

const PROTOCOL = oneOf('HTTP', 'HTTPS');

function healthCheckOf(
  annotations: Annotations,
  protocol: string,
  isGrpc: boolean,
  ports: readonly string[],
): HealthCheck | undefined {
  if (!annotations.has(...CHECK_ANNOTATIONS)) return undefined;
  const help =
    "use a readiness probe; the gateway checks only the port that it sends traffic to, in that port's protocol";
  if (![...ports, 'traffic-port'].includes(annotations.get('healthcheck-port')?.value ?? 'traffic-port')) {
    return annotations.warn('healthcheck-port', 'is not the traffic port, so no health check is made', help);
  }
  if ((annotations.read('healthcheck-protocol', PROTOCOL) ?? protocol) !== protocol) {
    return annotations.warn('healthcheck-protocol', 'is not the backend-protocol, so no health check is made', help);
  }
  if (isGrpc) {
    const text = 'is GRPC, and ALB checks that by calling any method, so no health check is made';
    return annotations.warn('backend-protocol-version', text, 'use a gRPC readiness probe');
  }
  const path = annotations.read('healthcheck-path', matching(/^\/[!-~]*$/, 'a path')) ?? '/';
  return from(annotations.source(...CHECK_ANNOTATIONS), {
    http: { path, statuses: annotations.read('success-codes', listOf(STATUSES)) },
    interval: `${annotations.read('healthcheck-interval-seconds', between(1, 300)) ?? 15}s`,
    timeout: `${annotations.read('healthcheck-timeout-seconds', between(1, 120)) ?? 5}s`,
    healthyThreshold: annotations.read('healthy-threshold-count', between(1, 10)) ?? 2,
    unhealthyThreshold: annotations.read('unhealthy-threshold-count', between(1, 10)) ?? 2,
  });
}

/** As ALB does, the gateway sends to all endpoints when none is healthy. */
const FAILS_OPEN = { outlierDetection: { consecutive5xxErrors: 0, minHealthPercent: 1 } };

/** `ports` are the ways to name the port that traffic goes to. */
export function readTargetGroup(annotations: Annotations, ports: readonly string[]): TargetGroup {
  const protocol = annotations.read('backend-protocol', PROTOCOL) ?? 'HTTP';
  const version = annotations.read('backend-protocol-version', oneOf('HTTP1', 'HTTP2', 'GRPC')) ?? 'HTTP1';
  const check = healthCheckOf(annotations, protocol, version === 'GRPC', ports);
  const attributes = new Map(
    annotations
      .get('target-group-attributes')
      ?.value.split(',')
      .map((pair) => pair.trim().split('=', 2) as [string, string]),
  );
  const isSticky = attributes.get('stickiness.enabled') === 'true';
  const seconds = between(1, 604800).parse(attributes.get('stickiness.lb_cookie.duration_seconds') ?? '') ?? 86400;
  const trafficPolicy = {
    ...(protocol === 'HTTPS' && overTls()),
    ...(version !== 'HTTP1' && { connectionPool: { http: { h2UpgradePolicy: 'UPGRADE' as const } } }),
    ...(check && FAILS_OPEN),
    ...(isSticky && RING_HASH),
  };
  if (!Object.keys(trafficPolicy).length) return {};
  const source = annotations.source(
    'backend-protocol',
    'backend-protocol-version',
    'target-group-attributes',
    'healthcheck-path',
  );
  return {
    policy: { trafficPolicy: from(source, trafficPolicy), healthChecks: check && [check] },
    cookie: isSticky ? { cookie: { name: 'AWSALB', ttl: `${seconds}s`, path: '/' } } : undefined,
  };
}
