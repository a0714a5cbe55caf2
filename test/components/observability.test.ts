// The bundled example, watched by a real Prometheus and a real Jaeger. Both must be on PATH.

import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startTethered } from '../../src/agent/tethered-process.ts';
import { listenOnLoopback } from '../../src/local/sockets.ts';
import { sharedFolder } from '../support/cli.ts';
import { linksOf, sampledB3, sampledW3c } from '../support/collector.ts';
import { startDashboard } from '../support/dashboard.ts';
import { istio, loopbackEntry } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { request, tally } from '../support/requests.ts';
import { meshConfig } from '../support/small-mesh.ts';

const EXAMPLE = fileURLToPath(new URL('../../example', import.meta.url));
const REQUESTS = 20;
const PATIENTLY = { timeout: 60_000, interval: 250 };

const folder = sharedFolder();
const started = [];

const ports = await Promise.all(Array.from({ length: 5 }, () => listenOnLoopback(createServer())));
for (const { close } of ports) close();
const [prometheus, jaeger, zipkin, otlpGrpc, otlpHttp] = ports.map(({ port }) => `127.0.0.1:${port}`);

async function start(command: string, flags: Record<string, string>, address: string, readyPath: string) {
  const logFile = `${folder}/${command}.log`;
  const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
  // Jaeger would otherwise trace itself, to its default ports.
  const program = startTethered({ command, args, logFile, env: { ...process.env, OTEL_TRACES_SAMPLER: 'always_off' } });
  started.push(program);
  const ended = program.ended.then((cause) =>
    Promise.reject(new Error(`${command} ended with ${cause}: ${readFileSync(logFile)}`)),
  );
  const answers = async () => expect((await request(address, readyPath)).status).toBe(200);
  await Promise.race([ended, vi.waitFor(answers, PATIENTLY)]);
}

const mesh = useMesh(
  {
    tracing: [
      meshConfig({
        defaultProviders: { metrics: ['prometheus'] },
        defaultConfig: {
          runtimeValues: { 'tracing.zipkin.min_flush_spans': '1', 'tracing.opentelemetry.min_flush_spans': '1' },
        },
        extensionProviders: [
          { name: 'zipkin', zipkin: { service: 'zipkin.test', port: 80 } },
          { name: 'otlp-grpc', opentelemetry: { service: 'grpc.otlp.test', port: 4317 } },
          {
            name: 'otlp-http',
            opentelemetry: { service: 'http.otlp.test', port: 80, http: { path: '/v1/traces', timeout: '5s' } },
          },
        ],
      }),
      loopbackEntry('zipkin.test', [ports[2].port]),
      loopbackEntry('grpc.otlp.test', [ports[3].port], { number: 4317, name: 'grpc', protocol: 'GRPC' }),
      loopbackEntry('http.otlp.test', [ports[4].port]),
    ],
  },
  { args: ['-f', EXAMPLE, '--allow-commands'] },
);

beforeAll(() => {
  const targets = Object.values(mesh.state.workloads).map(({ metrics }) => metrics);
  const job = (job_name: string, metrics_path: string, targets: unknown[]) => ({
    job_name,
    metrics_path,
    static_configs: [{ targets }],
  });
  const scrape_configs = [
    job('proxies', '/stats/prometheus', targets),
    job('glassmesh', '/metrics', [new URL(mesh.state.server).host]),
  ];
  writeFileSync(`${folder}/prometheus.yml`, JSON.stringify({ global: { scrape_interval: '2s' }, scrape_configs }));
});

afterAll(async () => {
  await Promise.all(started.map((program) => program.stop()));
});

/** By the values of the labels, with ` > ` between them. */
async function ask(query: string, ...labels: string[]) {
  const { json } = await request(prometheus, `/api/v1/query?${new URLSearchParams({ query })}`);
  return Object.fromEntries(
    json.data.result.map(({ metric, value }) => [labels.map((label) => metric[label]).join(' > '), Number(value[1])]),
  );
}

test('Prometheus counts the requests between workloads', async () => {
  const flags = {
    'config.file': `${folder}/prometheus.yml`,
    'storage.tsdb.path': `${folder}/data`,
    'web.listen-address': prometheus,
  };
  await start('prometheus', flags, prometheus, '/-/ready');
  const versions = await tally(REQUESTS, async () => (await mesh.ingress('/')).json.catalog);
  const expected = {
    'istio-ingressgateway > storefront': REQUESTS,
    'storefront > stock': REQUESTS,
    ...Object.fromEntries(
      Object.entries(versions).flatMap(([version, count]) => [
        [`storefront > catalog-${version}`, count],
        [`catalog-${version} > prices`, count],
      ]),
    ),
  };
  const labels = ['source_workload', 'destination_workload'];
  for (const metric of ['istio_requests_total', 'istio_request_duration_milliseconds_count']) {
    for (const reporter of ['source', 'destination']) {
      const query = `sum by (${labels}) (${metric}{reporter="${reporter}", response_code="200"})`;
      await expect.poll(() => ask(query, ...labels), PATIENTLY).toEqual(expected);
    }
  }
  const proxies = Object.keys(mesh.state.workloads).length;
  await expect.poll(() => ask('sum by (job) (up)', 'job'), PATIENTLY).toEqual({ proxies, glassmesh: 1 });
  expect(await ask('glassmesh_proxies', 'state')).toEqual({ synced: proxies, stale: 0, rejected: 0 });
});

test("the dashboard takes a mesh's traffic from that Prometheus", async () => {
  const dashboard = await startDashboard(['-f', EXAMPLE, '--prometheus', prometheus]);
  onTestFinished(dashboard.stop);
  const calls = async () => {
    await mesh.ingress('/');
    const { flows } = await dashboard.ask('page/traffic');
    const measured = flows.filter(
      ({ requests, mutual, buckets }) => requests && mutual === requests && buckets['+Inf'],
    );
    return [...new Set(measured.map(({ from, to }) => `${from.split(/\.|-v/)[0]} > ${to.split('.')[0]}`))].sort();
  };
  await expect
    .poll(calls, PATIENTLY)
    .toEqual(['catalog > prices', 'istio-ingressgateway > storefront', 'storefront > catalog', 'storefront > stock']);
});

describe("Jaeger holds one connected trace across the example's services", () => {
  beforeAll(async () => {
    const unused = ['admin.http', 'collector.grpc-server', 'collector.http-server', 'query.grpc-server'];
    const flags = {
      ...Object.fromEntries(unused.map((name) => [`${name}.host-port`, '127.0.0.1:0'])),
      'collector.zipkin.host-port': zipkin,
      'collector.otlp.grpc.host-port': otlpGrpc,
      'collector.otlp.http.host-port': otlpHttp,
      'query.http-server.host-port': jaeger,
    };
    await start('jaeger-all-in-one', flags, jaeger, '/api/services');
  });

  async function linksIn(id: string) {
    const { spans = [], processes } = (await request(jaeger, `/api/traces/${id}`)).json.data?.[0] ?? {};
    return linksOf(
      spans.map(({ spanID, references, processID }) => ({
        id: spanID,
        parentId: references[0]?.spanID,
        service: processes[processID].serviceName.split('.')[0],
      })),
    );
  }

  test.each([
    ['zipkin', sampledB3],
    ['otlp-grpc', sampledW3c],
    ['otlp-http', sampledW3c],
  ])('by %s', async (name, context) => {
    const tracing = [{ providers: [{ name }], randomSamplingPercentage: 0 }];
    await mesh.activate('telemetry', istio('Telemetry', 'all', { tracing }, { namespace: 'istio-system' }));
    // Each open connection gets one more answer from the listener that was replaced.
    for (let count = 0; count < REQUESTS; count++) await mesh.ingress('/');
    const id = `1${randomBytes(16).toString('hex').slice(1)}`;
    await mesh.ingress('/', { headers: context(id) });

    // Each call has a span from the caller's proxy, and within that one from the callee's.
    const calls = [
      'istio-ingressgateway > storefront',
      'storefront > stock',
      'storefront > catalog',
      'catalog > prices',
    ];
    const callers = calls.map((call) => call.replace(/(.*) > .*/, '$1 > $1'));
    await expect
      .poll(() => linksIn(id), PATIENTLY)
      .toEqual(['outside > istio-ingressgateway', ...calls, ...callers].sort());
  });
});
