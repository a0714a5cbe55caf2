import { Wrench } from 'lucide-preact';
import type { VNode } from 'preact';
import { useAnswer } from '../../api.ts';
import { Answer } from '../../parts/answer.tsx';
import { Empty } from '../../parts/empty.tsx';
import { Findings } from '../../parts/finding.tsx';
import { Page } from '../../parts/page.tsx';
import { Segments } from '../../parts/segments.tsx';
import { linkTo, route } from '../../route.ts';
import { Applies } from './applies.tsx';
import { Chains, Filters, Listeners } from './downstream.tsx';
import { FieldsPanel } from './fields.tsx';
import { openPart, select } from './selection.ts';
import { Sync, useReports } from './sync.tsx';
import { Clusters, Endpoints, Routes } from './upstream.tsx';
import { Wired } from './wires.tsx';

const COLUMNS = [Listeners, Chains, Filters, Routes, Clusters, Endpoints];

export function ProxyView({ proxy }: { readonly proxy: string }): VNode {
  const { params } = route();
  const picture = useAnswer('page/picture', { proxy });
  const id = picture.data?.proxy ?? proxy;
  const reports = useReports(proxy);
  const report = reports?.get(id);
  const selection = picture.data && select(picture.data, params);
  const part = selection && !params.tab && openPart(selection, params.part);
  const about = (
    <>
      Click a part for its fields, and a field for its line. <Wrench class="tone patch" /> marks what an EnvoyFilter
      changed.
    </>
  );
  const controls = (
    <>
      {reports && <Sync report={report} />}
      <a href={linkTo('trace', { from: id })}>Trace from here</a>
      <Segments
        label="Show"
        name="tab"
        choices={[
          ['', 'Picture'],
          ['applies', 'What applies'],
        ]}
      />
    </>
  );
  return (
    <Page
      title={id}
      about={params.tab ? 'Its ports, and the objects that bear on it.' : about}
      controls={controls}
      detail={part && <FieldsPanel proxy={id} part={part} />}
    >
      {Object.entries(report?.types ?? {}).map(
        ([type, { error }]) =>
          error && (
            <p key={type} class="note bad">
              Envoy rejected its {type}: {error}
            </p>
          ),
      )}
      <Answer of={picture}>
        {({ diagnostics, listeners }) => (
          <>
            {diagnostics.length > 0 && <Findings of={diagnostics} />}
            {params.tab ? (
              <Applies proxy={id} />
            ) : selection && listeners.length ? (
              <div class="card picture">
                <Wired>
                  {COLUMNS.map((Column, at) => (
                    <Column key={at} {...selection} />
                  ))}
                </Wired>
              </div>
            ) : (
              <Empty title="This proxy has no listeners">A gateway gets them from the Gateways that select it.</Empty>
            )}
          </>
        )}
      </Answer>
    </Page>
  );
}
