import { compareText, groupBy, unique, uniqueBy } from '../../base/collections.ts';
import type { Diagnostic, ObjectId } from '../../base/diagnostic.ts';
import type { Origin } from '../../base/origin.ts';
import { redact } from '../../envoy/redact.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { Journey } from './journey.ts';
import { type Call, isGrpc } from './request.ts';
import type { Surroundings } from './surroundings.ts';
import { type Ending, percent, type Step, type Way } from './way.ts';

export interface Citation {
  readonly object: ObjectId;
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
  readonly source?: string;
}

/** A step with the first input behind it. Steps are listed depth first, and each branch closes with one of stage `end`. */
export interface TraceStep extends Omit<Step, 'origins' | 'stage'>, Partial<Citation> {
  readonly stage: Step['stage'] | 'end';
  /** Which branch it is on at each fork so far, from 0. */
  readonly branch: readonly number[];
  /** Of all requests, how many take this step. */
  readonly percent: number;
  /** The other inputs behind it. */
  readonly also?: readonly Citation[];
}

export interface Result extends Ending {
  readonly percent: number;
}

export interface Trace {
  readonly steps: readonly TraceStep[];
  readonly outcome: {
    /** Null if an application answers any of the requests; otherwise the most likely status, or 0 for no answer. */
    readonly status: number | null;
    /** The pods that may answer. */
    readonly destinations: readonly string[];
    /** Whether no step is marked `uncertain`. */
    readonly certain: boolean;
    /** Each way in which the request may end, the most likely first. */
    readonly results: readonly Result[];
  };
  /** What compiling found about the proxies on the way. */
  readonly diagnostics: readonly Diagnostic[];
}

const MOST_CITED = 4;

/** Follows a call from a proxy's pod to its end. Only the proxies on the way are compiled. */
export function trace(
  world: Surroundings,
  from: ProxyIdentity,
  call: Call,
  locate: (diagnostic: Diagnostic) => Diagnostic,
  now: Date,
): Trace {
  const journey = new Journey(world, now.getTime() / 1000);
  const steps: TraceStep[] = [];
  const endings: { readonly ending: Ending; readonly share: number }[] = [];
  const citations = (origins: readonly Origin[] = []): Citation[] => {
    const all = origins.slice(0, MOST_CITED).map(({ object, path }) => {
      const { file, line, column, source } = locate({ code: 'trace', severity: 'info', message: '', object, path });
      return { object, file, line, column, source };
    });
    const placed = all.filter(({ file }) => file);
    return placed.length ? uniqueBy(placed, ({ file, line }) => `${file}:${line}`) : all.slice(0, 1);
  };
  const visit = (way: Way, branch: readonly number[], share: number): void => {
    const place = { branch, percent: percent(share) };
    for (const { origins, ...step } of way.steps) {
      const [first, ...also] = citations(origins);
      steps.push({ ...step, ...first, also: also.length ? also : undefined, ...place });
    }
    if ('status' in way.next) {
      endings.push({ ending: way.next, share });
      steps.push({ stage: 'end', message: describeEnding(way.next, call), ...place });
    } else for (const [at, next] of way.next.entries()) visit(next.way, [...branch, at], share * next.share);
  };
  visit(journey.start(from, call), [], 1);

  const results = [...groupBy(endings, ({ ending }) => JSON.stringify(ending)).values()]
    .map((same) => ({ percent: percent(same.reduce((sum, { share }) => sum + share, 0)), ...same[0].ending }))
    .sort((a, b) => b.percent - a.percent);
  const outcome = {
    status: results.some(({ status }) => status === null) ? null : (results[0]?.status ?? 0),
    destinations: unique(results.flatMap(({ destinations = [] }) => destinations)).sort(compareText),
    certain: !steps.some(({ mark }) => mark === 'uncertain'),
    results,
  };
  const diagnostics = uniqueBy(journey.diagnostics, ({ object, message }) => `${object} ${message}`).map((each) =>
    locate(each),
  );
  return redact({ steps, outcome, diagnostics });
}

function describeEnding({ status, reason, request }: Ending, call: Call): string {
  if (status === null) return request ? `${reason}, and sees ${request.host}${request.path}` : reason;
  if (!status) return 'the connection is closed';
  return `the client gets ${status}${status >= 400 && call.request && isGrpc(call.request) ? ', as a gRPC status' : ''}`;
}
