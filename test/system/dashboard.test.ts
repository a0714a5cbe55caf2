// What the dashboard answers and refuses. test/browser drives the page.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { glassmesh, sharedFolder } from '../support/cli.ts';
import { type Dashboard, startDashboard } from '../support/dashboard.ts';
import {
  deployment,
  edgeRoutes,
  gateway,
  insertHttpFilter,
  istio,
  service,
  subsets,
  to,
  toYaml,
} from '../support/manifests.ts';
import { request } from '../support/requests.ts';

const folder = sharedFolder();
const file = (name: string) => join(folder, name);
const lua = insertHttpFilter('ANY', 'stamp', 'envoy.extensions.filters.http.lua.v3.Lua', {});
const FILES = {
  'mesh.yaml': [
    service('web', { http: 80, tcp: 90 }),
    deployment('web-v1', {}, { env: [{ name: 'STRIPE', value: 'not-for-pages' }] }),
    subsets('web', 'v1'),
    gateway(),
    edgeRoutes({ route: [to('web', 'v1', 70), to('web', 'v9', 30)], mirror: { host: 'web' } }),
    istio('EnvoyFilter', 'stamp', { configPatches: [lua] }),
  ],
  'secret.yaml': { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData: { a: 'not-for-pages' } },
  'settings.yaml': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'app' }, data: { a: 'not-for-pages' } },
  'values.yaml': { database: 'not-for-pages' },
  'envoy.dump': { configs: [{ '@type': 'type.googleapis.com/envoy.admin.v3.BootstrapConfigDump' }] },
  'notes.txt': 'not-for-pages',
};

let dashboard: Dashboard;
beforeAll(async () => {
  for (const [name, manifest] of Object.entries(FILES)) writeFileSync(file(name), toYaml(manifest));
  dashboard = await startDashboard(['-f', folder]);
});
afterAll(async () => {
  await dashboard?.stop();
});

test('it serves the page on loopback, with a policy that lets nothing else load', async () => {
  expect(dashboard.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  const response = await fetch(dashboard.url);
  expect(response.headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/);
  for (const [, name] of (await response.text()).matchAll(/(?:href|src)="([^"]+)"/g))
    expect((await fetch(dashboard.url + name)).status).toBe(200);
  expect((await fetch(`${dashboard.url}cli.js`)).status).toBe(404);
});

test.each([
  ['/', { host: 'rebound.test' }],
  ['/api/v1/page/graph', { host: 'rebound.test' }],
  ['/api/v1/page/graph', { origin: 'http://other.test' }],
  ['/api/v1/page/graph', { origin: 'null' }],
  ['/api/v1/page/graph', { 'sec-fetch-site': 'cross-site' }],
])('it refuses %s with %o', async (path, headers) => {
  expect((await request(new URL(dashboard.url).host, path, { headers })).status).toBe(403);
});

test("another site's link opens the page", async () => {
  const headers = { 'sec-fetch-site': 'cross-site' };
  expect((await request(new URL(dashboard.url).host, '/', { headers })).status).toBe(200);
});

test('it runs no Lua unless that is allowed', async () => {
  const response = await fetch(`${dashboard.url}api/v1/page/profile`, { method: 'POST' });
  expect(await response.json()).toMatchObject({ error: { code: 'not-allowed' } });
});

test('it shows no file but the input, and no credential in that', async () => {
  expect((await dashboard.ask('page/source?object=Pod/default/web-v1')).lines.join()).toContain('STRIPE');
  const questions = [
    ...Object.keys(FILES).map((name) => `file=${file(name)}&line=1`),
    ...['Secret/default/db', 'ConfigMap/default/app', 'Pod/default/web-v1'].map((object) => `object=${object}`),
  ];
  for (const question of questions)
    expect(JSON.stringify(await dashboard.ask(`page/source?${question}`))).not.toContain('not-for-pages');
});

test('its fields and their lines are those of blame', async () => {
  const { stdout } = await glassmesh([
    'blame',
    'web-v1',
    'listener',
    'virtualInbound',
    '--no-defaults',
    '-f',
    folder,
    '-o',
    'json',
  ]);
  const { resources } = await dashboard.ask('page/blame?proxy=web-v1&type=listener&name=virtualInbound&defaults=hide');
  expect(resources).toEqual(JSON.parse(stdout).resources);
});

test('its findings are those of analyze', async () => {
  const { stdout } = await glassmesh(['analyze', '-f', folder, '-o', 'json']);
  const shown = (await dashboard.ask('page/analyze')).filter(({ code }) => code !== 'implied');
  expect(shown.map(({ code }) => code)).toContain('missing-subset');
  expect(shown.map(({ message }) => message)).toEqual(JSON.parse(stdout).map(({ message }) => message));
});

test.each(['web-v1.default', 'istio-ingressgateway.istio-system'])(
  'each part of %s has fields in blame, and is marked if they are patched',
  async (proxy) => {
    const { listeners, routeTables, clusters } = await dashboard.ask(`page/picture?proxy=${proxy}`);
    const { resources } = await dashboard.ask(`page/blame?proxy=${proxy}`);
    const chains = listeners.flatMap((each) => each.chains);
    const routes = routeTables.flat().flatMap((each) => each.routes);
    const parts = [
      listeners,
      chains,
      chains.flatMap((each) => each.filters),
      routes,
      clusters,
      clusters.flatMap((each) => each.endpoints),
    ];
    for (const kind of parts) expect(kind).not.toEqual([]);
    for (const { name, resource, path, patchedBy } of parts.flat()) {
      const { fields } = resources.find((each) => each.type === resource.type && each.name === resource.name);
      const own = fields.filter((field) => path.every((step, at) => field.path[at] === step));
      expect(own, name).not.toEqual([]);
      if (!name.endsWith('connection_manager'))
        expect(Boolean(patchedBy), name).toBe(own.some(({ patches }) => patches));
    }
  },
);

test.each([
  [['-f', folder, '--listen', '0.0.0.0:0'], 'not-loopback'],
  [['-f', folder, '--prometheus', 'ftp://127.0.0.1'], 'bad-option'],
  [['-f', folder, '--profile', file('notes.txt')], 'bad-profile'],
  [['-f', folder, '--profile', file('values.yaml')], 'bad-profile'],
  [['-f', file('envoy.dump')], 'bad-dump'],
  [[], 'no-input'],
])('it does not start with %j', async (args, code) => {
  expect(await glassmesh(['dashboard', ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(code) });
});
