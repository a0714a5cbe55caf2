import { beforeAll, expect, test } from 'vitest';
import { deployment, service } from '../support/manifests.ts';
import { filterOn, HEAVY, LIGHT, luaOn, project } from '../support/prove.ts';

const WORKLOAD = [deployment('client'), deployment('web'), service('web')];
const BRIEFLY = ['--duration', '2'];
const files = project();

beforeAll(() => {
  files.saveYaml('workload.yaml', WORKLOAD);
  files.saveYaml('light.yaml', luaOn('web', 'light', LIGHT));
  files.saveYaml('heavy.yaml', luaOn('web', 'heavy', HEAVY));
  files.saveYaml('grown.yaml', luaOn('web', 'light', HEAVY));
});

const from = (...names: string[]) => ['workload', ...names].flatMap((name) => ['-f', `${name}.yaml`]);

test.each([1, 2, 3, 4, 5])('it ranks a heavy Lua filter above a light one, run %i', async () => {
  const { status, noisePercent, filters, stderr } = await files.json('profile', ...from('light', 'heavy'), ...BRIEFLY);
  expect(status).toBe(0);
  expect(filters).toMatchObject([
    {
      object: 'EnvoyFilter/default/heavy',
      proxy: 'web.default',
      request: 'GET http://web.default/ from client.default',
    },
    { object: 'EnvoyFilter/default/light', proxy: 'web.default' },
  ]);
  const [heavy, light] = filters;
  expect(heavy.cpuPercent).toBeGreaterThan(light.cpuPercent + noisePercent);
  expect(heavy.cpuMicroseconds / heavy.baseline.cpuMicroseconds).toBeCloseTo(heavy.cpuPercent / 100, 1);
  expect(heavy.baseline.memoryBytes).toBeGreaterThan(2 ** 20);
  expect(heavy.baseline.p99Milliseconds).toBeGreaterThan(heavy.baseline.p50Milliseconds);
  expect(stderr).toContain('100% measuring web.default');
});

test('a budget fails the heavy one, though its requests pass, and passes the light one', async () => {
  const request = { from: 'client', url: 'http://web/' };
  files.saveYaml('cost.test.yaml', {
    tests: [
      { name: 'requests', request, expect: { status: 200, ran: ['light', 'heavy'] } },
      { name: 'light', cost: { filter: 'light', cpu: '25%' } },
      { name: 'heavy', request, expect: { status: 200 }, cost: { filter: 'heavy', cpu: '25%' } },
    ],
  });
  const { status, tests } = await files.json('test', ...from('light', 'heavy'), 'cost.test.yaml', '--duration', '3');
  expect([status, ...tests.map(({ passed }) => passed)]).toEqual([1, true, true, false]);
  expect(tests[2].failures).toMatchObject([
    {
      message: expect.stringMatching(
        /^EnvoyFilter\/default\/heavy on web.default adds .*% CPU, but the budget is 25%$/,
      ),
      excerpt: '      cpu: 25%',
    },
  ]);
}, 240_000);

test('--base compares two versions of a filter, and the whole change', async () => {
  const { filters, changes } = await files.json(
    'profile',
    ...from('grown'),
    '--base',
    'workload.yaml',
    '--base',
    'light.yaml',
    ...BRIEFLY,
  );
  expect(filters).toMatchObject([{ object: 'EnvoyFilter/default/light' }]);
  expect(filters[0].cpuPercent).toBeGreaterThan(filters[0].base.cpuPercent + 25);
  expect(changes).toMatchObject([{ proxy: 'web.default' }]);
  expect(changes[0].cpuPercent).toBeGreaterThan(25);
});

test('a budget with a base is for the whole change', async () => {
  files.saveYaml('change.test.yaml', { tests: [{ name: 'change', cost: { cpu: '25%' } }] });
  const against = (base: string) =>
    files.json(
      'test',
      ...from('grown'),
      'change.test.yaml',
      '--base',
      'workload.yaml',
      '--base',
      base,
      '--duration',
      '2',
    );
  expect(await against('grown.yaml')).toMatchObject({ status: 0, tests: [{ notes: ['there is nothing to measure'] }] });
  expect((await against('light.yaml')).tests[0].failures[0].message).toMatch(/^the change on web.default adds/);
});

test("it takes the user's request, says what it did not measure, and ends with a chart", async () => {
  const picky = HEAVY.replace('local t', 'if not h:headers():get("x-dear") then return end local t');
  const idle = filterOn('nobody', 'idle', {
    applyTo: 'CLUSTER',
    patch: { operation: 'MERGE', value: { connect_timeout: '1s' } },
  });
  files.saveYaml('picky.yaml', luaOn('web', 'picky', picky), luaOn('client', 'aside', LIGHT), idle);
  const { stdout } = await files.run(
    'profile',
    ...from('picky'),
    '--from',
    'client',
    '-H',
    'x-dear: 1',
    '-d',
    'text',
    'http://web/a',
    ...BRIEFLY,
  );
  expect(stdout).toMatch(
    /^web.default: \d+ times POST http:\/\/web\/a from client.default\nADDED BY +CPU +P50 +P99 +MEMORY/,
  );
  expect(stdout).toContain(
    'Not measured: EnvoyFilter/default/aside: POST http://web/a from client.default does not reach it',
  );
  expect(stdout).toContain('Not measured: EnvoyFilter/default/idle: it changes no proxy');
  expect(stdout).toMatch(/default\/picky +web.default +█{40} \+[\d.]+% ±[\d.]+%\n$/);
});

test('a lone workload with no Service is measured too', async () => {
  files.saveYaml('lone.yaml', deployment('web', {}, { ports: [{ containerPort: 8080 }] }));
  const { filters } = await files.json('profile', '-f', 'lone.yaml', '-f', 'heavy.yaml', '--duration', '1');
  expect(filters).toMatchObject([{ object: 'EnvoyFilter/default/heavy', proxy: 'web.default' }]);
});

test.each([
  [['http://web/'], 'needs both --from and a URL'],
  [['--from', 'client', 'ftp://web/'], 'is not a URL that can be called'],
  [['--filter', 'ligth'], 'EnvoyFilter/default/light'],
  [['--duration', '0'], 'from 1 to 3600'],
])('it refuses %j', async (args, message) => {
  expect(await files.run('profile', ...from('light'), ...args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});
