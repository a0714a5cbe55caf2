import { describe, expect, test } from 'vitest';
import { Database } from './database.ts';
import { Observer } from './graph.ts';
import { InputTable } from './input.ts';
import { firewall, intern, query, setting } from './query.ts';

const pods = new InputTable((a, b) => a.name.localeCompare(b.name));
const byApp = pods.index((pod) => [pod.app]);
const ready = query('ready', (db, app) => byApp(db, app).flatMap((pod) => (pod.ready ? [pod.name] : [])));
const summary = query('summary', (db, { app }) => ({ app, names: ready(db, app) }));

function setUp(mode) {
  const db = new Database(mode);
  const put = (name, fields) => db.update(() => pods.set(db, name, fields && { name, ...fields }));
  const runsDuring = (work) => {
    db.runs.clear();
    work();
    return Object.fromEntries(db.runs);
  };
  put('b', { app: 'web', ready: true });
  put('a', { app: 'web', ready: true });
  put('c', { app: 'db', ready: true });
  return { db, put, runsDuring };
}

test('equal arguments share one result', () => {
  const { db } = setUp();
  expect(summary(db, { app: 'web' })).toBe(summary(db, { app: 'web', absent: undefined }));
  expect(summary(db, { app: 'web' }).names).toEqual(['a', 'b']);
  expect(intern(db, [{ x: 1 }])).toBe(intern(db, [{ x: 1 }]));
});

describe('with a watcher', () => {
  function watching(app) {
    const world = setUp();
    const seen = [];
    const stop = world.db.watch(
      () => summary(world.db, { app }),
      ({ names }) => seen.push(names),
    );
    return { ...world, seen, stop };
  }

  test('a change to something that was not read runs nothing', () => {
    const { put, runsDuring, seen } = watching('web');
    expect(runsDuring(() => put('c', { app: 'db', ready: false }))).toEqual({});
    expect(seen).toEqual([['a', 'b']]);
  });

  test('an equal result stops the change from spreading', () => {
    const { put, runsDuring, seen } = watching('web');
    expect(runsDuring(() => put('a', { app: 'web', ready: true, restarts: 1 }))).toEqual({ ready: 1 });
    expect(seen).toHaveLength(1);
  });

  test('a miss is tracked', () => {
    const { put, seen } = watching('new');
    put('d', { app: 'new', ready: true });
    put('d', undefined);
    expect(seen).toEqual([[], ['d'], []]);
  });

  test('one update is heard once', () => {
    const { db, put, seen } = watching('web');
    db.update(() => {
      put('a', undefined);
      put('c', { app: 'web', ready: true });
    });
    expect(seen).toEqual([
      ['a', 'b'],
      ['b', 'c'],
    ]);
  });

  test('results stay while they are watched, and are evicted afterwards', () => {
    const { db, put, runsDuring, stop } = watching('web');
    put('c', undefined);
    expect(runsDuring(() => summary(db, { app: 'web' }))).toEqual({});
    stop();
    expect(runsDuring(() => summary(db, { app: 'web' }))).toEqual({ summary: 1, ready: 1 });
  });
});

test('an unwatched result is never stale', () => {
  const { db, put } = setUp();
  expect(ready(db, 'db')).toEqual(['c']);
  put('c', { app: 'db', ready: false });
  expect(ready(db, 'db')).toEqual([]);
});

test('a query that threw runs again once its input is mended', () => {
  const { db, put } = setUp();
  const appOf = query('app', (db, name) => pods.get(db, name).app);
  expect(() => appOf(db, 'z')).toThrow(TypeError);
  put('z', { app: 'late' });
  expect(appOf(db, 'z')).toBe('late');
});

test('the other modes share less, and give the same answers', () => {
  for (const mode of ['recording', 'unshared']) {
    const { db } = setUp(mode);
    expect(summary(db, { app: 'web' })).not.toBe(summary(db, { app: 'web' }));
    expect(summary(db, { app: 'web' })).toEqual({ app: 'web', names: ['a', 'b'] });
  }
});

test('a setting reaches all of its readers, and only when it changes', () => {
  const { db, put, runsDuring } = setUp();
  const prefix = setting('prefix', (db) => pods.get(db, 'c')?.app ?? 'none');
  const label = query('label', (db, name) => `${prefix(db)}/${name}`);
  const seen = [];
  for (const name of ['x', 'y'])
    db.watch(
      () => label(db, name),
      (text) => seen.push(text),
    );
  expect(runsDuring(() => put('c', { app: 'db', ready: false }))).toEqual({ prefix: 1 });
  put('c', { app: 'cache' });
  put('c', undefined);
  expect(seen).toEqual(['db/x', 'db/y', 'cache/x', 'cache/y', 'none/x', 'none/y']);
});

test('all who found a table empty hear of its first value', () => {
  const db = new Database();
  const seen = [];
  for (const app of ['web', 'db'])
    db.watch(
      () => ready(db, app),
      (names) => seen.push(names),
    );
  for (const [name, app] of [
    ['a', 'web'],
    ['c', 'db'],
  ])
    db.update(() => pods.set(db, name, { name, app, ready: true }));
  expect(seen).toEqual([[], [], ['a'], ['c']]);
});

test('what is held is kept, and not brought up to date until it is asked for', () => {
  const { db, put, runsDuring } = setUp();
  const release = db.hold(() => [ready(db, 'web'), ready(db, 'db')]);
  expect(runsDuring(() => put('c', undefined))).toEqual({});
  expect(runsDuring(() => expect([ready(db, 'web'), ready(db, 'db')]).toEqual([['a', 'b'], []]))).toEqual({ ready: 1 });
  release();
  expect(runsDuring(() => ready(db, 'web'))).toEqual({ ready: 1 });
});

describe('a firewall', () => {
  const isUp = firewall('is up', (db, app) => ready(db, app).length > 0);
  const state = query('state', (db, app) => (isUp(db, app) ? 'up' : 'down'));

  test('puts nothing beyond it in doubt unless its result changes', () => {
    const { db, put } = setUp();
    let doubts = 0;
    const observer = new Observer(
      () => state(db, 'web'),
      () => doubts++,
    );
    observer.refresh();
    put('a', undefined);
    expect(doubts).toBe(0);
    put('b', undefined);
    expect([doubts, observer.refresh(), observer.value]).toEqual([1, true, 'down']);
  });

  test('is never stale: not in the middle of an update, and not behind another', () => {
    const { db } = setUp();
    const line = firewall('line', (db, app) => `${pods.get(db, 'a')?.note} ${state(db, app)}`);
    const seen = [];
    db.watch(
      () => line(db, 'db'),
      (text) => seen.push(text),
    );
    db.update(() => {
      pods.set(db, 'a', { name: 'a', app: 'web', note: 'noted' });
      pods.set(db, 'c', undefined);
      expect(line(db, 'db')).toBe('noted down');
    });
    expect(seen).toEqual(['undefined up', 'noted down']);
  });

  test('leaves most of a large change until it is asked for', () => {
    const { db, put, runsDuring } = setUp();
    const count = firewall('count', (db, extra) => byApp(db, 'web').length + extra);
    const shown = query('shown', (db, extra) => `${count(db, extra)}`);
    const all = () => Array.from({ length: 100 }, (_, extra) => Number(shown(db, extra)) - extra);
    db.hold(all);
    expect(runsDuring(() => put('a', undefined))).toEqual({ count: 32 });
    expect(all()).toEqual(Array(100).fill(1));
    put('b', undefined);
    expect(all()).toEqual(Array(100).fill(0));
  });

  test('runs no more once nothing reads it', () => {
    const { db, put, runsDuring } = setUp();
    db.hold(() => state(db, 'web'))();
    expect(runsDuring(() => put('a', undefined))).toEqual({});
  });
});
