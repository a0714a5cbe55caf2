import type { VNode } from 'preact';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { useAnswer } from '../api.ts';
import { fits } from '../format.ts';
import { Answer } from '../parts/answer.tsx';
import { Empty } from '../parts/empty.tsx';
import { Findings, SEVERITIES } from '../parts/finding.tsx';
import { Page } from '../parts/page.tsx';
import { Search } from '../parts/search.tsx';
import { Segments } from '../parts/segments.tsx';
import { useSome } from '../parts/some.tsx';
import { route } from '../route.ts';

const ORDER = Object.keys(SEVERITIES);

/** What was implied is a notice about the input. */
export const isFinding = ({ code }: Diagnostic): boolean => code !== 'implied';

export function FindingsView(): VNode {
  const { q, severity } = route().params;
  const analysis = useAnswer('page/analyze');
  const all = analysis.data?.filter(isFinding) ?? [];
  const found = all.filter((each) => fits(q, each.code, each.message, each.object, each.file));
  const having = (wanted?: string): Diagnostic[] => found.filter((each) => each.severity === (wanted ?? each.severity));
  const [shown, more] = useSome(
    having(severity).sort((a, b) => ORDER.indexOf(a.severity) - ORDER.indexOf(b.severity)),
    50,
  );
  const controls = (
    <>
      <Segments
        label="Severity"
        name="severity"
        choices={[
          ['', `All ${found.length}`],
          ['error', `Errors ${having('error').length}`],
          ['warning', `Warnings ${having('warning').length}`],
          ['info', `Info ${having('info').length}`],
        ]}
      />
      <Search label="Search findings" />
    </>
  );
  return (
    <Page title="Findings" about="What will not work as written, with the line and the fix." controls={controls}>
      <Answer of={analysis}>
        {() =>
          shown.length ? <Findings of={shown} /> : <Empty title={all.length ? 'No finding fits' : 'Nothing is wrong'} />
        }
      </Answer>
      {more}
    </Page>
  );
}
