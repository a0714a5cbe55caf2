// Runs each Mixer file of the early Istio releases, unchanged, on bookinfo and real Envoy, and checks that it does what it says.
//   tsx .ci/early-mixer.ts EARLY_FOLDER BOOKINFO_FOLDER
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { glassmesh } from '../test/support/cli.ts';
import { deployment, freshConnections, istio, service, to } from '../test/support/manifests.ts';
import { Mesh } from '../test/support/mesh.ts';
import { request } from '../test/support/requests.ts';

const [folder = '', bookinfo = ''] = process.argv.slice(2);
const mesh = new Mesh();

const call = async (caller: string, app: string, headers = {}): Promise<number> =>
  (await mesh.request(caller, `http://${app}:9080/`, { headers })).status;

const fromReviews = (): Promise<number[]> =>
  Promise.all(['v1', 'v2', 'v3'].map((version) => call(`reviews-${version}`, 'ratings')));
const deniesV3 = async (): Promise<void> => assert.deepEqual(await fromReviews(), [200, 200, 403]);

/** A burst gets what one window allows, and no more than the windows that it lasted. */
async function limits(send: () => Promise<number>, most: number, seconds: number): Promise<void> {
  const start = performance.now();
  const statuses = await Promise.all(Array.from({ length: most * 3 + 20 }, send));
  const windows = Math.ceil((performance.now() - start) / 1000 / seconds);
  const admitted = statuses.filter((status) => status === 200).length;
  assert(admitted >= most && admitted <= most * windows, `${admitted} were admitted`);
  assert.equal(statuses.filter((status) => status === 429).length, statuses.length - admitted);
}

async function counts(...series: RegExp[]): Promise<void> {
  await call('reviews-v2', 'ratings');
  const page = async (): Promise<string> => (await request(mesh.state.mixers?.[0]?.metrics ?? '', '/metrics')).body;
  for (const each of series) await mesh.until(`Mixer shows ${each}`, async () => each.test(await page()));
}

const twice = (reporter: string): RegExp =>
  new RegExp(
    `^istio_double_request_count{reporter="${reporter}",source="reviews-v2",destination="ratings-v1",message="twice the fun!"} 2$`,
    'm',
  );

const oldGateway = 'old-ingress.istio-system';

/** By a part of the file's path; the first that fits. */
const CHECKS: Record<string, () => Promise<void>> = {
  '0.1.6/mixer-rule-additional-telemetry': async () => {
    await counts(
      /^response_size_count{source="reviews.default.svc.cluster.local",target="ratings.default.*version="v1",response_code="200"} 1$/m,
    );
    await mesh.until('it logs', () =>
      /"instance":"ratings-.*combined-log.*"sourceUser":"[^"]*bookinfo-reviews".*"method":"GET"/.test(mesh.stdout),
    );
  },
  '0.1.6/mixer-rule-ratings-ratelimit': () => limits(() => call('reviews-v2', 'ratings'), 5, 1),
  'additional-telemetry': () =>
    counts(/^istio_response_size_count{source_service="reviews.default.*source_version="v2".*} 1$/m),
  'ratings-denial': deniesV3,
  'deny-label': deniesV3,
  'deny-whitelist': deniesV3,
  'ratings-ratelimit': async () => {
    await limits(() => call('reviews-v2', 'ratings'), 1, 1);
    const others = await Promise.all(Array.from({ length: 20 }, () => call('productpage-v1', 'ratings')));
    assert.deepEqual(others, Array(20).fill(200));
  },
  'deny-serviceaccount': async () =>
    assert.deepEqual([await call('productpage-v1', 'details'), await call('reviews-v1', 'details')], [403, 200]),
  'ingress-denial': async () => {
    const send = async (headers = {}): Promise<number> =>
      (await request(mesh.gatewayAddress(80, oldGateway), '/', { headers })).status;
    assert.deepEqual(
      [await send(), await send({ 'x-user': 'jason' }), await call('reviews-v1', 'ratings')],
      [403, 200, 200],
    );
  },
  'deny-ip': async () =>
    assert.deepEqual(
      [(await mesh.ingress('/productpage')).status, await call('reviews-v1', 'productpage')],
      [403, 200],
    ),
  'productpage-ratelimit': async () => {
    await limits(() => call('reviews-v1', 'productpage'), 2, 5);
    assert.equal(await call('reviews-v1', 'productpage', { 'x-forwarded-for': '10.28.11.20' }), 200);
    // Its binding names productpage alone.
    assert.deepEqual([await call('productpage-v1', 'reviews'), await call('productpage-v1', 'reviews')], [200, 200]);
  },
  '/metrics': () => counts(twice('client'), twice('server')),
};

/** Istio 0.8's ingress had the label `istio: ingress`. */
const OLD_INGRESS = [
  deployment(
    'old-ingress',
    { namespace: 'istio-system', labels: { istio: 'ingress' } },
    { name: 'istio-proxy', args: ['proxy', 'router'] },
  ),
  service('old-ingress', {}, { namespace: 'istio-system' }, { ports: [{ name: 'http', port: 80, targetPort: 8080 }] }),
  istio('Gateway', 'old', {
    selector: { istio: 'ingress' },
    servers: [{ port: { number: 80, name: 'http', protocol: 'HTTP' }, hosts: ['*'] }],
  }),
  istio('VirtualService', 'old', { hosts: ['*'], gateways: ['old'], http: [{ route: [to('productpage')] }] }),
];

async function objectsIn(path: string): Promise<string> {
  if (!path.includes('0.1.6')) return readFileSync(path, 'utf8');
  const { status, stdout, stderr } = await glassmesh([
    'mixer',
    'rule',
    'create',
    'global',
    'ratings.default.svc.cluster.local',
    '-f',
    path,
  ]);
  assert.equal(status, 0, stderr);
  return stdout;
}

/** A connection that stayed open would get one more answer under the rules before. */
const FRESH = ['productpage', 'reviews', 'ratings', 'details'].map((app) => freshConnections(app));

const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) =>
  /\/(mixer-|metrics).*\.yaml$/.test(path),
);
const read = (name: string): string => readFileSync(join(bookinfo, name), 'utf8');
try {
  await mesh.start({
    bookinfo: read('bookinfo.yaml'),
    gateway: read('bookinfo-gateway.yaml'),
    more: [OLD_INGRESS, FRESH],
  });
  for (const path of files.sort()) {
    const [, check] =
      Object.entries(CHECKS).find(([part]) => path.includes(part)) ?? assert.fail(`${path} has no check`);
    const from = mesh.output.length;
    await mesh.activate('rules', await objectsIn(join(folder, path)));
    await check();
    const findings = mesh.output.slice(from).match(/^(error|warning)\[(?!not-in-istio).*/gm);
    assert.equal(findings, null);
    console.log(`ok  ${path}`);
    // Log entries share standard output with the line about a change.
    await mesh.expectOutput(/ changed: /, () => mesh.write('rules', undefined));
  }
  assert(files.length > 0);
} finally {
  await mesh.stop();
}
