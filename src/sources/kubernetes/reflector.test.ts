import { expect, onTestFinished, test, vi } from 'vitest';
import { event, page, scriptedApi, stored } from '../../../test/support/scripted-api.ts';
import { Reflector } from './reflector.ts';

async function reflect() {
  const { api, calls } = await scriptedApi();
  const heard: string[] = [];
  const reflector = new Reflector(
    api,
    { path: '/things' },
    {
      read: ({ metadata }) => `${metadata.name}@${metadata.resourceVersion}`,
      put: (item) => heard.push(item),
      remove: (_, name) => heard.push(`-${name}`),
      failed: ({ code }) => heard.push(code),
    },
  );
  onTestFinished(() => reflector.stop());
  const next = () => vi.waitUntil(() => calls.shift(), { timeout: 30_000, interval: 5 });
  const hears = (...items: string[]) => expect.poll(() => heard, { timeout: 30_000 }).toEqual(items);
  return { reflector, next, heard, hears };
}

test('lists in pages, starts over if they expire, and hands on only a whole list', async () => {
  const { reflector, next, heard } = await reflect();
  (await next()).reply(200, page('5', [stored('gone', '1')], 'old'));
  (await next()).reply(410, {});
  (await next()).reply(200, page('9', [stored('a', '1')], 'second'));
  const second = await next();
  expect([second.query, heard]).toEqual([{ limit: '500', continue: 'second' }, []]);
  second.reply(200, page('9', [stored('b', '2')]));
  await reflector.synced;
  expect(heard).toEqual(['a@1', 'b@2']);
  expect((await next()).query).toMatchObject({ watch: 'true', resourceVersion: '9' });
});

test('resumes a watch that was cut within an event, from the last whole one or bookmark', async () => {
  const { next, hears } = await reflect();
  (await next()).reply(200, page('1', []));
  const { response } = await next();
  const bytes = Buffer.from(event('ADDED', stored('né', '2')));
  const within = bytes.indexOf('é') + 1;
  response.write(bytes.subarray(0, within));
  response.write(bytes.subarray(within));
  response.write(`${event('BOOKMARK', { metadata: { resourceVersion: '7' } })}{"type":"DELE`, () => response.destroy());
  expect((await next()).query).toMatchObject({ watch: 'true', resourceVersion: '7' });
  await hears('né@2');
});

test('after 410 it lists again, and hands on only what differs', async () => {
  const { next, hears } = await reflect();
  const names = ['same', 'edited', 'deleted', 'remade'];
  (await next()).reply(
    200,
    page(
      '1',
      names.map((name) => stored(name, '1')),
    ),
  );
  (await next()).response.end(event('ERROR', { code: 410, message: 'too old' }));
  (await next()).reply(
    200,
    page('9', [stored('same', '1'), stored('edited', '8'), stored('remade', '9', {}, 'another')]),
  );
  await hears(...names.map((name) => `${name}@1`), '-deleted', 'edited@8', '-remade', 'remade@9');
});

test.each(['list', 'watch'])('waits for as long as a 429 to a %s asks', async (which) => {
  const { reflector, next } = await reflect();
  if (which === 'watch') (await next()).reply(200, page('1', []));
  (await next()).reply(429, {}, { 'retry-after': '1' });
  const refusedAt = performance.now();
  const impatience = setInterval(() => reflector.retryNow(), 20);
  await next().finally(() => clearInterval(impatience));
  expect(performance.now() - refusedAt).toBeGreaterThan(900);
});

test('a missing CRD is empty until it arrives, and one 404 after that loses nothing', async () => {
  const { reflector, next, hears } = await reflect();
  (await next()).reply(404, {});
  await reflector.synced;
  (await next()).reply(200, page('1', [stored('a', '1')]));
  (await next()).reply(404, {});
  (await next()).reply(200, page('2', [stored('a', '1'), stored('b', '2')]));
  await hears('a@1', 'cluster-refused', 'b@2');
});

test('a kind that it may not list is never taken for empty', async () => {
  const { reflector, next, hears } = await reflect();
  (await next()).reply(403, {});
  await next();
  await hears('cluster-refused');
  expect(reflector.isCurrent).toBe(false);
});

test('resumes a watch that the server fails to end in its time', async () => {
  const timers = vi.spyOn(globalThis, 'setTimeout');
  onTestFinished(() => timers.mockRestore());
  const { next, hears } = await reflect();
  (await next()).reply(200, page('1', []));
  const { query, response } = await next();
  response.write(event('ADDED', stored('a', '2')));
  await hears('a@2');
  const [giveUp] = timers.mock.calls.find(([, delay]) => delay > Number(query.timeoutSeconds) * 1000);
  giveUp();
  expect((await next()).query).toMatchObject({ watch: 'true', resourceVersion: '2' });
});
