import type { VNode } from 'preact';
import { groupBy } from '../../../base/collections.ts';
import { proxies, sentence, withoutKind } from '../../format.ts';
import { useSome } from '../../parts/some.tsx';
import { NO_SOURCE, SourceLink } from '../../parts/source-link.tsx';
import { linkWith, route } from '../../route.ts';
import { type Column, type Filter, TONES } from './columns.ts';
import { placeOf } from './outcome.tsx';

const MOST_REASONS = 4;

interface RowProps {
  readonly filter: Filter;
  readonly all: readonly Column[];
  readonly shown: readonly Column[];
}

function PatchRow({ filter, patch, all, shown }: RowProps & { readonly patch: number }): VNode {
  const { params } = route();
  const key = `${filter.object} ${patch}`;
  const { applyTo, operation } = filter.patches?.[patch] ?? {};
  const reached = all.flatMap(({ outcomes, proxies: { length } }) =>
    [outcomes.get(key) ?? []].flat().map((outcome) => ({ outcome, length })),
  );
  const [reasons, more] = useSome([...groupBy(reached, ({ outcome }) => outcome.reason).values()], MOST_REASONS);
  return (
    <tr>
      <th scope="row">
        <div class="patch-name">
          <span class="muted">{patch}</span>{' '}
          <code>
            {applyTo} {operation}
          </code>
        </div>
        {reasons.map((same) => {
          const [{ outcome }] = same;
          return (
            <p key={outcome.reason} class="reason">
              <b class={`tone ${TONES[outcome.outcome]}`}>
                {sentence(outcome.outcome)} on {proxies(same.reduce((sum, { length }) => sum + length, 0))}:
              </b>{' '}
              {outcome.reason} <SourceLink place={placeOf(outcome)} />
            </p>
          );
        })}
        {more}
      </th>
      {shown.map(({ outcomes, proxies: ids }) => {
        const outcome = outcomes.get(key);
        const isOpen =
          params.filter === filter.object && params.patch === `${patch}` && ids.includes(params.proxy ?? '');
        return (
          <td key={ids[0]}>
            <a
              class={`cell ${outcome ? TONES[outcome.outcome] : 'unselected'}`}
              href={linkWith({ ...NO_SOURCE, filter: filter.object, patch: `${patch}`, proxy: ids[0] })}
              title={outcome?.reason}
              aria-current={isOpen}
            >
              {outcome?.outcome ?? 'not selected'}
            </a>
          </td>
        );
      })}
    </tr>
  );
}

export function FilterRows(props: RowProps): VNode {
  const { filter, shown } = props;
  return (
    <tbody>
      <tr class="filter-name">
        <th scope="rowgroup" colSpan={shown.length + 1}>
          <b>{withoutKind(filter.object)}</b> <span class="muted">for {filter.scope}</span>{' '}
          <SourceLink place={filter} />
          {filter.description && <p class="muted">{filter.description}</p>}
          {filter.idle && <p class="tone warn">It does nothing: {filter.idle}</p>}
        </th>
      </tr>
      {filter.patches?.map((_, patch) => (
        <PatchRow key={patch} {...props} patch={patch} />
      ))}
    </tbody>
  );
}
