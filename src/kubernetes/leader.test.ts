import { expect, test, vi } from 'vitest';
import { scriptedApi } from '../../test/support/scripted-api.ts';
import { Election } from './leader.ts';

test('a server that is busy for longer than a renewal may take is a warning, and the election goes on', async () => {
  const { api, calls } = await scriptedApi(({ method, body, reply }) => {
    if (calls.length === 1) reply(429, { message: 'busy' }, { 'retry-after': '32' });
    else reply(method === 'GET' ? 404 : 200, (body as object) ?? {});
  });
  const report = vi.fn();
  const election = new Election(api, 'me', report);
  await vi.waitUntil(() => election.isLeading, { timeout: 30_000 });
  await election.stop();
  expect(report).toHaveBeenCalledWith(expect.objectContaining({ severity: 'warning' }));
});
