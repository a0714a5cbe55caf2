// The bundled example, watched by a real Prometheus and a real Jaeger. Both must be on PATH.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startTethered } from '../../src/agent/tethered-process.ts';
import { listen } from '../../src/local/sockets.ts';
import { linksOf } from '../support/collector.ts';
import { startDashboard } from '../support/dashboard.ts';
import { istio, loopbackEntry } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';
import { request, tally } from '../support/requests.ts';
import { meshConfig } from '../support/small-mesh.ts';

const EXAMPLE = fileURLToPath(new URL('../../example', import.meta.url));
const REQUESTS = 20;
const PATIENTLY = { timeout: 60_000, interval: 250 };

const folder = mkdtempSync(`${tmpdir()}/components-`);
const started = [];

const ports = await Promise.all([0, 1, 2].map(() => listen(createServer())));
for (const { close } of ports) close();
const [prometheus, jaeger, zipkinPort] = ports.map(({ port }) => `127.0.0.1:${port}`);

async function start(command: string, flags: Record<string, string>, address: string, readyPath: string) {
  const logFile = `${folder}/${command}.log`;
  const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
  // Jaeger would otherwise trace itself, to its default ports.
  const program = startTethered({ command, args, logFile, env: { ...process.env, JAEGER_DISABLED: 'true' } });
  started.push(program);
  const ended = program.ended.then((cause) =>
    Promise.reject(new Error(`${command} ended with ${cause}: ${readFileSync(logFile)}`)),
  );
  await Promise.race([ended, expect.poll(async () => (await request(address, readyPath)).status, PATIENTLY).toBe(200)]);
}

const mesh = useMesh(
  {
    tracing: [
      meshConfig({
        defaultProviders: { metrics: ['prometheus'] },
        extensionProviders: [
          {
            name: 'jaeger',
            zipkin: { service: 'jaeger.test', port: 80, traceContextOption: 'USE_B3_WITH_W3C_PROPAGATION' },
          },
        ],
      }),
      loopbackEntry('jaeger.test', [ports[2].port]),
      istio(
        'Telemetry',
        'all',
        { tracing: [{ providers: [{ name: 'jaeger' }], randomSamplingPercentage: 0 }] },
        { namespace: 'istio-system' },
      ),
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
  rmSync(folder, { recursive: true });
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

test("Jaeger holds one connected trace across the example's services", async () => {
  const unused = 'admin.http collector.grpc-server collector.http-server query.grpc-server http-server'.split(' ');
  const processors = ['jaeger-binary', 'jaeger-compact', 'zipkin-compact'];
  const flags = {
    ...Object.fromEntries(unused.map((name) => [`${name}.host-port`, '127.0.0.1:0'])),
    ...Object.fromEntries(processors.map((name) => [`processor.${name}.server-host-port`, '127.0.0.1:0'])),
    'collector.zipkin.host-port': zipkinPort,
    'query.http-server.host-port': jaeger,
  };
  await start('jaeger-all-in-one', flags, jaeger, '/api/services');
  const id = `1${randomBytes(16).toString('hex').slice(1)}`;
  await mesh.ingress('/', { headers: { traceparent: `00-${id}-00f067aa0ba902b7-01` } });

  const links = async () => {
    const { spans = [], processes } = (await request(jaeger, `/api/traces/${id}`)).json.data?.[0] ?? {};
    return linksOf(
      spans.map(({ spanID, references, processID }) => ({
        id: spanID,
        parentId: references[0]?.spanID,
        service: processes[processID].serviceName.split('.')[0],
      })),
    );
  };
  // Each call has a span from the caller's proxy, and within that one from the callee's.
  const calls = ['istio-ingressgateway > storefront', 'storefront > stock', 'storefront > catalog', 'catalog > prices'];
  const callers = calls.map((call) => call.replace(/(.*) > .*/, '$1 > $1'));
  await expect.poll(links, PATIENTLY).toEqual(['outside > istio-ingressgateway', ...calls, ...callers].sort());
});
