import { describe, expect, test } from 'vitest';
import { cluster, configTo, endpoints, listener, route, startXds } from '../../test/support/xds-fixture.ts';

describe.each(['delta', 'sotw'] as const)('%s', (form) => {
  test('naming nothing subscribes to every cluster, and an acknowledgement gets no answer', async () => {
    const client = (await startXds(configTo('a', 'b'))).connect(form);
    expect((await client.subscribe('clusters')).resources).toEqual({ a: cluster('a'), b: cluster('b') });
    expect(await client.rest()).toEqual([]);
  });

  test('an empty wildcard is answered', async () => {
    const client = (await startXds({ ...configTo('a'), listeners: [] })).connect(form);
    expect(await client.subscribe('listeners', { names: ['*'] })).toMatchObject({ kind: 'listeners', names: [] });
  });

  test('naming nothing subscribes to no routes', async () => {
    const client = (await startXds(configTo('a'))).connect(form);
    client.ask('routes');
    expect(await client.rest()).toEqual([]);
  });

  test('only named resources are sent, and only when they change', async () => {
    const xds = await startXds(configTo('a', 'b', 'c'));
    const client = xds.connect(form);
    expect((await client.subscribe('endpoints', { names: ['a', 'b'] })).names).toEqual(['a', 'b']);
    void xds.set({ endpoints: [[endpoints('a'), endpoints('b', 81), endpoints('c', 81)]] });
    expect((await client.take()).resources).toEqual({ b: endpoints('b', 81) });
    void xds.set({ endpoints: [[endpoints('c', 82)], [endpoints('b', 81), endpoints('a')]] });
    expect(await client.rest()).toEqual([]);
  });

  test('clusters can be subscribed to by name', async () => {
    const client = (await startXds(configTo('a', 'b'))).connect(form);
    expect((await client.subscribe('clusters', { names: ['b'] })).names).toEqual(['b']);
  });

  test('a resource that comes into being is sent to who had asked for it', async () => {
    const xds = await startXds(configTo('a'));
    const client = xds.connect(form);
    const first = await client.subscribe('routes', { names: ['r', 'later'] });
    expect(first).toMatchObject({ names: ['r'], removed: form === 'delta' ? ['later'] : [] });
    void xds.set({ routes: [[route('r', 'a'), route('later', 'a')]] });
    expect((await client.take()).names).toEqual(['later']);
  });

  test('an unsubscribed resource is not sent until it is asked for again', async () => {
    const xds = await startXds(configTo('a', 'b'));
    const client = xds.connect(form);
    const { nonce } = await client.subscribe('endpoints', { names: ['a', 'b'] });
    client.ask('endpoints', form === 'delta' ? { unsubscribe: ['b', 'phantom'] } : { names: ['a'], nonce });
    expect(await client.rest()).toEqual([]);
    void xds.set({ endpoints: [[endpoints('a'), endpoints('b', 81)]] });
    expect(await client.rest()).toEqual([]);
    const again = await client.subscribe(
      'endpoints',
      form === 'delta' ? { names: ['b'] } : { names: ['a', 'b'], nonce },
    );
    expect(again.resources).toEqual({ b: endpoints('b', 81) });
  });

  test('changes coalesce behind one unacknowledged push', async () => {
    const xds = await startXds(configTo('a'));
    const { client } = await xds.synced(form);
    void xds.set({ endpoints: [[endpoints('a', 1)]] });
    const held = await client.next();
    for (const port of [2, 3, 4]) {
      void xds.set({ endpoints: [[endpoints('a', port)]] });
      expect(await client.rest()).toEqual([]);
    }
    client.ask('endpoints', { nonce: 'not the nonce' });
    expect(await client.rest()).toEqual([]);
    client.ack(held);
    expect((await client.take()).resources.a).toEqual(endpoints('a', 4));
    expect(await client.rest()).toEqual([]);
  });

  test('a rejected response is reported and not repeated, and its rest is sent again after a change', async () => {
    const xds = await startXds({ ...configTo('a'), routes: [[route('r', 'a'), route('s', 'a')]] } as never);
    const { client } = await xds.synced(form);
    const delivery = xds.set({ routes: [[route('r', 'bad'), route('s', 'good')]] });
    client.nack(await client.next(), 'no such thing');
    expect(await delivery).toEqual({ took: [], rejected: ['web.shop'], pending: [] });
    expect(await client.rest()).toEqual([]);
    expect(xds.rejected).toEqual([
      ['routes', 'no such thing', expect.objectContaining({ routes: [[route('r', 'bad'), route('s', 'good')]] })],
    ]);
    expect(xds.server.statuses()).toMatchObject([{ state: 'rejected', types: { routes: { error: 'no such thing' } } }]);
    expect(xds.accepted).toHaveLength(1);

    void xds.set({ routes: [[route('r', 'a'), route('s', 'good')]] });
    expect((await client.take()).names).toEqual(['r']);
    expect((await client.take()).names).toEqual(['s']);
    await client.rest();
    expect(xds.server.statuses()).toMatchObject([{ state: 'synced' }]);
    expect(xds.accepted).toHaveLength(2);
  });

  test('a rejected cluster that is taken back ends the rejection', async () => {
    const xds = await startXds(configTo('a'));
    const { client } = await xds.synced(form);
    void xds.set({ clusters: [[cluster('a'), { name: 'bad' }]] });
    client.nack(await client.next(), 'bad');
    await client.rest();
    void xds.set({ clusters: [[cluster('a')]] });
    expect(await client.take()).toMatchObject(form === 'delta' ? { names: [], removed: ['bad'] } : { names: ['a'] });
    await client.rest();
    expect(xds.server.statuses()).toMatchObject([{ state: 'synced' }]);
  });

  test('a proxy that reconnects to another server is sent only what it may be waiting for', async () => {
    const { had } = await (await startXds(configTo('a', 'b'))).synced(form);
    const other = await startXds({ ...configTo('a', 'b'), clusters: [[cluster('b')], [cluster('a')]] } as never);
    const client = other.connect(form);
    for (const { kind, names, version, versions, nonce } of Object.values(had)) {
      client.ask(kind, {
        version,
        versions,
        nonce,
        names: kind === 'routes' || kind === 'endpoints' ? names : undefined,
      });
    }
    const sent = [];
    for (let answer = 0; answer < (form === 'delta' ? 4 : 2); answer++) sent.push(await client.take());
    expect(await client.rest()).toEqual([]);
    expect(sent.filter(({ names, removed }) => names.length + removed.length)).toMatchObject([
      { kind: 'endpoints', names: ['a', 'b'] },
      ...(form === 'sotw' ? [{ kind: 'routes', names: ['r'] }] : []),
    ]);
    expect(other.server.statuses()).toMatchObject([{ state: 'synced' }]);
  });

  test('a changed cluster is followed by its endpoints, though they are unchanged', async () => {
    const xds = await startXds(configTo('a', 'b'));
    const { client } = await xds.synced(form);
    void xds.set({ clusters: [[cluster('a'), cluster('b', 2)]] });
    expect(await client.next()).toMatchObject({ kind: 'clusters', names: form === 'delta' ? ['b'] : ['a', 'b'] });
    expect(await client.next()).toMatchObject({ kind: 'endpoints', names: ['b'] });
  });

  test('a changed listener is followed by its routes only if it has to wait for them', async () => {
    const xds = await startXds(configTo('a'));
    const { client } = await xds.synced(form);
    void xds.set({ listeners: [[listener('l', 'r', 'b')]] });
    expect((await client.take()).kind).toBe('listeners');
    expect(await client.rest()).toEqual([]);
    void xds.set({ listeners: [[listener('l', 'r', 'b', { ads: {}, resourceApiVersion: 'V3' })]] });
    expect((await client.take()).kind).toBe('listeners');
    expect(await client.take()).toMatchObject({ kind: 'routes', names: ['r'] });
  });

  test('extension configs are served by name, and never taken away', async () => {
    const xds = await startXds({ ...configTo('a'), extensionConfigs: [[{ name: 'x' }, { name: 'y' }]] });
    const client = xds.connect(form);
    await client.subscribe('listeners');
    expect((await client.subscribe('extensionConfigs', { names: ['x'] })).names).toEqual(['x']);
    void xds.set({ extensionConfigs: [] });
    expect(await client.rest()).toEqual([]);
  });
});

describe('state of the world', () => {
  test('a request with a stale nonce is ignored', async () => {
    const xds = await startXds(configTo('a', 'b'));
    const client = xds.connect('sotw');
    const old = await client.subscribe('endpoints', { names: ['a'] });
    void xds.set({ endpoints: [[endpoints('a', 81), endpoints('b')]] });
    const current = await client.take();
    client.ask('endpoints', { names: ['a', 'b'], nonce: old.nonce });
    expect(await client.rest()).toEqual([]);
    expect((await client.subscribe('endpoints', { names: ['a', 'b'], nonce: current.nonce })).names).toEqual(['b']);
  });

  test('once a name has been given, naming nothing means nothing', async () => {
    const xds = await startXds(configTo('a', 'b'));
    const client = xds.connect('sotw');
    await client.subscribe('clusters');
    expect((await client.subscribe('clusters', { names: ['*', 'a'] })).names).toEqual(['a', 'b']);
    client.ask('clusters', { names: ['a'] });
    await client.rest();
    void xds.set({ clusters: [[cluster('a', 2), cluster('b', 2)]] });
    expect((await client.take()).names).toEqual(['a']);
    client.ask('clusters', { names: [] });
    await client.rest();
    void xds.set({ clusters: [[cluster('a', 3), cluster('b', 3)]] });
    expect(await client.rest()).toEqual([]);
  });

  test('unknown endpoints are answered with none, so that their cluster stops warming', async () => {
    const client = (await startXds(configTo('a'))).connect('sotw');
    expect((await client.subscribe('endpoints', { names: ['z'] })).resources).toEqual({ z: { clusterName: 'z' } });
  });
});

describe('delta', () => {
  test('a subscription counts whatever its nonce, and is answered even if it is not new', async () => {
    const client = (await startXds(configTo('a', 'b'))).connect('delta');
    await client.subscribe('endpoints', { names: ['a'] });
    expect((await client.subscribe('endpoints', { names: ['a', 'b'], nonce: 'stale' })).names).toEqual(['a', 'b']);
  });

  test('dropping a name under a wildcard says whether the wildcard covers it', async () => {
    const xds = await startXds(configTo('a', 'b'));
    const client = xds.connect('delta');
    await client.subscribe('clusters');
    expect(await client.subscribe('clusters', { names: ['a', 'z'] })).toMatchObject({ names: ['a'], removed: ['z'] });
    expect(await client.subscribe('clusters', { unsubscribe: ['a', 'z'] })).toMatchObject({
      names: ['a'],
      removed: ['z'],
    });
    client.ask('clusters', { unsubscribe: ['*'] });
    await client.rest();
    void xds.set({ clusters: [[cluster('a', 2)]] });
    expect(await client.rest()).toEqual([]);
  });

  test('a returning proxy loses an old cluster only after its routes have moved', async () => {
    const { had } = await (await startXds(configTo('a'))).synced('delta');
    const client = (await startXds(configTo('b'))).connect('delta');
    client.ask('clusters', { versions: had.clusters.versions });
    client.ask('listeners', { versions: had.listeners.versions });
    client.ask('routes', { names: ['r'], versions: had.routes.versions });
    const clusters = await client.next();
    expect(clusters).toMatchObject({ kind: 'clusters', names: ['b'], removed: [] });
    expect(await client.rest()).toEqual([]);
    client.ack(clusters);
    expect(await client.take()).toMatchObject({ kind: 'listeners', names: [] });
    expect(await client.take()).toMatchObject({ kind: 'routes', names: ['r'] });
    expect(await client.take()).toMatchObject({ kind: 'clusters', names: [], removed: ['a'] });
  });
});
