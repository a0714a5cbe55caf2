import type { VNode } from 'preact';
import { summaryLines } from '../../cli/output/change-lines.ts';
import type { Change } from '../../inspect/change-summary.ts';

const TONES: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed', '~': 'changed' };

/** The lines that `history` and `explain` print. */
export function Changes({ changes }: { readonly changes: readonly Change[] }): VNode {
  return (
    <div class="diff">
      {changes
        .flatMap((change) => summaryLines([change]))
        .map((line, at) => (
          <div key={at} class={TONES[/^ {0,2}([+~-])/.exec(line)?.[1] ?? '']}>
            {line}
          </div>
        ))}
    </div>
  );
}
