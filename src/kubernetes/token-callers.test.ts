import { afterEach, expect, test, vi } from 'vitest';
import { ApiError } from '../sources/kubernetes/api.ts';
import { TokenCallers } from './token-callers.ts';

const tokenFor = (seconds: number, subject = 'web') =>
  `e30.${Buffer.from(JSON.stringify({ exp: Date.now() / 1000 + seconds, subject })).toString('base64url')}.c2ln`;

const passing = (username: string) => ({
  status: { authenticated: true, audiences: ['istio-ca'], user: { username } },
});

function reviewing() {
  vi.useFakeTimers();
  const call = vi.fn().mockResolvedValue(passing('system:serviceaccount:shop:web'));
  return { call, callers: new TokenCallers({ call } as never) };
}

afterEach(() => vi.useRealTimers());

test('calls that come together share one review, and what is no current token gets none', async () => {
  const { call, callers } = reviewing();
  const token = tokenFor(60);
  const found = await Promise.all([token, token, 'hello', tokenFor(-1)].map((each) => callers.callerOf(each)));
  expect(found.map((caller) => caller?.serviceAccount)).toEqual(['web', 'web', undefined, undefined]);
  expect(call).toHaveBeenCalledOnce();
});

test('while the API server is away, a token that passed counts until it expires, and no other does', async () => {
  const { call, callers } = reviewing();
  const token = tokenFor(600);
  await callers.callerOf(token);
  call.mockRejectedValue(new ApiError(0, 'away'));
  vi.advanceTimersByTime(300_000);
  expect(await callers.callerOf(token)).toMatchObject({ namespace: 'shop' });
  await expect(callers.callerOf(tokenFor(600, 'other'))).rejects.toThrow('away');
  vi.advanceTimersByTime(301_000);
  expect(await callers.callerOf(token)).toBeUndefined();
});

test("a token that was revoked stays refused through an outage, and a person's token is no workload's", async () => {
  const { call, callers } = reviewing();
  const token = tokenFor(600);
  await callers.callerOf(token);
  vi.advanceTimersByTime(11_000);
  call
    .mockResolvedValueOnce({ status: {} })
    .mockRejectedValueOnce(new ApiError(0, 'away'))
    .mockResolvedValueOnce(passing('ada'));
  expect(await callers.callerOf(token)).toBeUndefined();
  await expect(callers.callerOf(token)).rejects.toThrow('away');
  expect(await callers.callerOf(token)).toBeUndefined();
});

test('only so many reviews run at once', async () => {
  const { call, callers } = reviewing();
  const results = await Promise.allSettled(
    Array.from({ length: 100 }, (_, at) => callers.callerOf(tokenFor(60, `${at}`))),
  );
  expect(call).toHaveBeenCalledTimes(64);
  expect(results.filter(({ status }) => status === 'rejected')).toHaveLength(36);
});
