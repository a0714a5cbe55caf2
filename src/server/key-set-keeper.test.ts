import { expect, onTestFinished, test, vi } from 'vitest';
import { mentions, TestMesh } from '../../test/support/compile.ts';
import { deployment } from '../../test/support/manifests.ts';
import { tokenCheck } from '../../test/support/policies.ts';
import { tokenIssuer } from '../../test/support/tokens.ts';
import { NO_KEYS } from '../generate/security/jwt.ts';
import { KeySetKeeper, REFRESH_MS } from './key-set-keeper.ts';

const [first, second] = [tokenIssuer().jwks, tokenIssuer().jwks];
const checks = ['web', 'api'].map((app) =>
  tokenCheck(app, { issuer: 'a', timeout: '1.5s', jwksUri: 'https://me:secret@login.test/keys?key=secret' }),
);

async function keeping(...answers: (string | Error)[]) {
  vi.useFakeTimers();
  const mesh = new TestMesh({ apps: [deployment('web'), deployment('api')], checks });
  const web = mesh.connect('web');
  const fetch = vi.fn(async () => {
    const answer = answers.shift() ?? new Error('down');
    if (answer instanceof Error) throw answer;
    return answer;
  });
  const report = vi.fn();
  const { compiler } = mesh;
  const keeper = new KeySetKeeper({
    db: compiler.db,
    fetch,
    report,
    store: async (url, keys) => compiler.setKeySet(url, keys),
  });
  onTestFinished(() => {
    keeper.close();
    vi.useRealTimers();
  });
  await keeper.started;
  return { mesh, fetch, report, has: (keys: string) => mentions(web.config, JSON.stringify(keys)) };
}

test('fetches once for all who name a source, and again to refresh', async () => {
  const { fetch, has } = await keeping(first, second);
  expect(fetch.mock.calls).toEqual([[expect.objectContaining({ isDiscovery: false }), 1500, expect.anything()]]);
  expect(has(first)).toBe(true);
  await vi.advanceTimersByTimeAsync(REFRESH_MS);
  expect([has(first), has(second)]).toEqual([false, true]);
});

test('keeps the last keys through failures, and says so once', async () => {
  const { fetch, has, report } = await keeping(first);
  await vi.advanceTimersByTimeAsync(REFRESH_MS + 7000);
  expect([fetch.mock.calls.length, has(first)]).toEqual([5, true]);
  expect(report.mock.calls).toEqual([
    [expect.objectContaining({ severity: 'warning', message: 'cannot fetch keys from https://login.test/keys: down' })],
  ]);
});

test('refuses tokens until there are keys', async () => {
  const { has, report } = await keeping(new Error('down'), first);
  expect([has(NO_KEYS), report.mock.calls[0][0].severity]).toEqual([true, 'error']);
  await vi.advanceTimersByTimeAsync(1000);
  expect(has(first)).toBe(true);
});

test('remembers the keys of a removed policy until their refresh, and then stops', async () => {
  const { mesh, fetch, has } = await keeping(first);
  mesh.save({ checks: undefined });
  mesh.save({ checks });
  expect(has(first)).toBe(true);
  mesh.save({ checks: undefined });
  await vi.advanceTimersByTimeAsync(3 * REFRESH_MS);
  expect(fetch).toHaveBeenCalledTimes(1);
});
