import { someOf } from '../../base/words.ts';
import type { Change } from '../../inspect/change-summary.ts';
import { fieldLines } from '../diff/diff-lines.ts';
import { printable } from './printable.ts';

const SIGNS = { added: '+', removed: '-', changed: '~' };
const NAMES_SHOWN = 3;
const CHANGES_SHOWN = 8;
const LONGEST_LINE = 400;

function linesOf({ type, action, names, count, fields = [], moreFields }: Change): string[] {
  return [
    `${SIGNS[action]} ${type} ${someOf(names, NAMES_SHOWN, count)}`.trimEnd(),
    ...[...fieldLines(fields), ...(moreFields ? [`  ... and ${moreFields} more fields`] : [])].map(
      (line) => `  ${line}`,
    ),
  ];
}

export function summaryLines(changes: readonly Change[]): string[] {
  const rest = changes.length - CHANGES_SHOWN;
  return [
    ...changes.slice(0, CHANGES_SHOWN).flatMap(linesOf),
    ...(rest > 0 ? [`... and ${rest} more changes, which -o json lists`] : []),
  ].map((line) => printable(line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}...` : line));
}
