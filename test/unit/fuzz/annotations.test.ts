import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CATALOG, namesIn } from '../../../src/lower/ingress/catalog.ts';
import { GATEWAY, TestMesh } from '../../support/compile.ts';
import { damaged, oddText, runs } from '../../support/fuzz.ts';
import { alb, backend, nginx, prefix, rule, secret } from '../../support/ingress.ts';
import { deployment, service } from '../../support/manifests.ts';

const BASE = [
  deployment('web'),
  service('web'),
  secret('users', { auth: 'ada:{SHA}5en6G6MezRroT3XKqkdPOmY/BfQ=' }),
  nginx('main', {}, { rules: [rule('a.test', prefix('/'))] }),
];

const FORWARD = {
  type: 'forward',
  forwardConfig: {
    targetGroups: [{ serviceName: 'web', servicePort: 80, weight: 1 }],
    targetGroupStickinessConfig: { enabled: true, durationSeconds: 9 },
  },
};
const REDIRECT = {
  type: 'redirect',
  redirectConfig: {
    host: '#{host}',
    path: '/#{path}',
    port: '443',
    protocol: 'HTTPS',
    query: '#{query}',
    statusCode: 'HTTP_302',
  },
};
const FIXED = {
  type: 'fixed-response',
  fixedResponseConfig: { contentType: 'text/plain', statusCode: '503', messageBody: 'a' },
};
const CONDITIONS = [
  { field: 'host-header', hostHeaderConfig: { values: ['*.a.test'], regexValues: ['a'] } },
  { field: 'path-pattern', pathPatternConfig: { values: ['/a*'] } },
  { field: 'http-header', httpHeaderConfig: { httpHeaderName: 'a', values: ['b'] } },
  { field: 'http-request-method', httpRequestMethodConfig: { values: ['GET'] } },
  { field: 'query-string', queryStringConfig: { values: [{ key: 'a', value: 'b' }] } },
  { field: 'source-ip', sourceIpConfig: { values: ['10.0.0.0/8'] } },
];

/** Valid sets of annotations, since many are read only beside another. */
const SAMPLES = {
  nginx: [
    {},
    {
      canary: 'true',
      'canary-weight': '5',
      'canary-weight-total': '10',
      'canary-by-header': 'a',
      'canary-by-header-value': 'b',
      'canary-by-cookie': 'c',
    },
    { canary: 'true', 'canary-by-header': 'a', 'canary-by-header-pattern': 'b' },
    {
      'enable-cors': 'true',
      'cors-allow-origin': 'https://*.a.test',
      'cors-allow-methods': 'GET',
      'cors-allow-headers': 'a',
      'cors-expose-headers': 'a',
      'cors-max-age': '5',
    },
    {
      affinity: 'cookie',
      'session-cookie-name': 'a',
      'session-cookie-path': '/',
      'session-cookie-max-age': '5',
      'session-cookie-domain': 'a.test',
      'session-cookie-samesite': 'Lax',
    },
    { 'auth-type': 'basic', 'auth-secret': 'users', 'auth-realm': 'a' },
    {
      'auth-url': 'http://web.default.svc.cluster.local/a?b=$host',
      'auth-signin': 'https://$host/a?rd=$request_uri',
      'auth-response-headers': 'a',
      'auth-method': 'GET',
    },
    {
      'rewrite-target': '/$1?a=b',
      'use-regex': 'true',
      'x-forwarded-prefix': '/a',
      'upstream-vhost': 'a.test',
      'app-root': '/a',
    },
    { 'permanent-redirect': 'https://b.test/a', 'permanent-redirect-code': '308', 'server-alias': 'b.test' },
    {
      'proxy-read-timeout': '5',
      'proxy-connect-timeout': '5',
      'proxy-body-size': '1m',
      'proxy-next-upstream': 'error http_503',
      'proxy-next-upstream-tries': '2',
    },
    {
      'limit-rps': '5',
      'limit-rpm': '5',
      'limit-burst-multiplier': '2',
      'whitelist-source-range': '10.0.0.0/8',
      'upstream-hash-by': '$http_a',
    },
  ],
  alb: [
    { 'group.name': 'a', 'group.order': '1', 'listen-ports': [{ HTTP: 80 }], 'inbound-cidrs': '10.0.0.0/8' },
    {
      'healthcheck-path': '/a',
      'healthcheck-port': '80',
      'success-codes': '200-299',
      'healthcheck-interval-seconds': '9',
      'healthy-threshold-count': '2',
    },
    {
      'target-group-attributes':
        'stickiness.enabled=true,stickiness.lb_cookie.duration_seconds=9,slow_start.duration_seconds=30',
      'load-balancer-attributes': 'idle_timeout.timeout_seconds=9',
    },
    ...[FORWARD, REDIRECT, FIXED].map((action) => ({ 'actions.web': action })),
    ...CONDITIONS.map((condition) => ({ 'actions.web': FORWARD, 'conditions.web': [condition] })),
  ],
};

/** An odd text in place of a word of a valid value. */
const spliced = (sample: Record<string, unknown>) =>
  fc.tuple(fc.constantFrom('', ...Object.keys(sample)), fc.noBias(fc.nat()), oddText).map(([name, at, text]) => {
    if (typeof sample[name] !== 'string') return sample;
    const words = sample[name].split(/\b/);
    return { ...sample, [name]: words.with(at % words.length, text).join('') };
  });

test.each([
  ['nginx', nginx],
  ['alb', alb],
] as const)('no value of an annotation of %s makes a config that Envoy would reject', (controller, make) => {
  const names = CATALOG[controller].filter(([, verdict]) => verdict === 'works').flatMap(namesIn);
  const sample = fc.constantFrom<Record<string, unknown>>(...SAMPLES[controller]);
  const name = fc.constantFrom(...names.map((each) => each.replace('*', 'web')));
  const annotations = fc.oneof(
    damaged(sample),
    sample.chain(spliced),
    fc.tuple(sample, name, oddText).map(([others, key, text]) => ({ ...others, [key]: text })),
  );
  const mesh = new TestMesh({ BASE });
  const results = new Set<string>();
  const property = fc.property(annotations, (values) => {
    const path = { ...prefix('/'), backend: backend('web', 'actions.web' in values ? 'use-annotation' : 80) };
    mesh.save({ ingress: make('a', values, { rules: [rule(values.canary ? 'a.test' : 'c.test', path)] }) });
    const { config, withheld, diagnostics } = mesh.compile(GATEWAY);
    results.add(JSON.stringify(config.routes));
    expect([...withheld, ...diagnostics.filter(({ code }) => !code.startsWith('ingress-'))]).toEqual([]);
  });
  fc.assert(property, runs(100));
  expect(results.size).toBeGreaterThan(5);
});
