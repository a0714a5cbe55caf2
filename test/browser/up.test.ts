// Every view, on the bundled example under `up`.
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { startDashboard } from '../support/dashboard.ts';
import { insertHttpFilter, istio, to } from '../support/manifests.ts';
import { INGRESS, useMesh } from '../support/mesh.ts';
import { eventually, textOf, useBrowser } from './browser.ts';

const EXAMPLE = fileURLToPath(new URL('../../example', import.meta.url));

const wrongPort = insertHttpFilter('SIDECAR_INBOUND', 'stamp', 'envoy.extensions.filters.http.lua.v3.Lua', {});
Object.assign(wrongPort.match.listener, { portNumber: 80 });
const stockRoute = (more: object) =>
  istio('VirtualService', 'stock', { hosts: ['stock'], http: [{ route: [to('stock')], ...more }] });

const mesh = useMesh(
  {
    stamp: istio('EnvoyFilter', 'stamp', {
      workloadSelector: { labels: { app: 'storefront' } },
      configPatches: [wrongPort],
    }),
    stock: stockRoute({ match: [{ uri: { prefix: '/' } }], timeout: '3s' }),
    plain: [
      istio('PeerAuthentication', 'prices', {
        selector: { matchLabels: { app: 'prices' } },
        mtls: { mode: 'DISABLE' },
      }),
      istio('DestinationRule', 'prices', { host: 'prices', trafficPolicy: { tls: { mode: 'DISABLE' } } }),
    ],
  },
  { args: ['-f', EXAMPLE, '--allow-commands'] },
);
const openPage = useBrowser();
const open = (view: string) => openPage(`${/The dashboard is at (\S+)/.exec(mesh.stdout)?.[1]}#/${view}`);

test('the graph shows rates, latency and mutual TLS as requests flow', async () => {
  const page = await open('graph');
  await textOf(page.getByRole('status')).toBe('up 6 proxies synced');
  const calls = async () => {
    await mesh.ingress('/');
    return (await page.getByRole('table', { name: 'Calls' }).getByRole('row').allInnerTexts()).map((row) =>
      row.replace(/\s+/g, ' '),
    );
  };
  const call = (ends: string, transport: string) =>
    expect.stringMatching(`^${ends} [\\d.]+/s 0% 0% [\\d.]+ m?s [\\d.]+ m?s ${transport}`);
  await eventually(calls).toEqual([
    expect.stringContaining('Caller'),
    ...[1, 2, 3, 4].map(() => expect.stringMatching(/\d m?s/)),
  ]);
  expect(await calls()).toEqual(
    expect.arrayContaining([
      call(`${INGRESS} storefront.default`, 'mutual TLS routed by VirtualService/default/storefront'),
      call('storefront.default catalog.default', 'mutual TLS'),
      call('catalog.default prices.default', 'plain text'),
    ]),
  );
  expect(await page.locator('.canvas path.flowing').count()).toBe(4);

  await page.getByRole('link', { name: /^prices/ }).click();
  await textOf(page.getByRole('region', { name: 'service' })).toMatch(/Proxies prices.default Mutual TLS disabled/);
});

test("a proxy's picture marks what was patched, and a field opens its line", async () => {
  const page = await open('proxies');
  await textOf(page.getByRole('row').nth(1)).toBe(
    'istio-ingressgateway istio-system gateway istio-ingressgateway synced',
  );
  await page.getByRole('link', { name: 'istio-ingressgateway' }).click();
  const filters = page.getByRole('region', { name: 'Filters, in order' });
  await textOf(filters.locator('.patched b')).toBe('http_connection_manager header_mutation');
  await textOf(page.getByRole('region', { name: 'Endpoints' })).toMatch(/storefront.default \S+:8080 · healthy/);

  await filters.getByRole('link', { name: 'http_connection_manager' }).click();
  await page.getByRole('link', { name: 'serverHeaderTransformation' }).click();
  const line = (of: typeof page) => of.getByRole('region', { name: 'Source' }).locator('[aria-current=true]');
  await textOf(line(page)).toBe('server_header_transformation: PASS_THROUGH');
  // The address alone brings all of that back.
  await textOf(line(await openPage(page.url()))).toBe('server_header_transformation: PASS_THROUGH');
});

test('a weighted route leads to each of its clusters and their endpoints', async () => {
  const page = await open('proxies?proxy=storefront.default');
  await page.getByRole('link', { name: '0.0.0.0:80 ' }).click();
  await page.getByRole('link', { name: /v1, catalog/ }).click();
  await textOf(page.getByRole('region', { name: 'Clusters' }).getByRole('link')).toBe(
    'catalog.default:80 v1 90% · EDS catalog.default:80 v2 10% · EDS',
  );
  await textOf(page.getByRole('region', { name: 'Endpoints' }).locator('b')).toBe(
    'catalog-v1.default catalog-v2.default',
  );
  await page.getByRole('link', { name: 'weight: 10' }).click();
  await textOf(page.getByRole('region', { name: 'Source' }).locator('[aria-current=true]')).toBe('weight: 10');

  await page.getByRole('link', { name: 'What applies' }).click();
  await textOf(page.getByRole('table', { name: 'Objects' })).toContain('EnvoyFilter/default/stamp Patch 0 missed');
});

test('EnvoyFilters stand against proxies, with the reason for a miss and the diff of a hit', async () => {
  const page = await open('filters');
  const missed = page.getByRole('row').filter({ hasText: 'Missed' });
  await textOf(missed).toMatch(/Missed on 1 proxy: nothing matches listener.portNumber 80; found .*8080/);
  expect((await missed.getByRole('cell').allInnerTexts()).sort()).toEqual(['missed', ...Array(5).fill('not selected')]);
  await missed.getByRole('link', { name: 'stamp.yaml' }).click();
  await textOf(page.getByRole('region', { name: 'Source' }).locator('[aria-current=true]')).toBe('"portNumber": 80');

  const outcome = page.getByRole('region', { name: 'Outcome' });
  await missed.getByRole('link', { name: 'not selected' }).first().click();
  await textOf(outcome).toContain('only for app=storefront in default');
  await page.getByRole('link', { name: 'applied' }).first().click();
  await textOf(outcome.locator('.added')).toContain('- remove: server');
});

test('a finding has its fix, its meaning and its line', async () => {
  const page = await open('findings');
  await page.getByRole('searchbox').fill('wrong-port');
  await textOf(page.getByRole('article')).toContain('Fix Set match.listener.portNumber to 8080');
  await page.getByRole('button', { name: 'wrong-port' }).click();
  await textOf(page.locator('.finding .note')).toContain('port');
  await page.getByRole('link', { name: /^Errors/ }).click();
  await textOf(page.getByRole('main')).toContain('No finding fits');
});

test('the form traces a request, and keeps a credential out of the link', async () => {
  const page = await open('trace');
  const outcome = page.getByRole('region', { name: 'Outcome' }).getByRole('listitem');
  await page.getByLabel('From').fill('storefront');
  await page.getByLabel('URL').fill('http://catalog/');
  await page.keyboard.press('Enter');
  await textOf(outcome).toBe('90% delivered catalog-v1.default 10% delivered catalog-v2.default');

  await page.getByLabel('Headers').fill('x-shopper: tester\nauthorization: Bearer hunter2hunter2');
  await page.getByRole('button', { name: 'Trace' }).click();
  await textOf(outcome).toBe('100% delivered catalog-v2.default');
  expect(page.url()).toContain('x-shopper');
  expect(page.url()).not.toContain('hunter2');
  expect(await page.getByLabel('Headers').inputValue()).toContain('hunter2');

  await page.getByLabel('From').fill('nobody');
  await page.getByRole('button', { name: 'Trace' }).click();
  await textOf(page.getByRole('alert')).toContain('There is no proxy "nobody"');
});

test('a saved change shows in the history with its diff, and its errors in the graph of --server', async () => {
  const page = await open('history');
  await textOf(page.getByRole('main')).toContain('Nothing has changed yet');
  const fault = { abort: { httpStatus: 503, percentage: { value: 100 } } };
  await mesh.apply('stock', stockRoute({ match: [{ uri: { prefix: '/' } }], timeout: '7s', fault }));
  await textOf(page.getByRole('article')).toMatch(
    /Taken by 5 proxies.*applied VirtualService\/default\/stock.*timeout: "3s" -> "7s"/,
  );

  const relay = await startDashboard(['--server', mesh.state.server]);
  onTestFinished(relay.stop);
  const graph = await openPage(relay.url);
  const failing = async () => {
    await mesh.request('storefront', 'http://stock/');
    return graph.locator('.box.bad b[title]').allInnerTexts();
  };
  await eventually(failing).toContain('stock');
});

test('the profile is measured from the page, and charted', async () => {
  const page = await open('profile');
  await page.getByRole('button', { name: 'Measure' }).click();
  await page.getByRole('progressbar').waitFor();
  await page.getByRole('button', { name: 'Measure again' }).waitFor({ timeout: 200_000 });
  await textOf(page.getByRole('row').nth(1)).toMatch(
    /^istio-system\/hide-server-header on istio-ingressgateway\S+ [+-][\d.]+%/,
  );
  await textOf(page.locator('.note')).toContain('default/stamp was not measured');
});
