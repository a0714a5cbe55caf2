import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { expect, test, vi } from 'vitest';
import { glassmesh, startProgram } from '../support/cli.ts';
import { CLI } from '../support/mesh.ts';
import { project } from '../support/prove.ts';

const files = project();

function example(name: string) {
  cpSync('example', join(files.folder, name), { recursive: true });
  return (file: string, from: string, to: string) =>
    files.save(`${name}/${file}`, files.read(`${name}/${file}`).replace(from, to));
}

test("the example's tests pass with the shop's own programs, and reach every route and patch", async () => {
  example('shop');
  const run = await files.json('test', '-f', 'shop', '--allow-commands', '--fail-under', '100', '--duration', '2');
  expect(run.tests.flatMap(({ failures }) => failures)).toEqual([]);
  expect(run).toMatchObject({ status: 0, passed: 7, coverage: { percent: 100 } });
  // Only the catalog's program calls it.
  expect(run.started).toContain('prices.default');
});

test('a name picks tests, and --fail-under fails what they leave out', async () => {
  const { status, stdout, stderr } = await glassmesh(['test', 'example', '-t', 'TESTER', '--fail-under', '50']);
  expect(status).toBe(1);
  expect(stdout).toContain('not reached: spec.http[1] of VirtualService/default/catalog  [example/canary.yaml:15]');
  expect(stdout).toMatch(/1 passed, 0 failed, in [\d.]+ s, with 2 proxies started/);
  expect(stderr).toContain('the coverage is 20%, and --fail-under asks for 50%');
});

test('config tests need no Envoy', async () => {
  const { status, stdout } = await glassmesh([
    'test',
    'example',
    '-t',
    'patched',
    '--envoy',
    '/nowhere',
    '-o',
    'junit',
  ]);
  expect([status, stdout]).toEqual([0, expect.stringContaining('tests="1" failures="0"')]);
});

test('--init writes tests that pass, and that catch a change', async () => {
  const edit = example('fresh');
  expect((await files.run('test', '-f', 'fresh', '--init')).stdout).toBe('Wrote 7 tests to fresh/mesh.test.yaml.\n');
  expect(load(files.read('fresh/mesh.test.yaml')).tests.map((each) => each.expect)).toEqual(
    expect.arrayContaining([
      { status: 200, pod: 'storefront.default', ran: ['istio-system/hide-server-header'] },
      { status: 200, split: { 'catalog-v1.default': 90, 'catalog-v2.default': 10 } },
    ]),
  );
  expect(await files.run('test', '-f', 'fresh', '--init')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('exists already'),
  });
  edit('canary.yaml', 'subset: v2', 'subset: v1');
  const run = await files.json('test', '-f', 'fresh', 'fresh/mesh.test.yaml');
  expect(run.tests.filter(({ passed }) => !passed).map(({ name }) => name)).toEqual([
    expect.stringContaining('x-shopper: "tester"'),
  ]);
});

test('--watch runs again after each save, a broken one too', async () => {
  const edit = example('watched');
  const watcher = startProgram(process.execPath, [
    CLI,
    'test',
    join(files.folder, 'watched'),
    '--watch',
    '-t',
    'patched',
  ]);
  const shows = async (text: string) => {
    await vi.waitFor(
      () =>
        expect(watcher.output.slice(Math.max(0, watcher.output.indexOf(text)))).toMatch(
          new RegExp(`^${text}[^]*Waiting`),
        ),
      60_000,
    );
    watcher.output = '';
  };
  await shows('1 passed');
  edit('shop.test.yaml', 'appliesTo', 'apliesTo');
  await shows('is not a known field');
  edit('shop.test.yaml', 'apliesTo: [ingress]', 'appliesTo: [stock]');
  await shows('1 failed');
});

test('a mistake in a test file stops the run, and other commands pass over the file', async () => {
  example('broken');
  files.save('broken/more.test.yaml', 'tests:\n  - name: "kind: Pod, apiVersion: v1\n');
  expect(await files.run('test', 'broken')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/--> broken\/more.test.yaml:\d/),
  });
  const { status, stdout, stderr } = await files.run('analyze', '-f', 'broken');
  expect([status, stdout + stderr]).toEqual([0, expect.not.stringContaining('test.yaml')]);
});

test.each([
  [['-f', 'example/canary.yaml'], 'there is no test in example/canary.yaml'],
  [['example', '-t', 'no such thing'], 'no test has "no such thing" in its name'],
  [['example', '-t', 'tester', '--envoy', '/nowhere'], '/nowhere'],
])('it cannot run %j', async (args, message) => {
  expect(await glassmesh(['test', ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
