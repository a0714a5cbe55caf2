import { expect, test } from 'vitest';
import { glassmesh } from '../../test/support/cli.ts';
import { analyze, compile, GlassmeshError, load } from './index.ts';

const LOST_ROUTE = `apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: { name: lost }
spec:
  hosts: [storefront]
  http:
    - route: [{ destination: { host: nowhere } }]
`;

test('compile gives what render prints', async () => {
  const mesh = await load({ paths: ['example'] });
  const printed = JSON.parse((await glassmesh(['render', '-f', 'example'])).stdout);
  expect(mesh.proxies).toEqual(Object.keys(printed));
  for (const id of mesh.proxies) expect(compile(mesh, id).config).toEqual(printed[id]);
  expect(compile(mesh, 'deploy/storefront').id).toBe('storefront.default');
});

test('analyze gives what the command finds, located in texts by their names', async () => {
  const findings = analyze(await load({ paths: ['example'], texts: { 'lost.yaml': LOST_ROUTE } }));
  const printed = JSON.parse(
    (await glassmesh(['analyze', '-f', 'example', '-f', '-', '-o', 'json'], LOST_ROUTE)).stdout,
  );
  const told = (all) => all.map(({ code, line, message }) => `${code} ${line} ${message}`).sort();
  expect(told(findings)).toEqual(told(printed));
  expect(findings).toContainEqual(expect.objectContaining({ file: 'lost.yaml', line: 7, severity: 'error' }));
});

test('a file that cannot be parsed is a finding, and nothing is compiled without it', async () => {
  const mesh = await load({ paths: ['example'], texts: { 'policy.yaml': 'kind: [' } });
  expect(analyze(mesh)).toMatchObject([{ severity: 'error', file: 'policy.yaml' }]);
  expect(() => compile(mesh, 'storefront')).toThrow(expect.objectContaining({ code: 'broken-input' }));
});

test("a caller's mistakes have codes", async () => {
  await expect(load({ paths: ['no-such-folder'] })).rejects.toBeInstanceOf(GlassmeshError);
  await expect(load({ target: 'linkerd' })).rejects.toMatchObject({ code: 'bad-option' });
  const mesh = await load({ paths: ['example'] });
  expect(() => compile(mesh, 'nobody')).toThrow(expect.objectContaining({ code: 'unknown-proxy' }));
});
