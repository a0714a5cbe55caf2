import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { useAnswer } from '../../api.ts';
import { count, fits } from '../../format.ts';
import { Answer } from '../../parts/answer.tsx';
import { Empty } from '../../parts/empty.tsx';
import { Page } from '../../parts/page.tsx';
import { Search } from '../../parts/search.tsx';
import { useSome } from '../../parts/some.tsx';
import { linkTo, route } from '../../route.ts';
import { columnsOf, MOST_COLUMNS } from './columns.ts';
import { OutcomePanel } from './outcome.tsx';
import { FilterRows } from './rows.tsx';

export function FiltersView(): VNode {
  const { q, on, filter, patch = '0', proxy = '' } = route().params;
  const matrix = useAnswer('page/matrix');
  const all = useMemo(() => (matrix.data ? columnsOf(matrix.data, on) : []), [matrix.data, on]);
  const [shown, moreColumns] = useSome(all, MOST_COLUMNS);
  const [filters, moreFilters] = useSome(
    matrix.data?.filters.filter(({ object, scope }) => fits(q, object, scope)) ?? [],
    20,
  );
  const open = matrix.data?.filters.find(({ object }) => object === filter);
  const column = all.find((each) => each.proxies.includes(proxy));
  return (
    <Page
      title="EnvoyFilters"
      about="What each patch did on each proxy, in the order in which they apply. Click a cell for its diff."
      controls={[<Search key="q" label="Search filters" />, <Search key="on" label="Search proxies" name="on" />]}
      detail={open && column && <OutcomePanel filter={open} patch={patch} column={column} />}
    >
      <Answer of={matrix}>
        {(found) =>
          filters.length ? (
            <div class="card matrix">
              <table data-arrows>
                <thead>
                  <tr>
                    <th>
                      {count(found.filters.length, 'filter')} {moreColumns && <span>· columns: {moreColumns}</span>}
                    </th>
                    {shown.map(({ proxies: [first = '', ...rest] }) => (
                      <th key={first} scope="col">
                        <a href={linkTo('proxies', { proxy: first })}>{first.slice(0, first.lastIndexOf('.'))}</a>
                        <small>
                          {rest.length
                            ? `and ${rest.length.toLocaleString('en')} alike`
                            : first.slice(first.lastIndexOf('.') + 1)}
                        </small>
                      </th>
                    ))}
                  </tr>
                </thead>
                {filters.map((each) => (
                  <FilterRows key={each.object} filter={each} all={all} shown={shown} />
                ))}
              </table>
            </div>
          ) : (
            <Empty title={found.filters.length ? 'No filter fits' : 'The mesh has no EnvoyFilters'} />
          )
        }
      </Answer>
      {moreFilters}
    </Page>
  );
}
