// The columns of the side that passes a request on.
import type { VNode } from 'preact';
import { groupBy } from '../../../base/collections.ts';
import type { PicturedCluster } from '../../../inspect/picture/parts.ts';
import { number, shortHost } from '../../format.ts';
import { Search } from '../../parts/search.tsx';
import { useSome } from '../../parts/some.tsx';
import { Column, ROWS, useRows } from './column.tsx';
import { labelOf, type Selection } from './selection.ts';
import { Tile } from './tile.tsx';

export function Routes({ routes, route, chain }: Selection): VNode {
  const [shown, more] = useRows(routes, route);
  if (chain?.routeTable === undefined)
    return (
      <Column title="Routes">
        <p class="muted">TCP has no routes.</p>
      </Column>
    );
  return (
    <Column title="Routes">
      <Search label="Search routes" name="routes" />
      {[...groupBy(shown, ({ host }) => host)].map(([host, own]) => [
        <Tile
          key={host.name}
          part={host}
          class="host"
          title={shortHost(host.name)}
          opens={{ part: `host ${labelOf(host)}` }}
        />,
        own.map((each) => (
          <Tile
            key={each.id}
            part={each}
            title={each.match}
            opens={{ route: each.id, clusters: undefined, part: 'route' }}
            isOnWay={each === route}
            from="filters"
            wire={each === route ? 'route' : undefined}
          >
            {each.to.length ? `to ${each.to.map(({ cluster }) => clusterTitle(cluster)).join(', ')}` : each.action}
          </Tile>
        )),
      ])}
      {more}
    </Column>
  );
}

/** `outbound|80|v1|catalog.default.svc.cluster.local` as `catalog.default:80 v1`. */
function clusterTitle(name: string): string {
  const [direction, port, subset, host] = name.split('|');
  if (host === undefined) return name;
  return direction === 'inbound' ? `the app's port ${port}` : `${shortHost(host)}:${port} ${subset}`.trim();
}

export function Clusters({ targets, route }: Selection): VNode {
  return (
    <Column title="Clusters">
      <Search label="Search all clusters" name="clusters" />
      {targets.map(({ cluster, part, percent, isMirror }, at) => {
        const from = percent === undefined ? undefined : route ? 'route' : 'filters';
        if (!part) {
          return (
            <span key={at} class="tile missing on-way" data-from={from}>
              <b>{clusterTitle(cluster)}</b>
              <small>the proxy has no such cluster</small>
            </span>
          );
        }
        return (
          <Tile
            key={at}
            part={part}
            title={clusterTitle(cluster)}
            opens={{ part: `cluster ${cluster}` }}
            isOnWay
            from={from}
            wire={cluster}
          >
            {percent !== undefined && `${isMirror ? 'mirror, ' : ''}${number(percent)}% · `}
            {part.discovery}
          </Tile>
        );
      })}
    </Column>
  );
}

function EndpointsOf({ cluster: { name, endpoints, discovery } }: { readonly cluster: PicturedCluster }): VNode {
  const [shown, more] = useSome(endpoints, ROWS / 2);
  const isDialled = discovery === 'ORIGINAL_DST';
  return (
    <>
      {shown.map((each) => (
        <Tile
          key={each.name}
          part={each}
          title={each.proxy ?? each.name}
          opens={{ part: `endpoint ${each.name} ${name}` }}
          isOnWay
          from={name}
        >
          {each.proxy && `${each.name} · `}
          <span class={`tone ${each.health === 'HEALTHY' ? 'good' : 'warn'}`}>{each.health.toLowerCase()}</span>
        </Tile>
      ))}
      {!endpoints.length && (
        <span class={`tile on-way ${isDialled ? 'plain' : 'missing'}`} data-from={name}>
          {isDialled ? 'the address that was dialled' : 'no endpoints'}
        </span>
      )}
      {more}
    </>
  );
}

export const Endpoints = ({ targets }: Selection): VNode => (
  <Column title="Endpoints">{targets.map(({ part }, at) => part && <EndpointsOf key={at} cluster={part} />)}</Column>
);
