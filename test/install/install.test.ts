// Installs the working tree as a stranger would, with empty caches. TEST_NODES names the `bin` folders of the versions
// of Node to try, with colons between them.

import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { blocksOf } from '../manual/pages.ts';
import { INGRESS } from '../support/mesh.ts';
import { request } from '../support/requests.ts';
import { Stranger } from './stranger.ts';

const NODES = process.env.TEST_NODES?.split(':') ?? [dirname(process.execPath)];
const versionIn = (folder: string) => execFileSync(join(folder, 'node'), ['--version'], { encoding: 'utf8' }).trim();

const stranger = new Stranger();
const clone = stranger.shell('clone', NODES[0]);
const tarball = join(clone.folder, `glassmesh-${manifest.version}.tgz`);

beforeAll(async () => {
  const listed = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    encoding: 'utf8',
  });
  const input = listed.split('\0').filter(existsSync).join('\0');
  await clone.run('tar -xf -', execFileSync('tar', ['-cf', '-', '--null', '-T', '-'], { input, maxBuffer: 2 ** 28 }));
  await clone.run('git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm all');
  await clone.run('npm ci && npm pack');
});
afterAll(() => stranger.leave());

test('the package holds the build, the example and the notices, and nothing else', async () => {
  const files = (await clone.run(`tar -tzf ${tarball}`)).trim().replaceAll('package/', '').split('\n');
  const tops = new Set(files.map((path) => path.split('/')[0]));
  expect([...tops].sort()).toEqual([
    'CHANGELOG.md',
    'LICENSE',
    'NOTICE',
    'README.md',
    'dist',
    'example',
    'package.json',
  ]);
  expect(files.filter((path) => /\.map$|(?<!\.d)\.tsx?$/.test(path))).toEqual([]);
  expect(files).toContain('dist/LICENSES.txt');
});

test('it installs as a command in a home folder', async () => {
  const { run } = stranger.shell('global', NODES[0]);
  const printed = await run(`npm install -g --prefix ~/.local ${tarball} && ~/.local/bin/glassmesh version`);
  expect(printed).toContain(`glassmesh ${manifest.version}`);
});

const DASHBOARD = /dashboard[^\n]*?http:\/\/(127\.0\.0\.1:\d+)(\S*)/i;

/** The page, each file that it names, and the API behind it. */
async function expectDashboard(output: string) {
  const [, address, path] = DASHBOARD.exec(output);
  const page = await request(address, path || '/');
  const files = page.body.match(/(?<=(src|href)=")[^"]+/g);
  expect(files).toContain('main.js');
  for (const file of files) expect((await request(address, `${path || '/'}${file}`)).status, file).toBe(200);
  expect((await request(address, '/api/v1/proxies')).body).toContain('storefront.default');
}

const INSTALLS = [
  ...NODES.map((node) => ({ node, from: 'a file', source: tarball })),
  { node: NODES.at(-1), from: 'a git URL', source: `git+file://${clone.folder}` },
].map((each) => ({ ...each, version: versionIn(each.node) }));

describe.each(INSTALLS)('from $from, on Node $version', ({ node, from, source, version }) => {
  const { folder, run, start } = stranger.shell(`${from} on ${version}`, node);
  const save = (name: string, text: string) => run(`cat > ${name}`, text);
  const blockOf = (page: string, name: string) =>
    blocksOf(page).find(({ text }) => text.split('\n')[0].endsWith(` ${name}`)).text;
  const gatewayIn = (file: string) => JSON.parse(readFileSync(join(folder, file), 'utf8')).gateways[INGRESS][80];
  const typeCheck = (args: string) =>
    run(`${clone.folder}/node_modules/.bin/tsc --strict --noEmit --module nodenext ${args}`);

  beforeAll(async () => {
    await save('package.json', '{"private": true, "type": "module"}');
    await run(`npm install ${source} && cp -r node_modules/glassmesh/example .`);
  });

  test('it brings no other package, and runs on that Node, not as root', async () => {
    expect(readdirSync(join(folder, 'node_modules')).filter((name) => !name.startsWith('.'))).toEqual(['glassmesh']);
    expect(`v${JSON.parse(await run('glassmesh version -o json')).node}`).toBe(version);
    expect(await run('id -u')).not.toBe('0\n');
  });

  test('up serves the example, and its dashboard', async () => {
    const output = await start('glassmesh up --state-file up.json', /Ctrl-C/);
    const { status, body } = await request(gatewayIn('up.json'), '/');
    expect({ status, shop: JSON.parse(body).shop }).toEqual({ status: 200, shop: 'The Glass Teapot' });
    await expectDashboard(output);
  });

  test('dashboard shows files', async () => {
    await expectDashboard(await start('glassmesh dashboard -f example --listen 0', DASHBOARD));
  });

  test("the example's tests pass", async () => {
    expect(await run('glassmesh test -f example')).toMatch(/\d+ passed/);
  });

  test("the docs' adapter decides requests, and its types hold", async () => {
    for (const name of ['api-key.ts', 'api-key.yaml']) await save(name, blockOf('docs/mixer.md', name));
    await start(
      'glassmesh up -f example/workloads.yaml -f example/gateway.yaml -f api-key.yaml --adapter api-key.ts --state-file keys.json',
      /Ctrl-C/,
    );
    const withKey = (key: string) => request(gatewayIn('keys.json'), '/private/', { headers: { 'x-api-key': key } });
    expect(await withKey('guess')).toMatchObject({ status: 401, body: 'unknown API key' });
    expect(JSON.parse((await withKey('secret')).body).headers['x-user']).toBe('ann');
    await typeCheck(`--typeRoots ${clone.folder}/node_modules/@types --types node api-key.ts`);
  });

  test("the library runs the docs' script, and its types hold", async () => {
    const script = blockOf('docs/library.md', 'check.mjs');
    await save('check.mjs', script);
    expect(await run('node check.mjs')).toContain('virtualInbound');

    await save('check.ts', `${script}\n// @ts-expect-error\nconfig.clusters[0]?.noSuchField;\n`);
    await typeCheck('check.ts');
  });
});
