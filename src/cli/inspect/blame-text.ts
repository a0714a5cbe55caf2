import { groupBy, unique } from '../../base/collections.ts';
import { formatPath, formatPlace } from '../../base/diagnostic.ts';
import type { PlacedOrigin } from '../../base/origin.ts';
import { someOf } from '../../base/words.ts';
import type { BlamedField, BlamedResource } from '../../inspect/blame/blame.ts';
import { printable } from '../output/printable.ts';

type Row = readonly [gutter: string, text: string];

const OTHERS_SHOWN = 2;
const LINES_SHOWN = 40;

const placeOf = (origin: PlacedOrigin): string => formatPlace(origin) || origin.object;

/** What the gutter has no room for. */
function aside({ origins: [first, ...others], patches }: BlamedField): string {
  const places = unique(others.map(placeOf));
  const more = patches ? `over ${places.join(', then ')}` : `and ${someOf(places, OTHERS_SHOWN)}`;
  const notes = [...(first?.source ? [`from ${first.source}`] : []), ...(places.length ? [more] : [])];
  return notes.length ? `  # ${notes.join('; ')}` : '';
}

function fieldRows(field: BlamedField, label: string, indent: string): Row[] {
  const { value, origins } = field;
  const gutter = origins[0] ? placeOf({ ...origins[0], source: undefined }) : 'default';
  const lines = typeof value === 'string' ? value.trimEnd().split('\n') : [];
  if (lines.length < 2) {
    const shown = typeof value === 'string' && /^\S(.*\S)?$/.test(value) ? value : JSON.stringify(value);
    return [[gutter, `${indent}${label}: ${shown}${aside(field)}`]];
  }
  const rest = lines.length > LINES_SHOWN ? [`... ${lines.length - LINES_SHOWN} more lines`] : [];
  return [
    [gutter, `${indent}${label}: |${aside(field)}`],
    ...[...lines.slice(0, LINES_SHOWN), ...rest].map((line): Row => ['', `${indent}  ${line}`]),
  ];
}

/** Fields that share the first `depth` steps, as a tree. A run of steps without a fork takes one line. */
function treeRows(fields: readonly BlamedField[], depth: number, indent: string): Row[] {
  return [...groupBy(fields, ({ path }) => path[depth]).values()].flatMap((branch) => {
    const [first] = branch;
    const labelTo = (end: number): string => formatPath(first.path.slice(depth, end));
    if (branch.length === 1) return fieldRows(first, labelTo(first.path.length), indent);
    let end = depth + 1;
    while (end < first.path.length - 1 && branch.every(({ path }) => path[end] === first.path[end])) end++;
    return [['', `${indent}${labelTo(end)}:`] as const, ...treeRows(branch, end, `${indent}  `)];
  });
}

export function formatBlamedResource({ type, name, patches, fields }: BlamedResource): string {
  const rows = treeRows(fields, 0, '');
  const width = rows.reduce((most, [gutter]) => Math.max(most, gutter.length), 0);
  const lines = [
    `${type} ${name}`,
    ...patches.map((each) => `  patched by ${each.object} patch ${each.patch}: ${each.change}  ${formatPlace(each)}`),
    ...rows.map(([gutter, text]) => `  ${gutter.padEnd(width)} | ${text}`),
  ];
  return `${lines.map(printable).join('\n')}\n`;
}
