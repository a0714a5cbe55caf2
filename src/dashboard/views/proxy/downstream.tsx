// The columns of the side that takes a connection.
import { Lock } from 'lucide-preact';
import type { VNode } from 'preact';
import type { PicturedChain, PicturedFilter } from '../../../inspect/picture/parts.ts';
import { count } from '../../format.ts';
import { Search } from '../../parts/search.tsx';
import { Column, useRows } from './column.tsx';
import { labelOf, type Selection } from './selection.ts';
import { Tile } from './tile.tsx';

const AFTER_CHAIN = { route: undefined, routes: undefined, clusters: undefined };

export function Listeners({ listeners, listener }: Selection): VNode {
  const [shown, more] = useRows(listeners, listener);
  return (
    <Column title="Listeners">
      <Search label="Search listeners" />
      {shown.map((each) => (
        <Tile
          key={each.name}
          part={each}
          title={each.name.startsWith('virtual') ? each.name : each.address || each.name}
          opens={{ listener: each.name, chain: undefined, ...AFTER_CHAIN, part: 'listener' }}
          isOnWay={each === listener}
          wire={each === listener ? 'listener' : undefined}
        >
          {each.direction} · {count(each.chains.length, 'chain')}
        </Tile>
      ))}
      {more}
    </Column>
  );
}

/** The caption has the transport and the protocol. */
const chainTitle = ({ name }: PicturedChain): string =>
  name
    .replace(/^0\.0\.0\.0_(\d+)/, 'port $1')
    .replace(/^virtualInbound(-catchall-http)?(?= |$)/, 'other ports')
    .replace(/^virtual\w+-|(^| )(tls|raw_buffer)( .*)?$/g, '') || 'any';

export function Chains({ listener, chain }: Selection): VNode {
  const [shown, more] = useRows(listener?.chains ?? [], chain);
  return (
    <Column title="Filter chains">
      {shown.map((each) => (
        <Tile
          key={labelOf(each)}
          part={each}
          title={chainTitle(each)}
          opens={{ chain: labelOf(each), ...AFTER_CHAIN, part: 'chain' }}
          isOnWay={each === chain}
          from="listener"
          wire={each === chain ? 'chain' : undefined}
        >
          {each.routeTable === undefined ? 'TCP' : 'HTTP'} · {each.tls && <Lock />}
          {each.tls
            ? `${each.tls === 'mutual' ? 'mutual ' : ''}TLS`
            : /\btls\b/.test(each.name)
              ? 'TLS passed on'
              : 'plain text'}
        </Tile>
      ))}
      {more}
    </Column>
  );
}

const filterTitle = ({ name }: PicturedFilter): string =>
  name.replace(/^envoy\.filters\.(http|network|listener)\./, '');

export function Filters({ chain }: Selection): VNode {
  const filters = chain?.filters ?? [];
  return (
    <Column title="Filters, in order">
      <div class="pipeline">
        {filters.map((each, at) => (
          <Tile
            key={at}
            part={each}
            class={each.level}
            title={filterTitle(each)}
            opens={{ part: `${each.level} filter ${labelOf(each)}` }}
            isOnWay
            from={at ? undefined : 'chain'}
            wire={at === filters.length - 1 ? 'filters' : undefined}
          >
            {each.level}
          </Tile>
        ))}
      </div>
    </Column>
  );
}
