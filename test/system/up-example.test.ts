import { execSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { freePort } from '../../src/local/sockets.ts';
import { INGRESS, useMesh } from '../support/mesh.ts';
import { tally } from '../support/requests.ts';

const port = await freePort();
const mesh = useMesh(undefined, { args: ['--port', `${port}:80`] });

test('the shop answers at its one gateway, on the port that was picked, with no `server` header', async () => {
  expect(Object.keys(mesh.state.gateways)).toEqual([INGRESS]);
  expect(mesh.gatewayAddress()).toBe(`127.0.0.1:${port}`);
  const { status, headers, json } = await mesh.ingress('/', { headers: { host: 'localhost' } });
  expect([status, headers.server]).toEqual([200, undefined]);
  expect(json.teas[0]).toMatchObject({ name: 'Assam', price: 4.5, inStock: 12 });
  expect(mesh.output).not.toMatch(/^(warning|error)/m);
});

test('the canary gets a share, and all of the tester', async () => {
  const catalog = async (headers = {}) => (await mesh.ingress('/', { headers })).json.catalog;
  expect(await tally(10, () => catalog({ 'x-shopper': 'tester' }))).toEqual({ v2: 10 });
  const { v1, v2 } = await tally(150, () => catalog());
  expect(v2).toBeGreaterThan(0);
  expect(v1).toBeGreaterThan(2 * v2);
});

test('the printed curl lines work as they stand', () => {
  const lines = mesh.stdout.match(/curl .*/g) ?? [];
  expect(lines).toHaveLength(2);
  for (const line of lines) {
    expect(execSync(line, { env: { PATH: process.env.PATH }, encoding: 'utf8', stdio: 'pipe' })).toMatch(
      /^HTTP\/1.1 200/,
    );
  }
});
