import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import type { Received, XdsClient } from '../../test/support/xds-client.ts';
import { cluster, configTo, endpoints, startXds } from '../../test/support/xds-fixture.ts';
import type { XdsForm } from './resource-types.ts';

/** Behaves as Envoy does: a cluster is of use once it has had endpoints, and its push is answered only then. */
function modelProxy(client: XdsClient, form: XdsForm, had: Record<string, Received>, delays: number[]) {
  const state = {
    clusters: had.clusters.resources,
    usable: new Set(had.clusters.names),
    target: 'a',
    broken: [] as string[],
  };
  const warming = new Set<string>();
  let endpointsNonce = had.endpoints.nonce;
  let unanswered: Received | undefined;

  function takeClusters(received: Received) {
    const before = state.clusters;
    state.clusters = form === 'sotw' ? received.resources : { ...before, ...received.resources };
    for (const name of received.removed) delete state.clusters[name];
    for (const name of received.names)
      if (before[name]?.connectTimeout !== state.clusters[name].connectTimeout) warming.add(name);
    const [names, unsubscribe] = [
      received.names.filter((name) => !before[name]),
      Object.keys(before).filter((name) => !state.clusters[name]),
    ];
    for (const name of unsubscribe) state.usable.delete(name);
    client.ask(
      'endpoints',
      form === 'delta' ? { names, unsubscribe } : { names: Object.keys(state.clusters), nonce: endpointsNonce },
    );
    unanswered = received;
  }

  let queue = Promise.resolve();
  let count = 0;
  client.call.on('data', (received: Received) => {
    queue = queue.then(async () => {
      await sleep(delays[count++ % delays.length]);
      if (received.kind === 'clusters') takeClusters(received);
      else client.ack(received);
      if (received.kind === 'routes') state.target = received.resources.r.virtualHosts[0].routes[0].route.cluster;
      if (received.kind === 'endpoints') {
        endpointsNonce = received.nonce;
        for (const name of received.names) {
          if (warming.delete(name)) state.usable.add(name);
          if (!received.resources[name].endpoints) state.usable.delete(name);
        }
      }
      if (unanswered && !warming.size) client.ack(unanswered);
      if (!warming.size) unanswered = undefined;
      if (!state.usable.has(state.target)) state.broken.push(state.target);
    });
  });
  return state;
}

describe.each(['delta', 'sotw'] as const)('%s', (form) => {
  test('each step waits for the answer to the one before', async () => {
    const xds = await startXds(configTo('a'));
    const { client, had } = await xds.synced(form);
    const delivery = xds.set(configTo('b'));
    const made = await client.next();
    expect(made).toMatchObject({ kind: 'clusters', names: form === 'delta' ? ['b'] : ['a', 'b'], removed: [] });
    client.ack(made);
    expect(await client.rest()).toEqual([]);

    client.ask('endpoints', { names: form === 'delta' ? ['b'] : ['a', 'b'], nonce: had.endpoints.nonce });
    for (const expected of [{ kind: 'endpoints', names: ['b'], removed: [] }, { kind: 'routes' }]) {
      const received = await client.next();
      expect(received).toMatchObject(expected);
      expect(await client.rest()).toEqual([]);
      client.ack(received);
    }
    expect(await client.take()).toMatchObject({
      kind: 'clusters',
      ...(form === 'delta' ? { removed: ['a'] } : { names: ['b'] }),
    });
    if (form === 'delta') expect(await client.take()).toMatchObject({ kind: 'endpoints', removed: ['a'] });
    expect(await delivery).toEqual({ took: ['web.shop'], rejected: [], pending: [] });
  });

  test('a proxy that rejects its routes keeps the clusters of its old ones', async () => {
    const xds = await startXds(configTo('a', 'b'));
    const { client } = await xds.synced(form);
    void xds.set(configTo('b'));
    client.nack(await client.next(), 'no');
    expect(await client.rest()).toEqual([]);
  });

  test('endpoints do not wait for clusters that are warming', async () => {
    const xds = await startXds(configTo('a'));
    const { client } = await xds.synced(form);
    void xds.set({ clusters: [[cluster('a'), { name: 'slow', type: 'STRICT_DNS' }]] });
    expect((await client.next()).kind).toBe('clusters');
    void xds.set({ endpoints: [[endpoints('a', 81)]] });
    expect((await client.next()).resources).toEqual({ a: endpoints('a', 81) });
  });

  test('a cluster that never warms holds routes back only for a while', async () => {
    const xds = await startXds(configTo('a', 'b'));
    const { client } = await xds.synced(form);
    void xds.set({ ...configTo('b', 'a'), clusters: [[cluster('a'), cluster('b'), { name: 'stuck' }]] });
    expect((await client.next()).kind).toBe('clusters');
    expect(await client.rest()).toEqual([]);
    const later = vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 60_000);
    client.ask('routes');
    expect((await client.next().finally(() => later.mockRestore())).kind).toBe('routes');
  });

  test('a change that alters nothing is taken by nobody', async () => {
    const xds = await startXds(configTo('a'));
    await xds.synced(form);
    expect(await xds.set(configTo('a'))).toEqual({ took: [], rejected: [], pending: [] });
  });

  test('whatever the timing, a route never lacks its cluster and the proxy ends at the last config', async () => {
    const edit = fc.record({
      names: fc.shuffledSubarray(['a', 'b', 'c', 'd'], { minLength: 1 }),
      timeout: fc.integer({ min: 1, max: 2 }),
      pause: fc.nat(8),
    });
    const property = fc.asyncProperty(
      fc.array(edit, { minLength: 8, maxLength: 20 }),
      fc.array(fc.nat(4), { minLength: 3 }),
      async (edits, delays) => {
        const xds = await startXds(configTo('a'));
        const { client, had } = await xds.synced(form);
        const proxy = modelProxy(client, form, had, delays);
        let delivery: Promise<unknown> | undefined;
        for (const { names, timeout, pause } of edits) {
          delivery = xds.set({ ...configTo(...names), clusters: names.map((name) => [cluster(name, timeout)]) });
          await sleep(pause);
        }
        expect(await delivery).toMatchObject({ rejected: [], pending: [] });
        const { names, timeout } = edits.at(-1);
        expect(proxy).toMatchObject({ broken: [], target: names[0] });
        expect(proxy.clusters).toEqual(Object.fromEntries(names.map((name) => [name, cluster(name, timeout)])));
      },
    );
    await fc.assert(property, { seed: 3, numRuns: 12, endOnFailure: true });
  });
});
