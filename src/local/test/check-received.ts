import { unique } from '../../base/collections.ts';
import type { FieldPath } from '../../base/diagnostic.ts';
import { counted, someOf } from '../../base/words.ts';
import { unframeMessages } from '../sandbox/exchanges.ts';
import type { Arrival } from '../sandbox/scripted-handlers.ts';
import { checkMessage, type Miss } from './check-message.ts';
import { countMiss, textMiss } from './matchers.ts';
import type { ReceivedSpec } from './spec.ts';

function* arrivalMisses(spec: ReceivedSpec, arrival: Arrival): Generator<Miss> {
  const owner = `the request at ${arrival.pod}`;
  for (const key of ['method', 'path'] as const) {
    const miss = spec[key] !== undefined && textMiss(spec[key], arrival[key]);
    if (miss) yield { path: [key], message: `the ${key} of ${owner} ${miss}` };
  }
  const body = Buffer.concat(arrival.chunks);
  yield* checkMessage(spec, { headers: arrival.headers, body: arrival.isGrpc ? unframeMessages(body) : body }, owner);
}

/** Each request that came to `pods`, or else to any backend, must be as the test says. */
export function checkReceived(
  spec: ReceivedSpec,
  path: FieldPath,
  arrivals: readonly Arrival[],
  pods: readonly string[] | undefined,
): Miss[] {
  const own = arrivals.filter(({ pod }) => pods?.includes(pod) ?? true);
  const wanted = countMiss(spec.count ?? { atLeast: 1 }, own.length);
  if (wanted) {
    const note = arrivals.length
      ? `requests came to ${someOf(unique(arrivals.map(({ pod }) => pod)), 5)}`
      : 'no backend got any';
    return [
      {
        path: [...path, 'count'],
        message: `${pods ? someOf(pods, 5) : 'the backends'} got ${counted(own.length, 'request')}, but should get ${wanted}`,
        note,
      },
    ];
  }
  const misses = own.map((arrival) => [...arrivalMisses(spec, arrival)]).find(({ length }) => length) ?? [];
  return misses.map((miss) => ({ ...miss, path: [...path, ...miss.path] }));
}
