import { groupBy } from '../../base/collections.ts';
import { formatPlace } from '../../base/diagnostic.ts';
import { someOf } from '../../base/words.ts';
import type { ExplainedObject, ExplainRow, Explanation } from '../../inspect/explain/explanation.ts';
import type { Position } from '../../inspect/inspection.ts';
import { summaryLines } from '../output/change-lines.ts';
import { printable } from '../output/printable.ts';

const OUTCOMES = ['withheld', 'applied', 'no-effect', 'missed'] as const;
const OUTCOME_WIDTH = Math.max(...OUTCOMES.map((outcome) => outcome.length));
const PROXIES_SHOWN = 4;
const GROUPS_SHOWN = 5;

const at = (position: Position): string => (position.file ? `  ${formatPlace(position)}` : '');

const listProxies = (rows: readonly ExplainRow[]): string =>
  someOf(
    rows.map(({ proxy }) => proxy),
    PROXIES_SHOWN,
  );

/** Proxies with the same reason and the same changes take one entry, and the largest groups come first. */
function describeOutcome(outcome: string, rows: readonly ExplainRow[]): string[] {
  const line = (label: string, text: string): string => `${label.padEnd(OUTCOME_WIDTH)}  ${text}`;
  const alike = groupBy(rows, ({ reason, group }) => `${group} ${reason}`);
  const groups = [...alike.values()].sort((a, b) => b.length - a.length);
  const rest = groups.slice(GROUPS_SHOWN).flat();
  return [
    ...groups.slice(0, GROUPS_SHOWN).flatMap((group) => {
      const [first] = group;
      const details = [first.reason + (first.miss ? at(first) : ''), ...summaryLines(first.changes ?? [])];
      return [line(outcome, listProxies(group)), ...details.map((text) => line('', text))];
    }),
    ...(rest.length
      ? [line(outcome, listProxies(rest)), line('', 'in other ways, which -o json or --proxy shows')]
      : []),
  ];
}

function describeRows(rows: readonly ExplainRow[], indent: string): string[] {
  const byOutcome = groupBy(rows, ({ outcome }) => outcome);
  return OUTCOMES.flatMap((outcome) => describeOutcome(outcome, byOutcome.get(outcome) ?? [])).map(
    (line) => indent + line,
  );
}

function describeObject(explained: ExplainedObject, rows: readonly ExplainRow[]): string {
  const { object, description, patches, idle } = explained;
  const body = [...groupBy(rows, ({ patch }) => patch)].flatMap(([index, own]) => {
    if (index === null) return describeRows(own, '  ');
    const { applyTo = '?', operation = '?', ...position } = patches?.[index] ?? {};
    return [`  patch ${index}: ${applyTo} ${operation}${at(position)}`, ...describeRows(own, '    ')];
  });
  const lines = [object + at(explained), ...(description?.split('\n').map((line) => `  # ${line}`) ?? [])];
  return `${[...lines, ...(idle ? [`  ${idle}`] : body)].map(printable).join('\n')}\n`;
}

export function formatExplanation({ objects, rows }: Explanation): string {
  if (!objects.length) return 'There are no EnvoyFilters. To explain another kind, name it: explain vs/NAME\n';
  const byObject = groupBy(rows, ({ object }) => object);
  return objects.map((each) => describeObject(each, byObject.get(each.object) ?? [])).join('\n');
}
