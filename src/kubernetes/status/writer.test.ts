import { expect, onTestFinished, test, vi } from 'vitest';
import { scriptedApi } from '../../../test/support/scripted-api.ts';
import { WATCHED_KINDS } from '../../sources/kubernetes/watched-kinds.ts';
import { StatusWriter } from './writer.ts';

const kind = WATCHED_KINDS.find((each) => each.kind === 'EnvoyFilter');
const holderOf = (name: string) => ({
  kind,
  metadata: { name, namespace: 'shop', uid: name, resourceVersion: '7' },
  status: {},
});

test('writes at a bounded rate, over no newer version, and not after its term', async () => {
  const times: number[] = [];
  const term = new AbortController();
  onTestFinished(() => term.abort());
  const { api, calls } = await scriptedApi(({ reply }) => {
    if (times.push(performance.now()) === 4) term.abort();
    reply(times.length === 2 ? 409 : 200, {});
  });
  const asked: string[] = [];
  const dueFor = (name: string) =>
    asked.push(name) && { holder: holderOf(name), status: { conditions: [] }, events: [] };
  new StatusWriter(api, dueFor, expect.unreachable, term.signal).check(['a', 'b', 'a', 'c', 'd', 'e']);
  await vi.waitUntil(() => term.signal.aborted, { timeout: 30_000 });
  await api.call('GET', '/later');
  expect(asked).toEqual(['a', 'b', 'c', 'd']);
  expect(times[3] - times[0]).toBeGreaterThan(290);
  expect(calls[0]).toMatchObject({
    path: '/apis/networking.istio.io/v1alpha3/namespaces/shop/envoyfilters/a/status',
    body: { metadata: { resourceVersion: '7' } },
  });
});

test('an Event that the server refuses is reported, and not sent again', async () => {
  const term = new AbortController();
  onTestFinished(() => term.abort());
  const { api, calls } = await scriptedApi(({ reply }) => reply(403, { message: 'exceeded quota' }));
  const report = vi.fn();
  const dueFor = (name: string) => ({ holder: holderOf(name), events: [{ reason: 'Invalid', message: name }] });
  new StatusWriter(api, dueFor, report, term.signal).check(['a', 'b']);
  await vi.waitUntil(() => report.mock.calls.length === 2, { timeout: 30_000 });
  expect(report.mock.calls.map(([{ note }]) => note)).toEqual(['this Event is dropped', 'this Event is dropped']);
  expect(calls).toHaveLength(2);
});
