// Changes in words, as lines that start with `+`, `-`, `~` or a space.
import { groupBy } from '../../base/collections.ts';
import { type FieldPath, formatPath } from '../../base/diagnostic.ts';
import { counted, someOf } from '../../base/words.ts';
import { isObject } from '../../envoy/json.ts';
import type { FieldChange } from '../../inspect/diff/compare.ts';
import type { ResourceChange } from '../../inspect/diff/config-changes.ts';
import { printable } from '../output/printable.ts';
import { toYaml } from '../output/yaml.ts';

const SIGNS = { added: '+', removed: '-', changed: '~', reordered: '~' };
const VALUE_LINES = 24;
const FIELDS_SHOWN = 20;
const NAMES_SHOWN = 4;
const SHORT = 70;
const LONGEST_LINE = 400;

/** The way to a connection manager says nothing, since a chain has only one. */
const TO_MANAGER = ['filters', 'envoy.filters.network.http_connection_manager', 'typedConfig'];

const indent = (lines: readonly string[]): string[] => lines.map((line) => `${line[0]}  ${line.slice(1)}`);

function limited(lines: readonly string[], most: number, sign: string): readonly string[] {
  return lines.length > most + 1 ? [...lines.slice(0, most), `${sign} ... ${lines.length - most} more lines`] : lines;
}

const valueLines = (sign: string, text: readonly string[]): readonly string[] =>
  limited(
    text.map((line) => `${sign} ${line}`),
    VALUE_LINES,
    sign,
  );

const linesOf = (value: unknown): string[] => {
  if (value === undefined) return [];
  return (typeof value === 'string' ? value : toYaml(value)).replace(/\n$/, '').split('\n');
};

/** Without the lines that both sides start and end with, so that one edit to a script shows alone. */
function bothSides(before: unknown, after: unknown): string[] {
  const [old, now] = [linesOf(before), linesOf(after)];
  const most = Math.min(old.length, now.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === now[start]) start++;
  while (start + end < most && old.at(-1 - end) === now.at(-1 - end)) end++;
  return [
    ...valueLines('-', old.slice(start, old.length - end)),
    ...valueLines('+', now.slice(start, now.length - end)),
  ];
}

function describeField({ action, before, after, precedes }: FieldChange, path: FieldPath): string[] {
  const head = `${SIGNS[action]} ${formatPath(path) || 'all'}`;
  // A whole chain or virtual host, and whatever named item goes, is told by its name.
  const isWhole = path.length === 2 && (path[0] === 'filterChains' || path[0] === 'virtualHosts');
  if (action === 'removed' ? isWhole || (isObject(before) && before.name !== undefined) : action === 'added' && isWhole)
    return [head];
  const [old, now] = [before, after].map((value) => JSON.stringify(value) ?? '') as [string, string];
  if (action === 'changed' && old === now) return [`${head}: a hidden value changes`];
  const note = action === 'reordered' ? ', in another order' : precedes === undefined ? '' : `, before ${precedes}`;
  if (old.length + now.length <= SHORT) return [`${head}${note}: ${[old, now].filter(Boolean).join(' -> ')}`];
  return [head + note, ...indent(bothSides(before, after))];
}

/** Splits a path into the chain or virtual host that it is in, if any, and the rest. */
function splitPlace(path: FieldPath): { readonly place?: string; readonly rest: FieldPath } {
  const depth = path[0] === 'defaultFilterChain' ? 1 : path[0] === 'filterChains' || path[0] === 'virtualHosts' ? 2 : 0;
  if (!depth || path.length <= depth) return { rest: path };
  const rest = path.slice(depth);
  const inManager = rest.length > TO_MANAGER.length && TO_MANAGER.every((step, at) => rest[at] === step);
  return { place: depth === 1 ? 'default' : String(path[1]), rest: inManager ? rest.slice(TO_MANAGER.length) : rest };
}

/** Changes to a value's fields. Chains and virtual hosts that change alike are listed together. */
export function fieldLines(changes: readonly FieldChange[]): string[] {
  const noun = changes.some(({ path }) => path[0] === 'virtualHosts') ? 'virtual host' : 'chain';
  const places = [...groupBy(changes, ({ path }) => splitPlace(path).place)].map(([place, own]) => {
    const shown = own.slice(0, FIELDS_SHOWN).flatMap((change) => describeField(change, splitPlace(change.path).rest));
    return {
      place,
      lines: own.length > FIELDS_SHOWN ? [...shown, `  ... and ${own.length - FIELDS_SHOWN} more`] : shown,
    };
  });
  return [...groupBy(places, ({ place, lines }) => `${place === undefined} ${lines.join('\n')}`).values()].flatMap(
    (alike) => {
      const [{ place, lines }] = alike;
      const names = someOf(
        alike.map((each) => JSON.stringify(each.place)),
        NAMES_SHOWN,
      );
      return place === undefined ? lines : [`  in ${noun}${alike.length > 1 ? 's' : ''} ${names}:`, ...indent(lines)];
    },
  );
}

export function describeDrain({ drains }: ResourceChange): string | undefined {
  if (drains === 'all') return 'drains all its connections';
  return drains && `drains the connections of ${counted(drains.length, 'chain')}`;
}

function consequence(change: ResourceChange): string | undefined {
  if (change.type === 'bootstrap') return 'takes effect when the proxy restarts';
  if (change.type === 'cluster' && change.action === 'changed') return 'opens new upstream connections';
  return (
    describeDrain(change) ??
    (change.type === 'listener' && change.action === 'changed' ? 'keeps its connections' : undefined)
  );
}

/** Resources that change alike are listed together. No line holds a line break or a control character. */
export function changeLines(changes: readonly ResourceChange[]): string[] {
  const described = changes.map((change) => ({
    change,
    note: consequence(change),
    lines: fieldLines(change.fields ?? []),
  }));
  const groups = groupBy(described, ({ change, note, lines }) =>
    [change.type, change.action, note, ...lines].join('\n'),
  );
  return [...groups.values()]
    .flatMap((alike) => {
      const [{ change, note, lines }] = alike;
      const names =
        someOf(
          alike.map((each) => each.change.name),
          NAMES_SHOWN,
        ) || `is ${change.action}`;
      return [`${SIGNS[change.action]} ${change.type} ${names}${note ? `  (${note})` : ''}`, ...indent(lines)];
    })
    .map((line) => printable(line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}...` : line));
}
