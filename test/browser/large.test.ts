// 2,000 proxies. A view stays quick by drawing a bounded part of them, which is what these check.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { sharedFolder } from '../support/cli.ts';
import { type Dashboard, startDashboard } from '../support/dashboard.ts';
import { deployment, gateway, insertHttpFilter, istio, service, to, toYaml } from '../support/manifests.ts';
import { textOf, useBrowser } from './browser.ts';

const MOST_ELEMENTS = 2500;

const folder = sharedFolder();
const apps = Array.from({ length: 1000 }, (_, at) => ({ name: `app-${at}`, namespace: `team-${at % 50}` }));
const lua = insertHttpFilter('SIDECAR_INBOUND', 'stamp', 'envoy.extensions.filters.http.lua.v3.Lua', {});

let dashboard: Dashboard;
beforeAll(async () => {
  const mesh = [
    gateway(),
    istio('Sidecar', 'default', { egress: [{ hosts: ['./*'] }] }, { namespace: 'istio-system' }),
    istio('EnvoyFilter', 'stamp', { configPatches: [lua] }, { namespace: 'istio-system' }),
    apps.map(({ name, namespace }, at) => [
      service(name, { http: 80 }, { namespace }),
      deployment(`${name}-v1`, { namespace }),
      deployment(`${name}-v2`, { namespace }),
      ...(at < 200
        ? [
            istio(
              'VirtualService',
              name,
              { hosts: [`${name}.test`], gateways: ['default/edge'], http: [{ route: [to(name)] }] },
              { namespace },
            ),
          ]
        : []),
    ]),
  ];
  writeFileSync(join(folder, 'mesh.yaml'), toYaml(mesh));
  dashboard = await startDashboard(['-f', folder]);
});
afterAll(async () => {
  await dashboard?.stop();
});
const openPage = useBrowser();
const open = (view: string) => openPage(`${dashboard.url}#/${view}`);
const expectSmall = async (page: Page) => expect(await page.locator('body *').count()).toBeLessThan(MOST_ELEMENTS);

test('a large graph is shown by namespace', async () => {
  const page = await open('graph');
  await textOf(page.getByRole('link', { name: /^team-7 / })).toBe('team-7 20 services · 40 proxies');
  expect(await page.locator('.fan .box').count()).toBe(50);
  await expectSmall(page);
});

test('a namespace opens with its callers', async () => {
  const page = await open('graph');
  await page.getByRole('link', { name: /^team-7 / }).click();
  await textOf(page.locator('.canvas .box b')).toBe('app-7 app-57 app-107 app-157 istio-ingressgateway');
  await expectSmall(page);
});

test('any proxy is found by search', async () => {
  const page = await open('proxies');
  await textOf(page.getByRole('main')).toContain('2,001 proxies');
  await expectSmall(page);
  await page.getByRole('searchbox').fill('app-999');
  await textOf(page.locator('tbody a')).toBe('app-999-v1 app-999-v2');
});

test("any of a gateway's routes is found by search", async () => {
  const page = await open('proxies?proxy=istio-ingressgateway.istio-system');
  await page.getByRole('button', { name: '192 more' }).waitFor();
  await expectSmall(page);
  await page.getByRole('searchbox', { name: 'Search routes' }).fill('app-199');
  await textOf(page.getByRole('region', { name: 'Endpoints' }).locator('b')).toMatch(/^(app-199-v[12].team-49 ?){2}$/);
});

test('proxies with the same outcomes share a column', async () => {
  const page = await open('filters');
  await textOf(page.getByRole('cell')).toBe('applied missed');
  await textOf(page.getByRole('columnheader').nth(1)).toContain('and 1,999 alike');
  await page.getByRole('link', { name: 'applied' }).click();
  await page.getByRole('button', { name: '1,994 more' }).waitFor();
  await expectSmall(page);
});
