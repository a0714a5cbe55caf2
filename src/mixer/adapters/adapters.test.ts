import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { MIXER_LIMITS } from '../limits.ts';
import { RunningHandler } from '../running-handler.ts';
import { listchecker } from './listchecker.ts';
import { memquota } from './memquota.ts';
import { prometheus } from './prometheus.ts';
import { stdio } from './stdio.ts';

function contextOf(name = 'h') {
  const context = {
    name,
    time: 1_000_050,
    text: '',
    warnings: [],
    now: () => context.time,
    warn: (text) => context.warnings.push(text),
    download: async () => context.text,
  };
  return context;
}

describe('memquota', () => {
  function quotaOf(limits) {
    const context = contextOf();
    const handler = memquota.create({ quotas: [{ name: 'q', ...limits }] }, context);
    const ask = (dimensions = {}, amount = 1) => handler.allocate({ name: 'q', template: 'quota', dimensions }, amount);
    const admitted = (count: number, dimensions?) =>
      Array.from({ length: count }, () => ask(dimensions)).filter(({ granted }) => granted).length;
    return { context, handler, ask, admitted };
  }

  it('admits exactly 5,000 of one caller in 5 s', () => {
    const { context, admitted } = quotaOf({ maxAmount: 5000, validDuration: '5s' });
    let total = 0;
    for (let step = 0; step < 5000; step++, context.time++) total += admitted(2, { source: 'a' });
    expect(total).toBe(5000);
    expect(admitted(6000, { source: 'b' })).toBe(5000);
    context.time += 5100;
    expect(admitted(6000, { source: 'a' })).toBe(5000);
  });

  it('rolls its window, which never holds more than the limit', () => {
    const { context, admitted } = quotaOf({ maxAmount: 10, validDuration: '2s' });
    const seen = [
      [0, 4],
      [1000, 9],
      [999, 9],
      [101, 9],
      [1000, 9],
    ].map(([wait, count]) => {
      context.time += wait;
      return admitted(count);
    });
    expect(seen).toEqual([4, 6, 0, 4, 6]);
  });

  it('takes the first override that fits, and grants all of an amount or none', () => {
    const overrides = [
      { dimensions: { to: 'a', code: '1' }, maxAmount: 1 },
      { dimensions: { to: 'a' }, maxAmount: 2 },
    ];
    const { ask, admitted } = quotaOf({ maxAmount: 3, validDuration: '1s', overrides });
    expect([{ to: 'a', code: 1 }, { to: 'a', code: 2 }, { to: 'b' }].map((each) => admitted(9, each))).toEqual([
      1, 2, 3,
    ]);
    expect([4, 2, 2, 1].map((amount) => ask({}, amount).granted)).toEqual([false, true, false, true]);
  });

  it('holds an amount until it is released once, or its lease ends', () => {
    const { context, handler, ask, admitted } = quotaOf({ maxAmount: 2 });
    const { lease } = ask();
    expect(admitted(3)).toBe(1);
    for (const _twice of [1, 2]) void handler.release(lease);
    expect(admitted(3)).toBe(1);
    context.time += MIXER_LIMITS.leaseMs;
    expect(admitted(3)).toBe(2);
  });

  it('lets no flood of dimensions reset a counter or pass unlimited', () => {
    const { context, ask } = quotaOf({ maxAmount: 1, validDuration: '1m' });
    let granted = 0;
    for (let id = 0; id < MIXER_LIMITS.counters + 50; id++) granted += Number(ask({ id }).granted);
    expect([granted, ask({ id: 0 }).granted]).toEqual([MIXER_LIMITS.counters + 1, false]);
    expect(context.warnings[0]).toContain('share one');
    context.time += 61_000;
    expect([ask({ id: 'a' }).granted, ask({ id: 'b' }).granted]).toEqual([true, true]);
  });
});

describe('listchecker', () => {
  it.each([
    ['STRINGS', 'a\r\nb\r\n', 'b', 'B'],
    ['CASE_INSENSITIVE_STRINGS', 'Ab', 'aB', 'a'],
    ['REGEX', '^v[12]$\nx', 'axe', 'v3'],
    ['IP_ADDRESSES', 'whitelist:\n- 10.57.0.0/16\n- 2001:db8::/32', '::ffff:10.57.3.4', '10.58.0.1'],
    ['IP_ADDRESSES', '2001:db8::/32\n10.0.0.1', '2001:DB8::5', '32.1.13.184'],
  ])('reads %s from %j, as a white and as a black list', async (entryType, text, listed, other) => {
    for (const blacklist of [false, true]) {
      const handler = await listchecker.create(
        { providerUrl: 'http://list.test', entryType, blacklist },
        { ...contextOf(), download: async () => text },
      );
      expect([listed, other].map((value) => handler.check({ value }).allow)).toEqual([!blacklist, blacklist]);
      void handler.close();
    }
  });

  it('keeps its last copy until the ttl ends, when a new one is not valid', async () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const context = Object.assign(contextOf(), { text: '10.0.0.0/8' });
    const handler = await listchecker.create({ providerUrl: 'http://list.test', entryType: 'IP_ADDRESSES' }, context);
    context.text = '<html>private</html>';
    await vi.advanceTimersByTimeAsync(60_000);
    context.time += 299_999;
    expect(handler.check({ value: '10.0.0.1' }).allow).toBe(true);
    expect(context.warnings).toEqual([expect.stringMatching(/last copy holds.*entry 1 is no address/)]);
    context.time += 1;
    expect(() => handler.check({ value: '10.0.0.1' })).toThrow('ttl');
    void handler.close();
  });
});

describe('prometheus', () => {
  const metric = (kind: string, more = {}) => ({ name: 'm', instanceName: 'i', kind, labelNames: ['a'], ...more });
  const instance = (a: unknown, value = 1) => ({ name: 'i', template: 'metric', value, dimensions: { a } });

  it.each([
    [metric('COUNTER'), 'istio_m{a="x\\n\\""} 5'],
    [metric('GAUGE', { namespace: '-' }), '\nm{a="x\\n\\""} 3'],
    [
      metric('DISTRIBUTION', { buckets: { linearBuckets: { numFiniteBuckets: 2, width: 1, offset: 0.5 } } }),
      'istio_m_bucket{le="2.5",a="x\\n\\""} 1',
    ],
    [
      metric('DISTRIBUTION', { buckets: { exponentialBuckets: { numFiniteBuckets: 2, growthFactor: 2, scale: 1 } } }),
      'le="4",a="x\\n\\""} 2',
    ],
  ])('shows %j', async (definition, line) => {
    const adapter = prometheus();
    void adapter.create({ metrics: [definition] }, contextOf()).report([instance('x\n"', 2), instance('x\n"', 3)]);
    expect(await adapter.metrics()).toContain(line);
  });

  it('loses no other value over one that is no number', async () => {
    const [adapter, context] = [prometheus(), contextOf()];
    void adapter
      .create({ metrics: [metric('COUNTER')] }, context)
      .report([instance('x', 'Infinity'), instance('x', '2')]);
    expect(await adapter.metrics()).toContain('istio_m{a="x"} 2');
    expect(context.warnings).toEqual([expect.stringContaining('is no number')]);
  });

  it('limits label sets, and drops those that expire', async () => {
    const [adapter, context] = [prometheus(), contextOf()];
    const handler = adapter.create(
      { metrics: [metric('COUNTER')], metricsExpirationPolicy: { metricsExpiryDuration: '1m' } },
      context,
    );
    void handler.report(Array.from({ length: MIXER_LIMITS.labelSets + 7 }, (_, at) => instance(at)));
    expect(await adapter.metrics()).toContain('istio_m{a="overflow"} 7');
    context.time += 60_000;
    expect(await adapter.metrics()).not.toContain('istio_m{');
  });

  it('lets a handler redefine its own metric, and not that of another', async () => {
    const [adapter, rival] = [prometheus(), contextOf('rival')];
    const first = adapter.create({ metrics: [metric('COUNTER')] }, contextOf());
    const edited = adapter.create({ metrics: [metric('GAUGE')] }, contextOf());
    void first.close();
    void adapter.create({ metrics: [metric('COUNTER')] }, rival).report([instance('theirs')]);
    void edited.report([instance('mine')]);
    expect(await adapter.metrics()).toMatch(/istio_m gauge\nistio_m\{a="mine"\} 1\n$/);
    expect(rival.warnings).toEqual([expect.stringContaining('h already defines istio_m')]);
  });
});

it('stdio writes one line for each entry of its level', async () => {
  const write = vi.spyOn(process.stderr, 'write').mockImplementation((_text, done) => done());
  onTestFinished(() => write.mockRestore());
  const entry = (severity: string) => ({
    name: 'l',
    template: 'logentry',
    severity,
    timestamp: 'T',
    variables: { a: 'x\ny' },
  });
  await stdio
    .create({ logStream: 'STDERR', outputLevel: 'WARNING', severityLevels: { bad: 'ERROR' } }, contextOf())
    .report([entry('info'), entry('bad')]);
  expect(write.mock.calls[0][0]).toBe('T\terror\tl\t{"a":"x\\ny"}\n');
});

it('a handler that hangs gets one batch, and a bounded queue behind it', async () => {
  const report = vi.fn(() => new Promise(() => {}));
  const running = new RunningHandler(
    { id: 'h', adapter: 'slow', params: {} },
    { now: () => 0, adapters: [{ name: 'slow', create: () => ({ report }) }] },
  );
  running.enqueue({});
  await vi.waitFor(() => expect(report).toHaveBeenCalled());
  const taken = Array.from({ length: MIXER_LIMITS.queuedReports + 9 }, () => running.enqueue({}));
  expect([taken.filter(Boolean).length, report.mock.calls.length]).toEqual([MIXER_LIMITS.queuedReports, 1]);
});
