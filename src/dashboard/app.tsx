import { Boxes, CircleAlert, Gauge, History, Route, Waypoints, Wrench } from 'lucide-preact';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { useAnswer } from './api.ts';
import { onKey } from './keys.ts';
import { Empty } from './parts/empty.tsx';
import { Page } from './parts/page.tsx';
import { Status, Trouble } from './parts/status.tsx';
import { Tools } from './parts/tools.tsx';
import { linkTo, useRoute } from './route.ts';
import { FiltersView } from './views/filters/filters-view.tsx';
import { FindingsView, isFinding } from './views/findings.tsx';
import { GraphView } from './views/graph/graph-view.tsx';
import { HistoryView } from './views/history.tsx';
import { ProfileView } from './views/profile.tsx';
import { ProxiesView } from './views/proxies.tsx';
import { TraceView } from './views/trace.tsx';

const VIEWS = [
  { name: 'graph', title: 'Graph', Icon: Waypoints, View: GraphView },
  { name: 'proxies', title: 'Proxies', Icon: Boxes, View: ProxiesView },
  { name: 'filters', title: 'EnvoyFilters', Icon: Wrench, View: FiltersView },
  { name: 'findings', title: 'Findings', Icon: CircleAlert, View: FindingsView },
  { name: 'trace', title: 'Trace', Icon: Route, View: TraceView },
  { name: 'history', title: 'History', Icon: History, View: HistoryView },
  { name: 'profile', title: 'Profile', Icon: Gauge, View: ProfileView },
];

function FindingCount(): VNode | null {
  // The server answers one question at a time, and the view's own should come first.
  const { isFetched } = useAnswer('page/graph');
  const { data = [] } = useAnswer('page/analyze', {}, { enabled: isFetched });
  const grave = data.filter((each) => isFinding(each) && each.severity !== 'info');
  const tone = grave.some(({ severity }) => severity === 'error') ? 'bad' : 'warn';
  return grave.length ? <span class={`badge ${tone}`}>{grave.length}</span> : null;
}

const NoView = (): VNode => (
  <Page title="Not found">
    <Empty title="There is no such view">Choose one from the bar above.</Empty>
  </Page>
);

export function App(): VNode {
  const { view } = useRoute();
  const { View } = VIEWS.find(({ name }) => name === view) ?? { View: NoView };
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
  return (
    <div class="app">
      <header class="bar">
        <a class="brand" href={linkTo('graph')}>
          <img src="icon.svg" alt="" width="24" height="24" />
          <span>glassmesh</span>
        </a>
        <nav aria-label="Views">
          {VIEWS.map(({ name, title, Icon }, at) => (
            <a key={name} href={linkTo(name)} aria-current={name === view && 'page'} aria-keyshortcuts={`${at + 1}`}>
              <Icon />
              {title}
              {name === 'findings' && <FindingCount />}
            </a>
          ))}
        </nav>
        <Status />
        <Tools />
      </header>
      <Trouble />
      <View />
    </div>
  );
}
