import { unique } from '../../base/collections.ts';
import type { FieldPath } from '../../base/diagnostic.ts';
import { counted, someOf } from '../../base/words.ts';
import { nearest } from '../../resources/nearest.ts';
import type { Model } from '../sandbox/model.ts';
import type { Observation } from '../sandbox/observer.ts';
import { hasRun, type Reach } from '../sandbox/reach.ts';
import type { Miss } from './check-message.ts';
import { countMiss, endsWithPattern, show, textMiss } from './matchers.ts';
import { envoyFilterNamed } from './names.ts';
import type { Place } from './place.ts';
import type { ExpectSpec } from './spec.ts';

export type Seen = Observation & Reach;

const LUA_ERRORS = /(^|\.)lua\.(.*\.)?errors$/;
const LUA_ERROR_LINE = /\[error\]\[lua\].*?script log: (.*)/;

const rise = (seen: readonly Seen[], fits: (name: string) => boolean): number =>
  seen.flatMap(({ counters }) => [...counters]).reduce((sum, [name, by]) => sum + (fits(name) ? by : 0), 0);

function luaMiss({ luaErrors = 0 }: ExpectSpec, seen: readonly Seen[]): Miss[] {
  const isError = (name: string): boolean => LUA_ERRORS.test(name);
  const count = rise(seen, isError);
  const wanted = countMiss(luaErrors, count);
  if (!wanted) return [];
  const failing = seen.filter((each) => rise([each], isError));
  const lines = unique(
    failing.flatMap(({ proxy, log }) =>
      log.flatMap((line) => LUA_ERROR_LINE.exec(line)?.slice(1) ?? []).map((text) => `${proxy}: ${text}`),
    ),
  );
  return [
    {
      path: ['luaErrors'],
      message: `${counted(count, 'Lua error')} occurred, but there should be ${wanted}`,
      note: someOf(lines, 3) || undefined,
    },
  ];
}

export function* checkRunTime(model: Model, spec: ExpectSpec, all: readonly Seen[], place: Place): Generator<Miss> {
  const among = (proxy: string | undefined, path: FieldPath): [seen: readonly Seen[], where: string] => {
    const ids = proxy && place.at(...path, 'proxy').resolve(() => model.proxiesNamed(proxy));
    return ids ? [all.filter((each) => ids.includes(each.proxy)), ` on ${someOf(ids, 3)}`] : [all, ''];
  };
  for (const key of ['ran', 'notRan'] as const) {
    for (const [at, item] of (spec[key] ?? []).entries()) {
      const { filter: name, proxy = undefined } = typeof item === 'string' ? { filter: item } : item;
      const path = [key, at];
      const filter = place.at(...path).resolve(() => envoyFilterNamed(model, name));
      const [seen, where] = among(proxy, path);
      const running = seen.find((each) => each.filters.has(name) || (filter && hasRun(filter, each)));
      const note = seen
        .filter(({ filters }) => filters.size)
        .map(
          (each) =>
            `${each.proxy} ran ${[...each.filters].map((own) => own.replace(/^envoy\.filters\.\w+\./, '')).join(', ')}`,
        )
        .join('; ');
      if (key === 'ran' && !running)
        yield { path, message: `${name} did not run${where}`, note: note || 'the request did not come there' };
      if (key === 'notRan' && running) yield { path, message: `${name} ran on ${running.proxy}` };
    }
  }
  for (const [at, { name, proxy, rose = { atLeast: 1 } }] of (spec.counters ?? []).entries()) {
    const [seen, where] = among(proxy, ['counters', at]);
    const by = rise(seen, (own) => endsWithPattern(name.replaceAll(';', ''), own));
    const wanted = countMiss(rose, by);
    if (!wanted) continue;
    const ends = seen.flatMap(({ counters }) =>
      [...counters.keys()].map((own) => own.split('.').slice(-name.split('.').length).join('.')),
    );
    const similar = by ? undefined : nearest(name, ends);
    yield {
      path: ['counters', at],
      message: `the counter ${name} rose by ${by}${where}, but should rise by ${wanted}`,
      note: similar && `${similar} did rise`,
    };
  }
  for (const [at, { proxy, absent, ...conditions }] of (spec.logs ?? []).entries()) {
    const [seen, where] = among(proxy, ['logs', at]);
    const lines = seen.flatMap(({ log }) => log);
    const line = lines.find((each) => !textMiss(conditions, each));
    const path = ['logs', at];
    if (absent && line) yield { path, message: `a line that should be absent was logged${where}`, note: line };
    const note = lines.length
      ? `the last of ${counted(lines.length, 'line')} is ${show(lines.at(-1))}`
      : 'nothing was logged';
    if (!absent && !line)
      yield { path, message: `no log line${where} has ${show(conditions.contains ?? conditions.regex)}`, note };
  }
  yield* luaMiss(spec, all);
}
