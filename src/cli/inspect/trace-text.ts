import { formatPlace } from '../../base/diagnostic.ts';
import { counted, someOf } from '../../base/words.ts';
import type { Citation, Result, Trace, TraceStep } from '../../inspect/trace/trace.ts';
import { printable } from '../output/printable.ts';

const STAGE_WIDTH = 'endpoint'.length;
const SKIPPED_SHOWN = 20;
const MARKS = { skipped: 'not ', uncertain: '? ' };

/** Besides the first input, only those that people write to steer traffic are shown. */
const RULE =
  /^(EnvoyFilter|Destination\w+|VirtualService|RouteRule|EgressRule|\w+Authentication|AuthorizationPolicy)\//;

const placeOf = (citation: Partial<Citation>): string => formatPlace(citation) || (citation.object ?? '');

function stepLine(step: TraceStep): string {
  const places = [step, ...(step.also ?? []).filter(({ object }) => RULE.test(object))].map(placeOf).filter(Boolean);
  const message = (step.mark ? MARKS[step.mark] : '') + step.message;
  return `${(step.stage === 'end' ? '=>' : step.stage).padEnd(STAGE_WIDTH)}  ${message}${places.length ? `  [${places.join(', ')}]` : ''}`;
}

function resultLine({ status, reason, destinations = [], percent }: Result, isOnly: boolean): string {
  const answer = destinations.length ? someOf(destinations, 6) : reason;
  return `  ${isOnly ? '' : `${percent}%  `}${status === null ? answer : `${status || 'connection closed'}: ${reason}`}`;
}

/** Steps stand under their proxy, and each branch of a fork is indented under its share. */
export function formatTrace({ steps, outcome }: Omit<Trace, 'diagnostics'>): string {
  const lines: string[] = [];
  let [branch, proxy, skipped] = [[] as readonly number[], undefined as string | undefined, 0];
  const proxiesAtForks: (string | undefined)[] = [];
  for (const [at, step] of steps.entries()) {
    const indent = '    '.repeat(step.branch.length);
    if (`${step.branch}` !== `${branch}`) {
      const depth = step.branch.length;
      if (depth > branch.length) proxiesAtForks[depth] = proxy;
      [branch, proxy] = [step.branch, proxiesAtForks[depth]];
      lines.push(`${indent.slice(2)}${step.percent}% of requests:`);
    }
    if (step.proxy && step.proxy !== proxy) lines.push(`${indent}${step.proxy}`);
    proxy = step.proxy ?? proxy;
    skipped = step.mark === 'skipped' ? skipped + 1 : 0;
    if (skipped <= SKIPPED_SHOWN) lines.push(`${indent}  ${stepLine(step)}`);
    else if (steps[at + 1]?.mark !== 'skipped') {
      lines.push(
        `${indent}  ${' '.repeat(STAGE_WIDTH)}  nor ${counted(skipped - SKIPPED_SHOWN, 'more route')}, which -o json lists`,
      );
    }
  }
  const { results, certain } = outcome;
  lines.push('', `Outcome${certain ? '' : ', unless a step marked ? changes it'}:`);
  lines.push(...results.map((result) => resultLine(result, results.length === 1)));
  return `${lines.map(printable).join('\n')}\n`;
}
