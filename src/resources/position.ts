import { EVENT_ID, getScalarValue, SCALAR_STYLE, YAMLException } from 'js-yaml';
import type { Diagnostic, FieldPath } from '../base/diagnostic.ts';
import { LIMITS } from './limits.ts';
import { type Parsed, type Place, parseLeniently, placesIn } from './yaml-events.ts';

/** Counts from 0, within a document. */
export interface Span extends Place {
  readonly length?: number;
  /** The field is not in the text, and this is the nearest one around it. */
  readonly absent?: boolean;
}

/** A value, spanning its key or, in a list, its first word. */
interface Node {
  readonly start: number;
  readonly end: number;
  /** Where a single value starts. */
  readonly valueStart?: number;
  readonly children?: Map<string | number, Node>;
  /** Where the text of a `|` block starts and ends. It may be YAML itself, as mesh settings are. */
  readonly block?: readonly [number, number];
}

/** Finds where the fields of a valid document are. It parses the text again, so make one only when it is needed. */
export function positionsIn(text: string): (path: FieldPath, within?: Diagnostic['within']) => Span {
  if (text.length > LIMITS.documentLength) return () => ({ line: 0, column: 0 });
  const parsed = parseLeniently(text);
  const root = outline(parsed);
  const placeOf = placesIn(text, parsed.source);
  return (path, within) => {
    let node = root;
    let absent = false;
    for (const step of path) {
      const next = childOf(node.block ? outlineBlock(parsed.source, node.block) : node, step);
      // A path may go on into a string that holds YAML.
      absent = !next && (node.children ?? node.block) !== undefined;
      if (!next) break;
      node = next;
    }
    if (within && node.valueStart !== undefined)
      return { ...placeOf(lastOf(within.upTo, parsed.source, node.valueStart)), length: within.length };
    return { ...placeOf(node.start), length: Math.max(1, node.end - node.start), absent };
  };
}

/** Where the last character of a value's start is written. Quoting and folding only add characters, or change spaces. */
function lastOf(upTo: string, source: string, valueStart: number): number {
  let at = valueStart - 1;
  for (const character of upTo.replace(/\s/g, '')) at = Math.max(at, source.indexOf(character, at + 1));
  return Math.max(at, valueStart);
}

const spelling = (key: string | number): string => String(key).replaceAll('_', '').toLowerCase();

/** Paths use canonical names, where the user may have written `typed_config`. */
function childOf({ children }: Node, step: string | number): Node | undefined {
  if (!children) return undefined;
  const own = children.get(step) ?? [...children].find(([key]) => spelling(key) === spelling(step))?.[1];
  const merged = children.get('<<');
  if (own || !merged) return own;
  const sources = merged.children?.has(0) ? [...merged.children.values()] : [merged];
  return sources.map((source) => childOf(source, step)).find((found) => found);
}

function outlineBlock(source: string, [start, end]: readonly [number, number]): Node {
  // Blank text before the block keeps every offset as it is.
  const text = source.slice(0, start).replace(/[^\n]/g, ' ') + source.slice(start, end);
  try {
    const parsed = parseLeniently(text);
    if (parsed.source === text) return outline(parsed);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
  }
  return { start, end };
}

function outline({ source, events }: Parsed): Node {
  const anchors = new Map<string, Node>();
  let next = 1;
  const more = (): boolean => next < events.length && events[next]?.type !== EVENT_ID.POP;

  function readNode(): Node {
    const event = events[next++];
    if (!event || !('anchorStart' in event)) return { start: 0, end: 0 };
    const anchor = source.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS)
      return { ...anchors.get(anchor), start: event.anchorStart - 1, end: event.anchorEnd };
    let node: Node;
    if (event.type === EVENT_ID.SCALAR) {
      const quote = event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED ? 1 : 0;
      const block =
        event.style === SCALAR_STYLE.LITERAL_BLOCK ? ([event.valueStart, event.valueEnd] as const) : undefined;
      node = { start: event.valueStart - quote, end: event.valueEnd + quote, valueStart: event.valueStart, block };
    } else {
      const children = event.type === EVENT_ID.MAPPING ? readEntries() : readItems(event.start);
      const [first] = children.values();
      node = { start: first?.start ?? event.start, end: first?.end ?? event.start, children };
      next++;
    }
    if (anchor) anchors.set(anchor, node);
    return node;
  }

  function readEntries(): Map<string | number, Node> {
    const children = new Map<string | number, Node>();
    while (more()) {
      const event = events[next];
      const { start, end } = readNode();
      const key = event?.type === EVENT_ID.SCALAR ? getScalarValue(source, event) : '';
      children.set(key, { ...readNode(), start, end });
    }
    return children;
  }

  function readItems(start: number): Map<string | number, Node> {
    const children = new Map<string | number, Node>();
    while (more()) {
      const item = readNode();
      // An empty item has no text of its own.
      children.set(children.size, item.start < 0 ? { start, end: start } : item);
    }
    return children;
  }

  return readNode();
}
