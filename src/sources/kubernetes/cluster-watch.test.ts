import { expect, onTestFinished, test, vi } from 'vitest';
import { type Call, event, page, scriptedApi, stored } from '../../../test/support/scripted-api.ts';
import { ClusterWatch } from './cluster-watch.ts';
import { WATCHED_KINDS } from './watched-kinds.ts';

const PATIENT = { timeout: 30_000, interval: 5 };

async function watching() {
  const watches = new Map<string, Call>();
  /** With `lists`, the test answers them. */
  const server: { isAway: boolean; lists?: Map<string, Call> } = { isAway: false };
  const { api } = await scriptedApi((call) => {
    if (server.isAway) return call.reply(503, {});
    const plural = call.path.split('/').at(-1);
    if (!call.query.watch) return server.lists?.set(plural, call) ?? call.reply(200, page('1', []));
    watches.set(plural, call);
    call.response.flushHeaders();
  });
  const failures = new Set<string>();
  const watch = new ClusterWatch(api, ({ message }) => failures.add(message));
  onTestFinished(() => watch.stop());
  await watch.synced;
  const updates: string[][] = [];
  watch.follow(({ changes }) => changes.length && updates.push(changes.map(({ type, id }) => `${type} ${id}`)));
  const send = async (plural: string, object: object) => {
    const { response } = await vi.waitUntil(() => watches.get(plural), PATIENT);
    await new Promise((resolve) => response.write(event('MODIFIED', object), resolve));
  };
  return { watch, watches, server, failures, updates, send };
}

const rule = stored('web', '2', { spec: { host: 'web' } });
const routes = stored('web', '3', { spec: { hosts: ['web'], http: [{ route: [{ destination: { host: 'web' } }] }] } });

test('an update that changes nothing that is read is no change', async () => {
  const { updates, send } = await watching();
  const pod = (version: string, restartCount: number) =>
    stored('web', version, {
      spec: { containers: [{ name: 'app' }] },
      status: { containerStatuses: [{ restartCount }] },
    });
  for (const object of [pod('2', 0), pod('3', 1), stored('next', '4', pod('4', 0))]) await send('pods', object);
  await expect.poll(() => updates.flat(), PATIENT).toEqual(['put Pod/default/web', 'put Pod/default/next']);
});

test('a route and its rule that arrive in one turn are one update', async () => {
  const { watches, updates } = await watching();
  await vi.waitUntil(() => watches.has('virtualservices') && watches.has('destinationrules'), PATIENT);
  watches.get('virtualservices').response.write(event('ADDED', routes));
  watches.get('destinationrules').response.write(event('ADDED', rule));
  await expect.poll(() => updates.map((update) => update.length), PATIENT).toEqual([2]);
});

test("an object that got past the webhook is refused by the webhook's rules", async () => {
  const { updates, send } = await watching();
  await send('virtualservices', stored('web', '2', { spec: { hosts: ['web'] } }));
  await expect.poll(() => updates, PATIENT).toEqual([['refuse VirtualService/default/web']]);
});

test('after an outage, the changes of one kind wait for the other kinds', async () => {
  const { watch, watches, server, failures, updates } = await watching();
  await vi.waitUntil(() => watches.size === WATCHED_KINDS.filter(({ isRare }) => !isRare).length, PATIENT);
  Object.assign(server, { isAway: true, lists: new Map() });
  for (const plural of ['destinationrules', 'virtualservices']) {
    watches.get(plural).response.destroy();
    watches.delete(plural);
  }
  await vi.waitUntil(
    () => [...failures].filter((message) => /destinationrules|virtualservices/.test(message)).length === 2,
    PATIENT,
  );
  server.isAway = false;
  const list = async (plural: string, object: object) =>
    (await vi.waitUntil(() => server.lists.get(plural), PATIENT)).reply(200, page('3', [object]));
  await list('virtualservices', routes);
  await vi.waitUntil(() => watch.objects.get('VirtualService/default/web'), PATIENT);
  await list('destinationrules', rule);
  await expect
    .poll(() => updates, PATIENT)
    .toEqual([['put VirtualService/default/web', 'put DestinationRule/default/web']]);
});
