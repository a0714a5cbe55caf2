import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ProxyReport } from '../../../server/proxy-reports.ts';
import { useAnswer } from '../../api.ts';
import { withoutKind } from '../../format.ts';

const TONES = { synced: 'good', stale: 'warn', rejected: 'bad' };

export function Sync({ report }: { readonly report: ProxyReport | undefined }): VNode {
  if (!report) return <span class="badge">not connected</span>;
  return (
    <span class="chips">
      <span class={`badge ${TONES[report.state]}`}>{report.state}</span>
      {report.withheld.map((object) => (
        <span key={object} class="badge bad" title={object}>
          withheld: {withoutKind(object)}
        </span>
      ))}
    </span>
  );
}

/** None where no proxy can be connected. */
export function useReports(proxy?: string): ReadonlyMap<string, ProxyReport> | undefined {
  const mode = useAnswer('page/pulse').data?.mode;
  const { data } = useAnswer('status', { proxy }, { enabled: mode === 'up' || mode === 'serve' });
  return useMemo(() => data && new Map(data.map((report) => [report.id, report])), [data]);
}
