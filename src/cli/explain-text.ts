import { groupBy } from '../base/collections.ts';
import type { ExplainedFilter, ExplainRow, Explanation, Position } from '../inspect/explain.ts';

const OUTCOMES = ['withheld', 'applied', 'no-effect', 'missed'] as const;
const OUTCOME_WIDTH = Math.max(...OUTCOMES.map((outcome) => outcome.length));
const PROXIES_SHOWN = 4;
const REASONS_SHOWN = 5;

const at = ({ file, line }: Position): string => (file ? `  ${file}:${line}` : '');

function listProxies(rows: readonly ExplainRow[]): string {
  const names = rows.slice(0, PROXIES_SHOWN).map(({ proxy }) => proxy);
  return names.join(', ') + (rows.length > PROXIES_SHOWN ? ` and ${rows.length - PROXIES_SHOWN} more` : '');
}

/** Proxies with the same outcome for the same reason take one entry, and the largest groups come first. */
function describeOutcome(outcome: string, rows: readonly ExplainRow[]): string[] {
  const line = (label: string, text: string): string => `    ${label.padEnd(OUTCOME_WIDTH)}  ${text}`;
  const groups = [...groupBy(rows, ({ reason }) => reason).values()].sort((a, b) => b.length - a.length);
  const rest = groups.slice(REASONS_SHOWN).flat();
  return [
    ...groups.slice(0, REASONS_SHOWN).flatMap((group) => {
      const [first] = group;
      return [line(outcome, listProxies(group)), line('', first.reason + (first.miss ? at(first) : ''))];
    }),
    ...(rest.length ? [line(outcome, listProxies(rest)), line('', 'for other reasons, which -o json lists')] : []),
  ];
}

function describeFilter(filter: ExplainedFilter, rows: readonly ExplainRow[]): string {
  const patches = [...groupBy(rows, ({ patch }) => patch)].flatMap(([index, own]) => {
    const { applyTo = '?', operation = '?', ...position } = filter.patches[index] ?? {};
    return [
      `  patch ${index}: ${applyTo} ${operation}${at(position)}`,
      ...OUTCOMES.flatMap((outcome) =>
        describeOutcome(
          outcome,
          own.filter((row) => row.outcome === outcome),
        ),
      ),
    ];
  });
  return `${[filter.object + at(filter), ...(filter.idle ? [`  ${filter.idle}`] : patches)].join('\n')}\n`;
}

export function formatExplanation({ filters, rows }: Explanation): string {
  if (!filters.length) return 'There are no EnvoyFilters.\n';
  const byObject = groupBy(rows, ({ object }) => object);
  return filters.map((filter) => describeFilter(filter, byObject.get(filter.object) ?? [])).join('\n');
}
