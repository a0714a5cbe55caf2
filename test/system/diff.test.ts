import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { glassmesh, temporaryFolder } from '../support/cli.ts';
import { besides, envoyFilter, lua, patch, ROUTER } from '../support/compile.ts';
import {
  deployment,
  edgeRoutes,
  gateway,
  istio,
  type Manifest,
  service,
  subsets,
  to,
  toYaml,
} from '../support/manifests.ts';
import { INGRESS, useMesh } from '../support/mesh.ts';

const TOKEN = 'token-0123456789';
const app = [
  service('web'),
  deployment('web-v1'),
  deployment('web-v2'),
  subsets('web', 'v1', 'v2'),
  service('db', { tcp: 5432 }),
  deployment('db'),
  gateway(),
];
const routes = (subset: string) =>
  edgeRoutes({ route: [to('web', subset)], headers: { request: { set: { 'x-auth-token': TOKEN } } } });
const script = (anchor = ROUTER, source?: string) =>
  envoyFilter('script', [patch('HTTP_FILTER', 'INSERT_BEFORE', besides(anchor), lua('script', source))]);

function save(folder: string, name: string, content: Manifest) {
  const file = join(folder, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, toYaml(content));
  return file;
}

async function json(...args: string[]) {
  const { status, stdout, stderr } = await glassmesh([...args, '-o', 'json']);
  expect(stdout + stderr).not.toContain(TOKEN);
  expect(stdout, stderr).not.toBe('');
  return { status, stderr, value: JSON.parse(stdout) };
}

const summary = ({ groups }) =>
  groups.map(({ proxies, changes }) => [proxies, changes.map(({ type, name }) => `${type} ${name}`)]);

describe('between files', () => {
  test('exits 1 on a difference, and a review has the new findings alone', async () => {
    const folder = temporaryFolder();
    const known = istio('VirtualService', 'known', { hosts: ['web'], http: [{ route: [to('web', 'old-typo')] }] });
    const [before, after] = [
      save(folder, 'a.yaml', [app, known, routes('v1')]),
      save(folder, 'b.yaml', [app, known, routes('new-typo')]),
    ];
    expect(await json('diff', '--base', before, '-f', before)).toMatchObject({ status: 0, value: { groups: [] } });
    const { status, stdout } = await glassmesh(['diff', '--base', before, '-f', after, '-o', 'markdown']);
    expect(status).toBe(1);
    expect(stdout).toMatch(/1 of 4 proxies[\s\S]*New findings[\s\S]*new-typo[\s\S]*### Changes[\s\S]*To roll back/);
    expect(stdout).not.toContain('old-typo');
  });

  test('a git ref is read through folders and links, and a bad one is refused', async () => {
    const folder = temporaryFolder();
    const git = (...args: string[]) =>
      execFileSync('git', ['-C', folder, '-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
        stdio: 'pipe',
      });
    const mesh = join(folder, 'my mesh');
    save(folder, 'shared/app.yaml', app);
    save(mesh, 'deep/routes.yaml', routes('v1'));
    const gone = save(mesh, 'script.yaml', script());
    save(mesh, '.hidden/broken.yaml', 'kind: [');
    symlinkSync('../shared', join(mesh, 'linked'));
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'first']]) git(...args);
    expect((await json('diff', '--base-ref', 'HEAD', '-f', mesh)).status).toBe(0);

    rmSync(gone);
    const { status, value } = await json(
      'diff',
      '--base-ref',
      'HEAD',
      '-f',
      mesh,
      '-f',
      save(folder, 'new.yaml', routes('v2')),
    );
    expect([status, summary(value)]).toEqual([1, [[[INGRESS], ['listener 0.0.0.0_8080', 'route http.8080']]]]);
    expect(await glassmesh(['diff', '--base-ref=--no-such', '-f', mesh])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('has no commit "--no-such"'),
    });
  });
});

describe('with a running mesh', () => {
  const mesh = useMesh({ app, routes: routes('v1') });
  const takeDump = async (pod: string) =>
    save(mesh.folder, `${pod}.json`, (await mesh.admin(pod, '/config_dump?include_eds')).body);

  test('its own files make no difference, and other files do', async () => {
    expect(await json('diff', '--server', mesh.state.server, '-f', mesh.manifests)).toMatchObject({
      status: 0,
      value: { groups: [], total: 4 },
    });
    const other = ['diff', '--server', mesh.state.server, '-f', save(mesh.folder, 'other.yaml', [app, routes('typo')])];
    expect(summary((await json(...other)).value)).toEqual([[[INGRESS], ['route http.8080']]]);
    expect((await glassmesh([...other, '-o', 'markdown'])).stdout).toMatch(/New findings[\s\S]*typo[\s\S]*### Changes/);
  });

  test("proxy-config and trace read Envoy's dump", async () => {
    const [edge, web] = [await takeDump(INGRESS), await takeDump('web-v1')];
    const { value: live } = await json('pc', 'route', '--server', mesh.state.server, INGRESS);
    expect((await json('pc', 'route', '-f', edge)).value).toEqual(live);
    expect((await json('pc', 'secret', '-f', edge)).value).toContainEqual(
      expect.objectContaining({ name: 'default', subjectAltNames: expect.stringContaining('spiffe://') }),
    );
    expect((await glassmesh(['pc', 'all', '-f', edge, '-o', 'yaml'])).stdout).not.toContain('PRIVATE KEY');

    const { value } = await json('trace', '-f', edge, '-f', web, '--from', 'ingress', 'http://shop.test/');
    expect(value.outcome).toMatchObject({ status: null, destinations: ['web-v1.default'], certain: true });
    expect(value.steps).toContainEqual(
      expect.objectContaining({ stage: 'route', object: 'VirtualService/default/edge' }),
    );
    const { value: tcp } = await json('trace', '-f', web, 'tcp://db:5432');
    expect(tcp.steps).toContainEqual(
      expect.objectContaining({ message: 'outbound|5432||db.default.svc.cluster.local' }),
    );
  });

  test('explain and diff try a filter against a dump', async () => {
    const dump = await takeDump(INGRESS);
    const [good, astray, broken] = [script(), script('envoy.router.typo'), script(ROUTER, 'function (')].map(
      (each, at) => save(mesh.folder, `filter${at}.yaml`, each),
    );
    expect((await json('explain', '-f', dump, '-f', good)).value).toMatchObject([
      { proxy: INGRESS, outcome: 'applied' },
    ]);
    expect((await json('explain', '-f', dump, '-f', astray)).value).toMatchObject([
      { outcome: 'missed', reason: expect.stringContaining(ROUTER) },
    ]);
    expect((await json('explain', '-f', dump, '-f', broken)).stderr).toContain('would reject');
    expect(summary((await json('diff', '--base', dump, '-f', dump, '-f', good)).value)).toEqual([
      [[INGRESS], ['listener 0.0.0.0_8080']],
    ]);
  });

  const listener = (value: object) =>
    envoyFilter('script', [patch('LISTENER', 'MERGE', { context: 'GATEWAY' }, value)]);

  test.each([
    ['a route', 'routes', routes('v2'), undefined, [0, 0]],
    ['a filter', 'script', script(), ['any'], [1, 1]],
    ['a field of the listener', 'script', listener({ per_connection_buffer_limit_bytes: 65_536 }), 'all', [1, 0]],
  ])('between two dumps, %s drains what Envoy drains', async (_, file, manifest, drains, updates) => {
    const counters = async () => {
      const { body } = await mesh.admin(INGRESS, '/stats?filter=listener_manager');
      return ['listener_modified', 'listener_in_place_updated'].map((name) =>
        Number(new RegExp(`${name}: (\\d+)`).exec(body)?.[1]),
      );
    };
    const [before, counted] = [
      save(mesh.folder, 'before.json', (await mesh.admin(INGRESS, '/config_dump')).body),
      await counters(),
    ];
    await mesh.apply(file, manifest);
    await mesh.until(
      'no listener is warming',
      async () => !(await mesh.admin(INGRESS, '/config_dump')).body.includes('warming_state'),
    );
    const { value } = await json('diff', '--base', before, '-f', await takeDump(INGRESS));
    expect(value.groups[0].changes.map((change) => change.drains)).toEqual([drains]);
    expect((await counters()).map((count, at) => count - counted[at])).toEqual(updates);
  });
});
