import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { insert, lua, mergeHost, onGateway, onRequest, onWeb, patch, SHOP } from '../support/analyze.ts';
import { glassmesh, startProgram, temporaryFolder } from '../support/cli.ts';
import { toYaml } from '../support/manifests.ts';
import { CLI } from '../support/mesh.ts';

const wrongPort = onGateway(insert(lua('a'), 'GATEWAY', { portNumber: 80 }));
const analyze = (added: object, ...args: string[]) =>
  glassmesh(['analyze', '-f', '-', '-n', 'shop', ...args], toYaml([SHOP, added]));

it('prints findings, and exits by the threshold', async () => {
  const text = await analyze(wrongPort);
  expect(text.status).toBe(0);
  expect(text.stdout).toMatch(
    /^warning\[wrong-port\]: .*\n.*-->.*\n[\s\S]*\^\^\^[\s\S]*help: set[\s\S]*0 errors, 1 warning, 0 info\n$/,
  );
  const json = await analyze(wrongPort, '-o', 'json', '--failure-threshold', 'Warning');
  expect(json.status).toBe(1);
  expect(JSON.parse(json.stdout).map(Object.keys)).toEqual([
    ['code', 'severity', 'message', 'help', 'object', 'file', 'line', 'column'],
  ]);
});

it('reports only what a baseline lacks', async () => {
  const file = join(temporaryFolder(), 'baseline.json');
  expect((await analyze(wrongPort, '--write-baseline', file, '--failure-threshold', 'info')).status).toBe(0);
  expect(JSON.parse(readFileSync(file, 'utf8')).version).toBe(1);
  const { status, stdout } = await analyze(
    [wrongPort, onWeb(insert())],
    '--baseline',
    file,
    '--failure-threshold',
    'info',
    '-o',
    'sarif',
  );
  expect([status, JSON.parse(stdout).runs[0].results.map(({ ruleId }) => ruleId)]).toEqual([1, ['wrong-context']]);
});

it('exits with 2 for a file that is not YAML, and still prints JSON', async () => {
  const { status, stdout } = await glassmesh(['analyze', '-f', '-', '-o', 'json'], 'kind: [');
  expect([status, JSON.parse(stdout)[0].code]).toEqual([2, 'yaml-syntax']);
});

it('says the same of a running server as of its files', async () => {
  const file = join(temporaryFolder(), 'mesh.yaml');
  writeFileSync(file, toYaml([SHOP, wrongPort, onWeb(mergeHost({ typo: 1 }, {}, 'SIDECAR_INBOUND'))]));
  const serve = startProgram(process.execPath, [CLI, 'serve', '-f', file, '-n', 'shop']);
  const url = () => /http:\/\/127\.0\.0\.1:\d+/.exec(serve.output)?.[0];
  await expect.poll(url, { timeout: 60_000 }).toBeDefined();
  const options = ['-o', 'json', '--name-pattern', 'team-.*'];
  const remote = await glassmesh(['analyze', '--server', url(), ...options]);
  expect(JSON.parse(remote.stdout).map(({ code }) => code)).toEqual([
    'name-pattern',
    'wrong-port',
    'name-pattern',
    'misplaced-field',
  ]);
  expect(remote.stdout).toBe((await glassmesh(['analyze', '-f', file, '-n', 'shop', ...options])).stdout);
});

it('asks Envoy only with --with-envoy, and names the filter that it rejects', async () => {
  const ask = {
    name: 'served',
    config_discovery: { config_source: { ads: {} }, type_urls: [lua('').typed_config['@type']] },
  };
  const sound = [
    onWeb(insert(onRequest('a', 'h:logInfo("a")'), 'SIDECAR_INBOUND')),
    onGateway([patch('EXTENSION_CONFIG', 'ADD', {}, lua('served')), insert(ask)], 'a'),
  ];
  const failing = onGateway(insert(lua('b', 'local key = "s3cr3t"; require("absent")')), 'b', { priority: 1 });
  expect(JSON.parse((await analyze([sound, failing], '-o', 'json')).stdout)).toEqual([]);
  const { status, stdout } = await analyze([sound, failing], '-o', 'json', '--with-envoy', '--target', 'istio');
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject([
    {
      code: 'rejected-by-envoy',
      object: 'EnvoyFilter/istio-system/b',
      message: expect.stringContaining("module 'absent' not found"),
    },
  ]);
  expect(stdout).not.toContain('s3cr3t');
});

it('stops an Envoy that does not finish loading a script', async () => {
  const slow = onGateway(insert(lua('a', 'local start = os.time(); while os.time() < start + 100 do end')));
  const { stdout } = await analyze(slow, '-o', 'json', '--with-envoy', '--envoy-timeout', '5');
  expect(JSON.parse(stdout).filter(({ severity }) => severity === 'error')).toMatchObject([
    { message: expect.stringContaining('within 5 s') },
  ]);
});
