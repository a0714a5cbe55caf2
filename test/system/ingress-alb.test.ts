import { createServer } from 'node:http2';
import { expect, test } from 'vitest';
import { selfSignedCertificate } from '../../src/identity/self-signed.ts';
import { listenOnLoopback } from '../../src/local/sockets.ts';
import { type Backend, startBackend } from '../support/backend.ts';
import { alb, app, exact, plainPod, prefix, rule, specific, visitor } from '../support/ingress.ts';
import { deployment, service } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { request, tally } from '../support/requests.ts';

const on = (host: string | undefined, ...paths: object[]) => ({ rules: [rule(host, ...paths)] });
const acting = (name: string, action: object) =>
  alb(name, { 'actions.it': action }, on(`${name}.test`, prefix('/', 'it', 'use-annotation')));
const redirecting = (name: string, config: object) =>
  acting(name, { type: 'redirect', redirectConfig: { statusCode: 'HTTP_302', ...config } });
const forwarding = (name: string, more = {}) =>
  acting(name, {
    type: 'forward',
    forwardConfig: {
      targetGroups: [
        { serviceName: 'web', servicePort: 'http', weight: 1 },
        { serviceName: 'api', servicePort: '80', weight: 1 },
        { serviceName: 'pool', servicePort: 80, weight: 0 },
      ],
      ...more,
    },
  });
const when = (name: string, ...conditions: object[]) =>
  alb(name, { 'conditions.api': conditions }, on(`${name}.test`, exact('/if', 'api'), prefix('/')));
const BOTH_PORTS = [{ HTTP: 80 }, { HTTPS: 443 }];
let sick: Backend;

const mesh = useMesh(async () => {
  const pair = await selfSignedCertificate(['inner.test']);
  const secure = await startBackend('secure', { cert: pair.certificate, key: pair.key });
  const http2 = await listenOnLoopback(
    createServer((incoming, response) => response.end(incoming.httpVersion)).unref(),
  );
  const checked = (name: string, status: number) =>
    startBackend(({ url }, response) => response.writeHead(url === '/health' ? status : 200).end(name));
  const well = await checked('well', 204);
  sick = await checked('sick', 200);
  const edge = { namespace: 'istio-system', labels: { istio: 'ingressgateway' } };
  const ports = [80, 443, 9000].map((port) => ({ name: `p${port}`, port, targetPort: 10_000 + port }));
  return {
    apps: [
      deployment('istio-ingressgateway', edge, { name: 'istio-proxy', args: ['proxy', 'router'] }),
      service(
        'istio-ingressgateway',
        {},
        { ...edge, annotations: { 'service.beta.kubernetes.io/aws-load-balancer-security-groups': 'sg-1' } },
        { ports },
      ),
      ['web', 'api'].map((name) => app(name)),
      plainPod('secure', secure.address),
      service('secure', { http: 80 }, { annotations: { 'alb.ingress.kubernetes.io/backend-protocol': 'HTTPS' } }),
      app('http2', `127.0.0.1:${http2.port}`),
      [plainPod('checked-v1', well.address), plainPod('checked-v2', sick.address), service('checked')],
      [plainPod('pool-v1'), plainPod('pool-v2'), service('pool')],
    ],
    ingresses: [
      alb(
        'late',
        { 'group.name': 'shop', 'group.order': '10' },
        on('shop.test', prefix('/a/longer', 'api'), prefix('/b', 'api')),
      ),
      alb('z-early', { 'group.name': 'shop', 'group.order': '-1' }, on('shop.test', prefix('/a'))),
      alb('everywhere', { 'group.name': 'shop' }, on(undefined, prefix('/b/first'))),
      alb(
        'paths',
        { scheme: 'internet-facing', 'target-type': 'ip', 'load-balancer-name': 'lb' },
        on('paths.test', specific('/x/*', 'api'), specific('/v?/*.png', 'api'), specific('/only'), prefix('/x/prefix')),
      ),
      alb('deep', {}, on('*.deep.test', prefix('/'))),
      alb('regex', { 'use-regex-path-match': 'true' }, on('regex.test', specific('/^/n/[0-9]+$'))),
      alb('ports', { 'listen-ports': [{ HTTP: 9000 }] }),
      alb('ssl', {
        'group.name': 'ssl',
        'listen-ports': BOTH_PORTS,
        'ssl-redirect': '443',
        'certificate-arn': 'arn:aws:acm:x',
      }),
      alb('ssl-member', { 'group.name': 'ssl', 'listen-ports': BOTH_PORTS }),
      alb(
        'old-ssl',
        {
          'listen-ports': BOTH_PORTS,
          'actions.up': {
            Type: 'redirect',
            RedirectConfig: { Protocol: 'HTTPS', Port: '443', StatusCode: 'HTTP_301' },
          },
        },
        on('old-ssl.test', specific('/*', 'up', 'use-annotation'), specific('/*')),
      ),
      alb('near', { 'inbound-cidrs': '127.0.0.0/8, ::/0' }),
      [alb('far', { 'group.name': 'far', 'inbound-cidrs': '10.0.0.0/8' }), alb('far-member', { 'group.name': 'far' })],
      [
        alb('unset', { 'group.name': 'unset', 'inbound-cidrs': '$INBOUND_CIDRS' }),
        alb('unset-member', { 'group.name': 'unset' }),
      ],
      [
        alb('sg', { 'security-groups': 'sg-1' }),
        alb('other-sg', { 'security-groups': 'sg-2' }),
        alb('lists', { 'security-group-prefix-lists': 'pl-1' }),
      ],
      alb('oidc', { 'auth-type': 'oidc' }),
      alb('https', {}, on('https.test', prefix('/', 'secure'))),
      alb('http2', { 'backend-protocol-version': 'HTTP2' }, on('http2.test', prefix('/', 'http2'))),
      alb(
        'health',
        {
          'healthcheck-path': '/health',
          'healthcheck-port': 'traffic-port',
          'healthcheck-protocol': 'HTTP',
          'healthcheck-interval-seconds': '1',
          'healthcheck-timeout-seconds': '30',
          'healthy-threshold-count': '1',
          'unhealthy-threshold-count': '1',
          'success-codes': '201-204,301',
        },
        on('health.test', prefix('/', 'checked')),
      ),
      alb('all-sick', { 'success-codes': '299' }),
      alb(
        'sticky',
        { 'target-group-attributes': 'stickiness.enabled=true,stickiness.lb_cookie.duration_seconds=70' },
        on('sticky.test', prefix('/', 'pool')),
      ),
      acting('fixed', {
        type: 'fixed-response',
        fixedResponseConfig: { contentType: 'text/html', statusCode: '418', messageBody: '100%REQ(x)%' },
      }),
      redirecting('away', { host: 'new.test', path: '/eks/', port: '443', protocol: 'HTTPS', query: 'k=v' }),
      redirecting('below', { path: '/new/#{path}' }),
      acting('arn', { type: 'forward', targetGroupARN: 'arn:aws:x' }),
      forwarding('split'),
      forwarding('stays', { targetGroupStickinessConfig: { enabled: true, durationSeconds: 60 } }),
      when('host', { field: 'host-header', hostHeaderConfig: { values: ['second.test', 'third-?.test'] } }),
      when('path', { field: 'path-pattern', pathPatternConfig: { values: ['/also/*'] } }),
      when('header', {
        field: 'http-header',
        httpHeaderConfig: { httpHeaderName: 'X-Tier', values: ['gold*', 'a.b'] },
      }),
      when('method', { field: 'http-request-method', httpRequestMethodConfig: { Values: ['PUT', 'HEAD'] } }),
      when(
        'query',
        ...[
          [
            { key: 'a', value: '1' },
            { key: 'a', value: '2' },
          ],
          [{ value: 'on' }],
        ].map((values) => ({ field: 'query-string', queryStringConfig: { values } })),
      ),
      when('here', { field: 'source-ip', sourceIpConfig: { values: ['127.0.0.0/9'] } }),
      when('there', { field: 'source-ip', sourceIpConfig: { values: ['127.128.0.0/9'] } }),
      when('odd', { field: 'moon-phase' }),
    ],
  };
});
const { get, reach, redirect } = visitor(mesh);

test.each([
  ['shop.test/a/longer', 'web'],
  ['shop.test/b', 'api'],
  ['shop.test/b/first', 'web'],
  ['unknown.test/b/first', 'web'],
  ['paths.test/b/first', 404],
  ['paths.test/x/y', 'api'],
  ['paths.test/x', 404],
  ['paths.test/x/prefix', 'web'],
  ['paths.test/v1/a/b.png', 'api'],
  ['paths.test/only/below', 404],
  ['a.b.deep.test/', 'web'],
  ['regex.test/n/12', 'web'],
  ['regex.test/n/12x', 404],
  ['ports.test/', 404],
  ['https://ssl.test/', 'web'],
  ['https://old-ssl.test/', 'web'],
  ['near.test/', 'web'],
  ['far.test/', 403],
  ['far-member.test/', 403],
  ['unset.test/', 403],
  ['unset-member.test/', 403],
  ['sg.test/', 'web'],
  ['other-sg.test/', 403],
  ['lists.test/', 403],
  ['oidc.test/', 403],
  ['arn.test/', 503],
  ['all-sick.test/', 'web'],
  ['host.test/if', 'api'],
  ['second.test/if', 'api'],
  ['third-1.test/if', 'api'],
  ['third-12.test/if', 404],
  ['path.test/also/x', 'api'],
  ['path.test/if', 'api'],
  ['query.test/if?x=ON&a=2', 'api'],
  ['query.test/if?a=2', 'web'],
  ['query.test/if?aa=1&x=on', 'web'],
  ['here.test/if', 'api'],
  ['there.test/if', 'web'],
  ['odd.test/if', 403],
])('%s goes to %s', async (url, wanted) => {
  expect(await reach(url)).toBe(wanted);
});

test.each([
  ['ssl.test/a?b', '301 https://ssl.test/a?b'],
  ['ssl-member.test/', '301 https://ssl-member.test/'],
  ['old-ssl.test/a', '301 https://old-ssl.test/a'],
  ['away.test/a?b', '302 https://new.test/eks/?k=v'],
  ['below.test/a?b', '302 http://below.test/new/a?b'],
])('%s is redirected: %s', async (url, wanted) => {
  expect(await redirect(url)).toBe(wanted);
});

test('conditions on a header and on the method', async () => {
  const tier = (value: string) => reach('header.test/if', { headers: { 'x-tier': value } });
  expect([await tier('GOLDen'), await tier('a.b'), await tier('axb')]).toEqual(['api', 'api', 'web']);
  expect([await reach('method.test/if', { method: 'PUT' }), await reach('method.test/if')]).toEqual(['api', 'web']);
});

test('listen-ports', async () => {
  expect((await request(mesh.gatewayAddress(9000), '/', { headers: { host: 'ports.test' } })).json.pod).toBe(
    'web.default',
  );
});

test('backend protocols', async () => {
  expect([(await get('https.test')).body, (await get('http2.test')).body]).toEqual(['secure', '2.0']);
});

test('health checks keep requests from an endpoint whose status is not a success', async () => {
  await mesh.until('it has been checked twice', () => sick.requests.length > 1);
  expect(await tally(20, async () => (await get('health.test')).body)).toEqual({ well: 20 });
});

test('a fixed response', async () => {
  expect(await get('fixed.test')).toMatchObject({
    status: 418,
    body: '100%REQ(x)%',
    headers: { 'content-type': 'text/html' },
  });
});

test('weights and stickiness', async () => {
  const pods = async (host: string, headers = {}) =>
    Object.keys(await tally(40, () => reach(host, { headers }))).sort();
  expect(await pods('split.test')).toEqual(['api', 'web']);
  for (const host of ['stays.test', 'sticky.test']) {
    const [cookie] = (await get(host)).headers['set-cookie']?.[0]?.split(';') ?? [];
    expect(await pods(host, { cookie })).toHaveLength(1);
  }
});

test('serves a group once its placeholder is filled in', async () => {
  expect(mesh.output).toContain('fill in $INBOUND_CIDRS');
  await mesh.apply('z-filled', alb('unset', { 'group.name': 'unset', 'inbound-cidrs': '127.0.0.1/32' }));
  await mesh.until('the group is open', async () => (await reach('unset-member.test')) === 'web');
});
