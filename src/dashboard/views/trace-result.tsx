import type { VNode } from 'preact';
import { groupBy } from '../../base/collections.ts';
import type { Result, Trace, TraceStep } from '../../inspect/trace/trace.ts';
import { count, number, sentence } from '../format.ts';
import { Findings } from '../parts/finding.tsx';
import { ProxyLinks } from '../parts/some.tsx';
import { SourceLink } from '../parts/source-link.tsx';
import { linkTo } from '../route.ts';

const SKIPPED_SHOWN = 3;

/** Neighbours with one key. */
function runsOf(steps: readonly TraceStep[], keyOf: (step: TraceStep) => unknown): [TraceStep, ...TraceStep[]][] {
  let run = 0;
  const numbers = new Map(
    steps.map((step, at) => [step, at && keyOf(steps[at - 1] ?? step) !== keyOf(step) ? ++run : run]),
  );
  return [...groupBy(steps, (step) => numbers.get(step)).values()];
}

const Step = ({ step }: { readonly step: TraceStep }): VNode => (
  <div class={`step ${step.mark ?? ''} ${step.stage === 'end' ? 'end' : ''}`}>
    <span class="overline">{step.stage === 'end' ? 'result' : step.stage}</span>
    <span>
      {step.mark && <span class={`badge ${step.mark === 'uncertain' ? 'warn' : ''}`}>{step.mark}</span>} {step.message}
    </span>
    <span class="chips">
      {[step, ...(step.also ?? [])].map((place, at) => (
        <SourceLink key={at} place={place} />
      ))}
    </span>
  </div>
);

function Hop({ steps }: { readonly steps: readonly [TraceStep, ...TraceStep[]] }): VNode {
  const [{ proxy }] = steps;
  return (
    <section class={proxy ? 'card hop' : 'hop'}>
      {proxy && (
        <h3>
          <a href={linkTo('proxies', { proxy })}>{proxy}</a>
        </h3>
      )}
      {runsOf(steps, ({ mark }) => mark === 'skipped').map((run, at) => {
        const rows = run.map((step, index) => <Step key={index} step={step} />);
        if (run[0].mark !== 'skipped' || run.length <= SKIPPED_SHOWN) return rows;
        return (
          <details key={at}>
            <summary>{count(run.length, 'route')} did not match</summary>
            {rows}
          </details>
        );
      })}
    </section>
  );
}

function Way({ steps, depth }: { readonly steps: readonly TraceStep[]; readonly depth: number }): VNode {
  const branches = groupBy(steps, ({ branch }) => branch[depth]);
  const trunk = branches.get(undefined) ?? [];
  branches.delete(undefined);
  return (
    <div class="stack">
      {runsOf(trunk, ({ proxy }) => proxy).map((run, at) => (
        <Hop key={at} steps={run} />
      ))}
      {[...branches].map(([at, own]) => (
        <details key={at} class="branch" open={Number(at) < SKIPPED_SHOWN}>
          <summary>
            {number(own.find(({ branch }) => branch.length === depth + 1)?.percent ?? own[0].percent)}% of requests
          </summary>
          <Way steps={own} depth={depth + 1} />
        </details>
      ))}
    </div>
  );
}

function Ending({ result: { percent, status, reason, destinations = [] } }: { readonly result: Result }): VNode {
  const tone = status === null ? 'good' : status === 0 || status >= 400 ? 'bad' : 'info';
  return (
    <li>
      <b>{number(percent)}%</b>
      <span class={`badge ${tone}`}>{status === null ? 'delivered' : status || 'closed'}</span>
      {status === null && destinations.length ? <ProxyLinks ids={destinations} /> : sentence(reason)}
    </li>
  );
}

export function TraceResult({ trace: { steps, outcome, diagnostics } }: { readonly trace: Trace }): VNode {
  return (
    <>
      <section class="card outcome" aria-label="Outcome">
        <h2 class="overline">Outcome{!outcome.certain && ', unless a step marked uncertain changes it'}</h2>
        <ul>
          {outcome.results.map((result, at) => (
            <Ending key={at} result={result} />
          ))}
        </ul>
      </section>
      {diagnostics.length > 0 && <Findings of={diagnostics} />}
      <Way steps={steps} depth={0} />
    </>
  );
}
