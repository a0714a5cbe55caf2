import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deployment, edgeRoutes, gateway, service, to } from '../support/manifests.ts';
import { type Mesh, startMesh } from '../support/mesh.ts';
import { descendantsOf, survivors } from '../support/processes.ts';

const SERVER = `node -e "http.createServer((_, r) => r.end(process.env.GREETING + ' from ' + process.cwd())).listen(process.env.PORT, '127.0.0.1')"`;

const web = (command: string, greeting = 'hello') =>
  deployment(
    'web',
    { annotations: { 'glassmesh/command': command } },
    { env: [{ name: 'GREETING', value: greeting }] },
  );

const edge = [service('web'), gateway(), edgeRoutes({ route: [to('web')] })];
const withCommands = { args: ['--allow-commands'] };

const childrenLike = (mesh: Mesh, pattern: RegExp) =>
  descendantsOf(mesh.process.pid).filter(({ args, parent }) => parent === mesh.process.pid && pattern.test(args));

test('an Envoy that dies comes back on the same ports, with the latest config', async () => {
  const mesh = await startMesh({ edge, web: deployment('web') });
  const before = mesh.state;
  await mesh.apply('edge', [service('web'), gateway(), edgeRoutes({ rewrite: { uri: '/new' }, route: [to('web')] })]);
  const envoys = childrenLike(mesh, /--config-path/);
  expect(envoys).toHaveLength(2);

  const output = await mesh.expectOutput(/is back[\s\S]*is back/, () => {
    for (const { pid } of envoys) process.kill(pid, 'SIGKILL');
  });
  expect(output).toContain('web.default: its Envoy ended with signal SIGKILL; restarting it');
  expect((await mesh.ingress()).json).toMatchObject({ pod: 'web.default', path: '/new' });
  expect(mesh.state).toEqual(before);
  expect((await mesh.admin('web', '/ready')).status).toBe(200);
});

test.each(['SIGKILL', 'SIGTERM', 'SIGINT'] as const)('nothing is left after %s', async (signal) => {
  const stubborn = `(trap '' TERM; exec sleep 600) & ${SERVER}`;
  const mesh = await startMesh({ edge, web: web(stubborn) }, withCommands);
  const { logs } = mesh.state;
  const processes = descendantsOf(mesh.process.pid);
  expect(processes.map(({ args }) => args)).toContain('sleep 600');

  mesh.process.kill(signal);
  const [status] = await once(mesh.process, 'exit');
  await expect.poll(() => survivors(processes), { timeout: 20_000 }).toEqual([]);
  expect(existsSync(logs)).toBe(false);
  if (signal !== 'SIGKILL') expect([status, existsSync(mesh.stateFile)]).toEqual([0, false]);
});

test("a command runs in its file's folder, follows edits, and is restarted with its output shown", async () => {
  const mesh = await startMesh({ edge, web: web(SERVER) }, withCommands);
  expect((await mesh.ingress()).body).toMatch(/^hello from .*\/mesh$/);

  await mesh.apply('web', web(SERVER, 'hi'));
  expect((await mesh.ingress()).body).toMatch(/^hi from /);

  const flag = join(mesh.folder, 'mended');
  const failing = web(`test -e ../mended || { echo no database; exit 3; }; ${SERVER}`, 'again');
  const output = await mesh.expectOutput(/restarting it in 0.4 s/, () => mesh.write('web', failing));
  expect(output).toContain('web.default: its command ended with status 3; restarting it in 0.1 s\n  | no database');
  await mesh.expectOutput(/its command is back/, () => writeFileSync(flag, ''));
  expect((await mesh.ingress()).body).toMatch(/^again from /);
});

test('without --allow-commands no command runs, and the echo answers', async () => {
  const mesh = await startMesh({ edge, web: web('touch ../ran') });
  expect((await mesh.ingress()).json.pod).toBe('web.default');
  expect(mesh.output).toMatch(/command-not-allowed[\s\S]*web\.yaml:\d+[\s\S]*--allow-commands/);
  expect(existsSync(join(mesh.folder, 'ran'))).toBe(false);
});
