import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { unique } from '../../../base/collections.ts';
import type { Traffic } from '../../../inspect/graph/flows.ts';
import { useAnswer } from '../../api.ts';
import { byName, count } from '../../format.ts';
import { Answer, Failure } from '../../parts/answer.tsx';
import { Empty } from '../../parts/empty.tsx';
import { Page } from '../../parts/page.tsx';
import { Search } from '../../parts/search.tsx';
import { useSome } from '../../parts/some.tsx';
import { linkWith, route } from '../../route.ts';
import { BoxCard } from './box.tsx';
import { Calls } from './calls.tsx';
import { Canvas } from './canvas.tsx';
import { Detail } from './detail.tsx';
import { foldFans } from './fans.ts';
import { byNamespace, type Drawing, MOST_AT_ONCE, narrowed, wholeMesh } from './model.ts';

const TRAFFIC_MS = 2000;
/** More would be slow to lay out, and nobody could follow them. */
const MOST_LINES = 60;

function aboutTraffic(traffic: Traffic | undefined): string {
  if (!traffic) return '';
  if (!traffic.source)
    return 'Lines are the calls that the config names. For live traffic, run up, or add --prometheus URL.';
  if (traffic.source === 'prometheus') {
    const about = traffic.flows.length
      ? `Traffic over the last ${traffic.seconds} s, from Prometheus.`
      : `Prometheus has no traffic for the last ${traffic.seconds} s. It needs two scrapes of the proxies in that time.`;
    return traffic.warnings?.length ? `${about} It warns: ${traffic.warnings.join('; ')}` : about;
  }
  return traffic.flows.length
    ? 'Live traffic, as the proxies report it.'
    : 'No traffic yet. Send a request and it shows here.';
}

function Graph({ boxes, calls, omitted }: Drawing): VNode {
  const { node } = route().params;
  const between = calls.filter(({ from, to }) => from !== to);
  const isTangled = foldFans({ boxes, calls: between }).calls.length > MOST_LINES;
  const lines = isTangled ? between.filter(({ from, to }) => from === node || to === node) : between;
  const ends = new Set(lines.flatMap(({ from, to }) => [from, to]));
  const [apart, more] = useSome(
    boxes.filter(({ id }) => !ends.has(id)).sort((a, b) => byName(a.id, b.id)),
    120,
  );
  if (!boxes.length) return <Empty title="No service to show" />;
  return (
    <>
      {Boolean(omitted) && (
        <p class="note">This leaves out {count(omitted ?? 0, 'service')}. Search, or choose a namespace.</p>
      )}
      {isTangled && (
        <p class="note">
          {count(between.length, 'call')} are too many to draw. Click a box to see its own; the table below has them
          all.
        </p>
      )}
      <div class="card graph" data-arrows>
        {ends.size > 0 && <Canvas boxes={boxes.filter(({ id }) => ends.has(id))} calls={lines} />}
        {apart.length > 0 && (
          <div class="apart">
            {ends.size > 0 && <h2 class="overline">{isTangled ? 'Others' : 'No calls known'}</h2>}
            {apart.map((box) => (
              <BoxCard key={box.id} box={box} />
            ))}
            {more}
          </div>
        )}
      </div>
      {calls.length > 0 && <Calls calls={calls} />}
    </>
  );
}

export function GraphView(): VNode {
  const { namespace, q, node } = route().params;
  const graph = useAnswer('page/graph');
  const traffic = useAnswer(
    'page/traffic',
    {},
    { refetchInterval: ({ state }) => (!state.data || Boolean(state.data.source)) && TRAFFIC_MS },
  );
  const isAnswering = !useAnswer('page/pulse').isError;
  const whole = useMemo(
    () => wholeMesh(graph.data ?? { nodes: [], calls: [] }, traffic.data?.flows ?? []),
    [graph.data, traffic.data],
  );
  const isOverview = !namespace && !q && whole.boxes.length > MOST_AT_ONCE;
  const namespaces = unique(whole.boxes.flatMap((box) => box.namespace || [])).sort(byName);
  const selected = whole.boxes.find(({ id }) => id === node);
  const choose = (event: Event): void => {
    location.hash = linkWith({ namespace: (event.target as HTMLSelectElement).value, node: undefined });
  };
  const controls = (
    <>
      <select aria-label="Namespace" value={namespace ?? ''} onChange={choose}>
        <option value="">All namespaces</option>
        {namespaces.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <Search label="Search services" />
    </>
  );
  const size = isOverview ? `${count(whole.boxes.length, 'service')}, by namespace. ` : '';
  return (
    <Page
      title={namespace ? `Service graph of ${namespace}` : 'Service graph'}
      about={size + aboutTraffic(traffic.data)}
      controls={controls}
      detail={selected && <Detail box={selected} calls={whole.calls} />}
    >
      {traffic.error && isAnswering && <Failure error={traffic.error} />}
      <Answer of={graph}>
        {() => <Graph {...(isOverview ? byNamespace(whole) : narrowed(whole, namespace, q))} />}
      </Answer>
    </Page>
  );
}
