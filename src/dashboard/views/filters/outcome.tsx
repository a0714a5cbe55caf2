import type { VNode } from 'preact';
import { sentence, withoutKind } from '../../format.ts';
import { Changes } from '../../parts/changes.tsx';
import { Panel } from '../../parts/panel.tsx';
import { ProxyLinks } from '../../parts/some.tsx';
import { NO_SOURCE, type Place, SourceLink } from '../../parts/source-link.tsx';
import { type Column, type Filter, type Outcome, TONES } from './columns.ts';

/** A miss leads to the condition that failed. */
export function placeOf(outcome: Outcome): Place {
  const { patch, miss } = outcome;
  return {
    ...outcome,
    path: ['spec', 'configPatches', patch ?? 0, ...(miss ? ['match', ...miss.condition.split('.')] : [])],
  };
}

interface OutcomeProps {
  readonly filter: Filter;
  readonly patch: string;
  readonly column: Column;
}

export function OutcomePanel({ filter, patch, column }: OutcomeProps): VNode {
  const outcome = column.outcomes.get(`${filter.object} ${patch}`);
  const closes = { ...NO_SOURCE, filter: undefined, patch: undefined, proxy: undefined };
  return (
    <Panel label="Outcome" title={`${withoutKind(filter.object)}, patch ${patch}`} closes={closes}>
      <div class="padded stack">
        <p>
          <span class={`badge ${outcome ? TONES[outcome.outcome] : ''}`}>{outcome?.outcome ?? 'not selected'}</span>{' '}
          {sentence(outcome?.reason ?? filter.idle ?? `the filter is only for ${filter.scope}`)}{' '}
          <SourceLink place={outcome ? placeOf(outcome) : filter} />
        </p>
        <ProxyLinks ids={column.proxies} />
        {outcome?.changes && <Changes changes={outcome.changes} />}
      </div>
    </Panel>
  );
}
