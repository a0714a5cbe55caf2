import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { groupBy, unique } from '../../base/collections.ts';
import type { ServiceGraph } from '../../inspect/graph/graph.ts';
import type { GraphNode } from '../../inspect/graph/nodes.ts';
import { useAnswer } from '../api.ts';
import { byName, fits, proxies } from '../format.ts';
import { Answer } from '../parts/answer.tsx';
import { Empty } from '../parts/empty.tsx';
import { Page } from '../parts/page.tsx';
import { Search } from '../parts/search.tsx';
import { useSome } from '../parts/some.tsx';
import { linkTo, route } from '../route.ts';
import { Modes } from './graph/tls.tsx';
import { ProxyView } from './proxy/proxy-view.tsx';
import { Sync, useReports } from './proxy/sync.tsx';

interface Row {
  readonly id: string;
  readonly node: GraphNode;
  readonly services: readonly string[];
}

/** Gateways come first. */
export function proxiesIn(graph: ServiceGraph | undefined): Row[] {
  const all = (graph?.nodes ?? []).flatMap((node) =>
    node.workloads.flatMap((each) => each.proxies.map((id) => ({ id, node }))),
  );
  const rank = ({ node }: Row): number => Number(node.kind !== 'gateway');
  return [...groupBy(all, ({ id }) => id).values()]
    .map((same): Row => ({ ...same[0], services: unique(same.flatMap(({ node }) => (node.object ? node.name : []))) }))
    .sort((a, b) => rank(a) - rank(b) || byName(a.node.namespace, b.node.namespace) || byName(a.id, b.id));
}

function ProxyList(): VNode {
  const graph = useAnswer('page/graph');
  const reports = useReports();
  const all = useMemo(() => proxiesIn(graph.data), [graph.data]);
  const { q } = route().params;
  const isTroubled = ({ id }: Row): number =>
    Number(reports?.get(id)?.state === 'rejected' || Boolean(reports?.get(id)?.withheld.length));
  const found = all
    .filter(({ id, node, services }) => fits(q, id, node.kind, reports?.get(id)?.state, ...services))
    .sort((a, b) => isTroubled(b) - isTroubled(a));
  const [shown, more] = useSome(found, 50);
  const about = `${q ? `${found.length} of ` : ''}${proxies(all.length)}. Open one to see its config as a picture.`;
  return (
    <Page title="Proxies" about={graph.data && about} controls={<Search label="Search proxies" />}>
      <Answer of={graph}>
        {() =>
          shown.length ? (
            <table class="card list" data-arrows>
              <thead>
                <tr>
                  {['Proxy', 'Namespace', 'Role', 'Services', 'Mutual TLS', ...(reports ? ['Config'] : [])].map(
                    (name) => (
                      <th key={name}>{name}</th>
                    ),
                  )}
                </tr>
              </thead>
              <tbody>
                {shown.map(({ id, node, services }) => (
                  <tr key={id}>
                    <td>
                      <a href={linkTo('proxies', { proxy: id })}>{id.slice(0, id.lastIndexOf('.'))}</a>
                    </td>
                    <td>{node.namespace}</td>
                    <td>{node.kind === 'gateway' ? 'gateway' : 'sidecar'}</td>
                    <td>{services.join(', ')}</td>
                    <td>
                      <Modes of={node.mtls} />
                    </td>
                    {reports && (
                      <td>
                        <Sync report={reports.get(id)} />
                      </td>
                    )}
                  </tr>
                ))}
              </tbody>
            </table>
          ) : (
            <Empty title={all.length ? 'No proxy fits' : 'The mesh has no proxies'} />
          )
        }
      </Answer>
      {more}
    </Page>
  );
}

export function ProxiesView(): VNode {
  const { proxy } = route().params;
  return proxy ? <ProxyView key={proxy} proxy={proxy} /> : <ProxyList />;
}
