import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { linksOf, sampledB3, sampledW3c, startCollector } from '../support/collector.ts';
import { deployment, freshConnections, istio, loopbackEntry, service } from '../support/manifests.ts';
import { startMesh, useMesh } from '../support/mesh.ts';
import { exchange } from '../support/requests.ts';
import { meshConfig } from '../support/small-mesh.ts';

const collector = await startCollector();
const OVER_HTTP = { service: 'http.collector.test', port: 80 };
const OVER_GRPC = { service: 'grpc.collector.test', port: 4317 };

const runtimeValues = { 'tracing.zipkin.min_flush_spans': '1', 'tracing.opentelemetry.min_flush_spans': '1' };
const ownTracer = JSON.stringify({
  tracingServiceName: 'CANONICAL_NAME_ONLY',
  tracing: { sampling: 100, zipkin: { address: `127.0.0.1:${collector.httpPort}` } },
});

const mesh = useMesh(
  {
    settings: meshConfig({
      defaultProviders: { metrics: ['prometheus'] },
      defaultConfig: { runtimeValues },
      extensionProviders: [
        { name: 'zipkin', zipkin: OVER_HTTP },
        { name: 'zipkin-w3c', zipkin: { ...OVER_HTTP, traceContextOption: 'USE_B3_WITH_W3C_PROPAGATION' } },
        { name: 'otlp-grpc', opentelemetry: OVER_GRPC },
        { name: 'otlp-http', opentelemetry: { ...OVER_HTTP, http: { path: '/v1/traces', timeout: '5s' } } },
        {
          name: 'json',
          envoyFileAccessLog: { logFormat: { labels: { path: '%REQ(:PATH)%', code: '%RESPONSE_CODE%' } } },
        },
        {
          name: 'otlp-logs',
          envoyOtelAls: { ...OVER_GRPC, logFormat: { text: '%REQ(:PATH)%', labels: { code: '%RESPONSE_CODE%' } } },
        },
      ],
    }),
    workloads: [
      deployment('web'),
      deployment('api'),
      deployment('old', { annotations: { 'proxy.istio.io/config': ownTracer } }),
      service('api', { http: 80, tcp: 81 }),
      freshConnections('api'),
      loopbackEntry(OVER_HTTP.service, [collector.httpPort]),
      loopbackEntry(OVER_GRPC.service, [collector.grpcPort], { number: 4317, name: 'grpc', protocol: 'GRPC' }),
    ],
  },
  { args: ['--access-log', 'deploy/api'] },
);

const apply = (spec: object) => mesh.activate('telemetry', istio('Telemetry', 'all', spec));
const soon = <Value>(read: () => Value) => expect.poll(read, { timeout: 30_000 });
const spansOf = (id: string) => collector.spans.filter(({ traceId }) => traceId === id);

/** The headers that the application gets. A connection of its own meets the newest listener. */
async function call(path = '/', headers = {}, pod = 'web') {
  const lines = Object.entries({ host: 'api', connection: 'close', ...headers }).map(
    (each) => `${each.join(': ')}\r\n`,
  );
  const socket = await mesh.connect(pod, 'api:80');
  socket.write(`GET ${path} HTTP/1.1\r\n${lines.join('')}\r\n`);
  return JSON.parse(/\{.*\}/s.exec((await socket.toArray()).join(''))?.[0] ?? '').headers;
}

describe('traces', () => {
  test("a ProxyConfig's own Zipkin address works without a Telemetry", async () => {
    const id = (await call('/', {}, 'old'))['x-b3-traceid'];
    await soon(() => linksOf(spansOf(id))).toEqual(['outside > old']);
  });

  test.each([
    ['zipkin', sampledB3, 'x-b3-traceid'],
    ['zipkin-w3c', sampledW3c, 'traceparent'],
    ['otlp-grpc', sampledW3c, 'traceparent'],
    ['otlp-http', sampledW3c, 'traceparent'],
  ])("%s joins its caller's trace, with a span from each proxy", async (name, context, header) => {
    const customTags = { plan: { header: { name: 'x-plan' } } };
    await apply({ tracing: [{ providers: [{ name }], randomSamplingPercentage: 0, customTags }] });
    const id = randomBytes(16).toString('hex');
    expect((await call('/', { ...context(id), 'x-plan': 'gold' }))[header]).toContain(id);
    await soon(() => linksOf(spansOf(id))).toEqual(['outside > web.default', 'web.default > api.default']);
    for (const { tags } of spansOf(id)) expect(tags).toMatchObject({ plan: 'gold', 'istio.namespace': 'default' });
  });

  test.each([
    ['zipkin', 0, ['0']],
    ['zipkin', 50, ['0', '1']],
    ['zipkin', 100, ['1']],
    ['otlp-grpc', 0, ['0']],
    ['otlp-grpc', 50, ['0', '1']],
  ])('with %s at %d percent, new traces are sampled as %j', async (name, randomSamplingPercentage, expected) => {
    await apply({ tracing: [{ providers: [{ name }], randomSamplingPercentage }] });
    const decisions = new Set();
    for (let count = 0; count < 30; count++) {
      const headers = await call();
      decisions.add(headers['x-b3-sampled'] ?? headers.traceparent.at(-1));
    }
    expect([...decisions].sort()).toEqual(expected);
  });
});

describe('access logs', () => {
  const shown = () => mesh.stdout.split('\n').filter((line) => line.includes(' | '));

  test('`up` shows the requests and connections of the workload that was asked for, once each', async () => {
    await exchange(await mesh.connect('web', 'api:81'), '\0hello');
    await soon(() => shown().filter((line) => line.includes('inbound|81||'))).toEqual([
      expect.stringMatching(/"- - -" 0 .* 6 6 /),
    ]);
    await call('/shown');
    await soon(() => shown().filter((line) => line.includes('/shown'))).toEqual([
      expect.stringMatching(/^api\.default \| \[.+\] "GET \/shown HTTP\/1\.1" 200 - via_upstream /),
    ]);
  });

  test('a Telemetry chooses the format and filters the entries', async () => {
    const filter = { expression: "request.url_path.startsWith('/kept')" };
    await apply({ accessLogging: [{ providers: [{ name: 'json' }, { name: 'otlp-logs' }], filter }] });
    for (const path of ['/dropped', '/kept']) await call(path);
    const entry = '{"code":200,"path":"/kept"}';
    await soon(shown).toContain(`api.default | ${entry}`);
    await soon(() => mesh.log('web')).toContain(entry);
    await soon(() => collector.logs).toEqual(Array(2).fill({ body: '/kept', attributes: { code: '200' } }));
    expect([...shown(), mesh.log('web')].filter((text) => text.includes('/dropped'))).toEqual([]);
  });

  test('counting a TCP connection adds no entry to its log', async () => {
    await apply({ accessLogging: [{ providers: [{ name: 'envoy' }] }] });
    await exchange(await mesh.connect('web', 'api:81'), '\0hello');
    await soon(() => mesh.log('web').match(/.*outbound\|81\|.*/g)).toEqual([expect.stringMatching(/ 6 6 /)]);
  });

  test('a proxy that does not exist is refused', async () => {
    const started = startMesh({ workloads: deployment('web') }, { args: ['--access-log', 'nobody'] });
    await expect(started).rejects.toThrow('there is no proxy "nobody"');
  });
});
