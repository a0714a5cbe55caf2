import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { sharedFolder } from '../support/cli.ts';
import { type Dashboard, startDashboard } from '../support/dashboard.ts';
import { deployment, edgeRoutes, gateway, insertHttpFilter, istio, service, to, toYaml } from '../support/manifests.ts';
import { eventually, textOf, useBrowser } from './browser.ts';

const MARKUP = '<img src=x onerror=alert(1)><script>alert(1)</script>';

const folder = sharedFolder();
const save = (name: string, manifest) => writeFileSync(join(folder, name), toYaml(manifest));
const filter = (script: string) =>
  istio(
    'EnvoyFilter',
    'markup',
    {
      configPatches: [
        insertHttpFilter('SIDECAR_INBOUND', MARKUP, 'envoy.extensions.filters.http.lua.v3.Lua', {
          default_source_code: { inline_string: `-- ${script}\nfunction envoy_on_request() end` },
        }),
        { applyTo: 'CLUSTER', match: { cluster: { name: MARKUP } }, patch: { operation: 'REMOVE' } },
      ],
    },
    { annotations: { 'glassmesh/description': MARKUP } },
  );

const measures = (cpuMicroseconds: number) => ({
  cpuMicroseconds,
  p50Milliseconds: 0.2,
  p99Milliseconds: 1,
  memoryBytes: 2 ** 20,
});
const cost = (name: string, cpuPercent: number) => ({
  object: `EnvoyFilter/default/${name}`,
  proxy: 'web.default',
  request: 'GET http://web/ from outside',
  requests: 9000,
  cpuPercent,
  ...measures(cpuPercent),
  baseline: measures(100),
  noise: { ...measures(3), p50Milliseconds: 0.05, cpuPercent: 3 },
});

let dashboard: Dashboard;
beforeAll(async () => {
  save('mesh.yaml', [service('web'), deployment('web'), gateway(), edgeRoutes({ route: [to('web')] })]);
  save('filter.yaml', filter('first'));
  save('profile.out', {
    noisePercent: 3,
    filters: [cost('heavy', 200), cost('medium', 50), cost('light', 1)],
    skipped: [],
  });
  dashboard = await startDashboard(['-f', folder, '--profile', join(folder, 'profile.out')]);
});
afterAll(async () => {
  await dashboard?.stop();
});
const openPage = useBrowser();
const open = (view: string, options?: object) => openPage(`${dashboard.url}#/${view}`, options);

test('an open page follows the files, with no mesh running', async () => {
  const page = await open('graph');
  await textOf(page.locator('.canvas .box b')).toBe('istio-ingressgateway web');
  save('more.yaml', [service('cart'), deployment('cart')]);
  await textOf(page.locator('.apart .box b')).toBe('cart');

  await page.getByRole('link', { name: 'Findings' }).click();
  save('more.yaml', 'kind: [');
  await textOf(page.getByRole('article').first()).toContain('more.yaml:1');
  rmSync(join(folder, 'more.yaml'));
  await textOf(page.getByRole('main')).not.toContain('more.yaml');
});

test('a line that only moved is followed too', async () => {
  const page = await open('filters');
  const link = page.locator('.filter-name .source-link');
  await textOf(link).toBe('filter.yaml:5');
  save('filter.yaml', `# One.\n# Two.\n${toYaml(filter('first'))}`);
  await textOf(link).toBe('filter.yaml:7');
});

test("users' text stays text in every view", async () => {
  save('filter.yaml', filter(MARKUP));
  const page = await open('history');
  for (const view of [
    'history',
    'findings',
    'filters?filter=EnvoyFilter/default/markup&patch=0&proxy=web.default',
    `proxies?proxy=web.default&part=http filter ${encodeURIComponent(MARKUP)}`,
    'graph?object=EnvoyFilter/default/markup',
    'trace?from=ingress&url=http://web/',
    `proxies?proxy=${encodeURIComponent(MARKUP)}`,
  ]) {
    await page.goto(`${dashboard.url}#/${view}`);
    await page.reload();
    await textOf(page.locator('body')).toContain(MARKUP);
    expect(await page.locator('body script, body img:not([src="icon.svg"])').count()).toBe(0);
  }
});

test('the keyboard alone goes from a search to a source line, and back', async () => {
  const page = await open('graph');
  const { keyboard } = page;
  const focused = () => textOf(page.locator(':focus'));
  await page.getByRole('heading', { name: 'Service graph' }).waitFor();
  await eventually(() => page.title()).toContain('Service graph');
  await keyboard.press('2');
  await page.getByRole('searchbox', { name: 'Search proxies' }).waitFor();
  await eventually(() => page.title()).toContain('Proxies');
  await keyboard.press('/');
  await keyboard.type('web');
  await textOf(page.locator('tbody a')).toBe('web');
  await keyboard.press('Tab');
  await keyboard.press('Enter');

  await page.getByRole('searchbox', { name: 'Search listeners' }).waitFor();
  await eventually(() => page.title()).toContain('web.default');
  await keyboard.press('/');
  await keyboard.press('Tab');
  await focused().toContain('virtualInbound');
  await keyboard.press('ArrowRight');
  await focused().toContain('port 80');
  await keyboard.press('Enter');
  const fields = page.getByRole('region', { name: 'Fields' });
  await fields.getByRole('link', { name: 'destinationPort' }).waitFor();
  await focused().toContain('filterChainMatch');
  await keyboard.press('Tab');
  await keyboard.press('Enter');
  await textOf(page.getByRole('region', { name: 'Source' }).locator('[aria-current=true]')).toBe('"port": 80');

  await focused().toContain('"kind": "Service"');
  await keyboard.press('Escape');
  await focused().toContain('destinationPort');
  await keyboard.press('Escape');
  await focused().toContain('port 80');
  expect(await page.locator('.dock').count()).toBe(0);
  await keyboard.press('?');
  await textOf(page.locator(':popover-open')).toContain('Go to a view');
});

test("it has the system's theme until that is switched, and copies its link", async () => {
  const page = await open('findings?severity=info', {
    colorScheme: 'dark',
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)?.[0]));
  await eventually(red).toBeLessThan(50);
  await page.getByRole('button', { name: 'Light or dark' }).click();
  await page.reload();
  await eventually(red).toBeGreaterThan(200);
  await page.getByRole('button', { name: 'Copy link' }).click();
  await eventually(() => page.evaluate(() => navigator.clipboard.readText())).toBe(page.url());
});

test('a saved profile is charted to scale, and nothing can be run', async () => {
  const page = await open('profile');
  await textOf(page.getByRole('row').nth(1)).toContain('default/heavy on web.default +200.0% ±3.0% +200 µs');
  await textOf(page.getByRole('row').nth(3)).toContain('+1.0% within the noise');
  const [heavy, medium] = await page.locator('.bar-fill').evaluateAll((bars) => bars.map((bar) => bar.clientWidth));
  expect(heavy / medium).toBeCloseTo(4, 1);
  expect(await page.getByRole('button', { name: 'Measure' }).count()).toBe(0);
});

test('a tangle of calls is drawn one service at a time', async () => {
  const names = Array.from({ length: 12 }, (_, at) => `knot${at}`);
  const rules = [{ from: [{ source: { serviceAccounts: names } }] }];
  const namespace = 'knots';
  save('knots.yaml', [
    names.map((name) => [service(name, undefined, { namespace }), deployment(name, { namespace })]),
    istio('AuthorizationPolicy', 'all', { rules }, { namespace }),
  ]);
  onTestFinished(() => rmSync(join(folder, 'knots.yaml')));
  const page = await open('graph?namespace=knots');
  await textOf(page.locator('.note')).toContain('132 calls are too many to draw');
  await page.getByRole('link', { name: /^knot3 / }).click();
  await textOf(page.locator('.fan h2')).toMatch(/^11 with the same calls$/i);
  expect(await page.locator('.canvas .wires path').count()).toBe(2);
});

test('it says when the server is gone, keeps what it has, and picks up from a new one', async () => {
  const first = await startDashboard(['-f', folder]);
  const page = await openPage(`${first.url}#/proxies`);
  await textOf(page.locator('tbody a')).toBe('istio-ingressgateway web');
  expect(await first.stop()).toBe(0);
  await textOf(page.getByRole('alert')).toContain('glassmesh does not answer');
  await textOf(page.locator('tbody a')).toBe('istio-ingressgateway web');

  save('more.yaml', deployment('job'));
  onTestFinished((await startDashboard(['-f', folder, '--listen', new URL(first.url).port])).stop);
  await textOf(page.locator('tbody a')).toBe('istio-ingressgateway job web');
  expect(await page.getByRole('alert').count()).toBe(0);
});
