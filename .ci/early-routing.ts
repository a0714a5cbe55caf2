// Runs each routing file of the early Istio releases, unchanged, on bookinfo and real Envoy, and checks that it does what it says.
//   tsx .ci/early-routing.ts EARLY_FOLDER BOOKINFO_FILE
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Mesh } from '../test/support/mesh.ts';

const [folder = '', bookinfo = ''] = process.argv.slice(2);
const mesh = new Mesh();

const call = (service: string, user = 'guest') =>
  mesh.request('productpage-v1', `http://${service}:9080/`, { headers: { cookie: `user=${user}` } });

/** The share of each version, in percent. */
async function shares(service: string, requests: number, user?: string): Promise<Record<string, number>> {
  const found: Record<string, number> = {};
  for (let count = 0; count < requests; count++) {
    const version = /v\d/.exec(JSON.parse((await call(service, user)).body).pod)?.[0] ?? '';
    found[version] = (found[version] ?? 0) + 100 / requests;
  }
  return found;
}

const goesTo = async (service: string, version: string, user?: string): Promise<void> =>
  assert.deepEqual(await shares(service, 20, user), { [version]: 100 });

/** 15 points are six standard deviations or more. */
async function splits(expected: Record<string, number>): Promise<void> {
  const found = await shares('reviews', 400);
  assert.deepEqual(Object.keys(found).sort(), Object.keys(expected));
  for (const version in expected)
    assert(Math.abs((found[version] ?? 0) - (expected[version] ?? 0)) < 15, JSON.stringify(found));
}

async function secondsFor(user: string): Promise<number> {
  const start = performance.now();
  assert.equal((await call('ratings', user)).status, 200);
  return (performance.now() - start) / 1000;
}

/** By a part of the file's name. Each runs on top of its release's `all-v1`, as in Istio's tutorials. */
const CHECKS: Record<string, () => Promise<void>> = {
  'all-v1': async () => {
    for (const service of ['productpage', 'reviews', 'ratings', 'details']) await goesTo(service, 'v1');
  },
  'test-v2': async () => {
    await goesTo('reviews', 'v2', 'jason');
    await goesTo('reviews', 'v1');
  },
  '50-v3': () => splits({ v1: 50, v3: 50 }),
  '80-20': () => splits({ v1: 80, v2: 20 }),
  'test-delay': async () => assert((await secondsFor('jason')) > 6.9 && (await secondsFor('guest')) < 6.9),
  'test-abort': async () =>
    assert.deepEqual([(await call('ratings', 'jason')).status, (await call('ratings')).status], [500, 200]),
  'policy-reviews': async () => {
    const { configs } = JSON.parse(
      (await mesh.admin('productpage-v1', '/config_dump?resource=dynamic_active_clusters')).body,
    );
    const clusters: { name: string; lb_policy: string }[] = configs.map((each: { cluster: object }) => each.cluster);
    assert.deepEqual(
      clusters.filter(({ name }) => name.includes('|reviews.')).map((each) => each.lb_policy),
      ['RANDOM', 'RANDOM'],
    );
    await goesTo('reviews', 'v1');
  },
};

const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) =>
  /(route-rule|destination|policy)-.*\.yaml$/.test(path),
);
const textOf = (path: string): string => readFileSync(join(folder, path), 'utf8');
try {
  await mesh.start({ bookinfo: readFileSync(bookinfo, 'utf8') });
  for (const path of files.sort()) {
    const check = Object.entries(CHECKS).find(([part]) => path.includes(part))?.[1];
    assert(check, `nothing checks ${path}`);
    const base = path.replace(/[^/]*$/, 'route-rule-all-v1.yaml');
    await mesh.apply('rules', [...new Set([base, path])].map(textOf));
    await check();
    console.log(`ok ${path}`);
  }
  assert(files.length && !/^error/m.test(mesh.output), mesh.output);
} finally {
  await mesh.stop();
}
