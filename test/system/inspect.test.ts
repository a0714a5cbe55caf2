import { expect, test } from 'vitest';
import { glassmesh } from '../support/cli.ts';
import { besides, envoyFilter, lua, patch, ROUTER } from '../support/compile.ts';
import { deployment, service, toYaml } from '../support/manifests.ts';
import { useMesh } from '../support/mesh.ts';

const stamp = (script) =>
  `# Source: shop/templates/stamp.yaml\n${toYaml(
    envoyFilter('stamp', [
      patch('HTTP_FILTER', 'INSERT_BEFORE', besides(ROUTER, 'SIDECAR_INBOUND'), lua('stamp', script)),
    ]),
  )}`;

const mesh = useMesh({ web: [service('web'), deployment('web')], stamp: stamp('local token = "hunter2hunter2"') });

const running = (...args) => glassmesh([...args, '--server', mesh.state.server]);
const json = async (...args) => JSON.parse((await running(...args, '-o', 'json')).stdout);
const levelOf = async (logger) =>
  new RegExp(`  ${logger}: (\\w+)`).exec((await mesh.admin('web', '/logging', { method: 'POST' })).body)[1];

test.each([['blame', 'web', 'listener'], ['describe', 'web'], ['describe'], ['explain']])(
  '%s answers the same from files and from the server, with the Helm source and no token',
  async (...args) => {
    const [live, offline] = await Promise.all([running(...args), glassmesh([...args, '-f', mesh.manifests])]);
    expect(live).toMatchObject({ status: 0, stdout: offline.stdout });
    expect(live.stdout).toContain('from shop/templates/stamp.yaml');
    expect(live.stdout).not.toContain('hunter2');
  },
);

test('explaining an object leaves the running mesh as it is', async () => {
  expect(await json('explain', 'svc/web')).toMatchObject([{ proxy: 'web.default', outcome: 'applied' }]);
  expect((await mesh.request('web', 'http://web/')).status).toBe(200);
});

test("explain prints a finding's help", async () => {
  expect((await glassmesh(['explain', 'unknown-field'])).stdout).toMatch(/^unknown-field\n\n\w/);
  expect((await glassmesh(['explain', 'unknown-feld'])).stderr).toContain('did you mean unknown-field?');
});

test("the bootstrap is the running Envoy's own, without its key", async () => {
  const bootstrap = await json('pc', 'bootstrap', 'web');
  expect(bootstrap.node.userAgentName).toBe('envoy');
  expect(JSON.stringify(bootstrap)).not.toContain('PRIVATE KEY');
});

test('a log level goes back after its time, when the command has long ended', async () => {
  const usual = await levelOf('lua');
  await running('pc', 'log', 'web', '--level', 'lua:debug', '--for', '1h');
  expect([await levelOf('lua'), await levelOf('router')]).toEqual(['debug', usual]);
  expect((await json('pc', 'log', 'web', '--level', 'trace', '--for', '1s')).levels.router).toBe('trace');
  await mesh.until('the level goes back', async () => (await levelOf('router')) === usual);
  expect(await levelOf('lua')).toBe(usual);
  expect((await running('pc', 'log', 'web', '--level', 'rooter:debug')).stderr).toContain('did you mean router?');
});

test('a web page cannot set a log level', async () => {
  const usual = await levelOf('lua');
  const post = (headers) =>
    fetch(`${mesh.state.server}/api/v1/log?proxy=web`, { method: 'POST', headers, body: '{"level":"trace"}' });
  expect((await post({ 'content-type': 'application/json', origin: 'http://page.example' })).status).toBe(403);
  expect((await post({ 'content-type': 'text/plain' })).status).toBe(400);
  expect(await levelOf('lua')).toBe(usual);
});

test("history has each change, and proxy-status the object behind Envoy's message", async () => {
  await mesh.apply('stamp', stamp('local x = 1'));
  // It is valid Lua, so only Envoy can find that it fails.
  await mesh.apply('stamp', stamp('error("no such luck")'));
  await mesh.until('it is rolled back', async () => (await json('ps'))[0].state === 'synced');
  const { stdout } = await running('ps');
  expect(stdout).toMatch(
    /at fault, and withheld: EnvoyFilter\/istio-system\/stamp {2}\S+stamp\.yaml:\d+.*\n.*no such luck/,
  );

  const [second, first] = await json('history');
  expect(second.objects.first).toMatchObject([{ object: 'EnvoyFilter/istio-system/stamp', action: 'withheld' }]);
  expect(first).toMatchObject({
    took: { first: ['web.default'] },
    effects: [{ changes: [{ names: ['virtualInbound'] }] }],
  });
  const text = (await running('history')).stdout;
  expect(text).toContain('local x = 1');
  expect(text).not.toContain('hunter2');

  const blamed = await running('blame', 'web', 'listener', '--field', 'stamp');
  expect(blamed.stdout).toMatch(/stamp \(earlier version\) .*local x = 1/);
});
