import type { FilterMatrix } from '../../../inspect/explain/matrix.ts';
import { fits } from '../../format.ts';

export type Outcome = FilterMatrix['outcomes'][number];
export type Filter = FilterMatrix['filters'][number];

export interface Column {
  readonly proxies: readonly string[];
  /** By `OBJECT PATCH`. A filter that has none here does not select these proxies. */
  readonly outcomes: ReadonlyMap<string, Outcome>;
}

/** Up to here each proxy has a column. Past it, proxies on which every patch comes out the same share one. */
export const MOST_COLUMNS = 8;

export const TONES = { applied: 'good', 'no-effect': 'info', missed: 'warn', withheld: 'bad' };

export function columnsOf({ groups, outcomes }: FilterMatrix, search: string | undefined): Column[] {
  const alike = groups
    .map((group) => ({
      proxies: group.proxies.filter((id) => fits(search, id)),
      outcomes: new Map(
        group.outcomes.flatMap((at) => outcomes[at] ?? []).map((each) => [`${each.object} ${each.patch}`, each]),
      ),
    }))
    .filter(({ proxies }) => proxies.length)
    .sort((a, b) => b.outcomes.size - a.outcomes.size || b.proxies.length - a.proxies.length);
  const single = alike.flatMap((column) => column.proxies.map((id) => ({ ...column, proxies: [id] })));
  return single.length <= MOST_COLUMNS ? single : alike;
}
