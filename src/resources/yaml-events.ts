import { EVENT_ID, type Event, parseEvents, YAMLException } from 'js-yaml';
import { inMebibytes, LIMITS } from './limits.ts';

/** `source` is the text that the events point into. It has the lines of the original, some indented further. */
export interface Parsed {
  readonly source: string;
  readonly events: Event[];
  /** How much text was parsed in the attempts before this one. */
  readonly rereading: number;
}

export const UNCLOSED = 'a quote or bracket that opens on this line is not closed';
/** Bounds the work of parsing one document again and again. */
const RETRY_LENGTH = 8_000_000;
const PADDING = ' '.repeat(LIMITS.nesting);

const lineStart = (text: string, offset: number): number => (offset ? text.lastIndexOf('\n', offset - 1) + 1 : 0);

/**
 * Kubernetes lets the lines inside brackets or quotes have any indentation, and people rely on it for a closing
 * bracket. js-yaml does not, so each such line is indented, which cannot change its meaning, and the text parsed again.
 */
export function parseLeniently(text: string): Parsed {
  let source = text;
  let run: { readonly start: number; readonly end: number } | undefined;
  for (let work = 0; ; work += source.length) {
    try {
      return { source, events: parseEvents(source, { maxDepth: LIMITS.nesting }), rereading: work };
    } catch (error) {
      if (!(error instanceof YAMLException) || !error.mark) throw error;
      const start = lineStart(source, error.mark.position);
      const runStart = run && !source.slice(run.end, start).trim() ? run.start : undefined;
      if (error.reason === 'deficient indentation' && error.mark.position < source.length && work < RETRY_LENGTH) {
        source = source.slice(0, start) + PADDING + source.slice(start);
        run = { start: runStart ?? start, end: source.indexOf('\n', start) + 1 || source.length };
      } else if (runStart !== undefined || error.reason === 'deficient indentation') {
        const opener = source.slice(0, runStart ?? start).trimEnd();
        YAMLException.throwAt(source, opener.length - 1, UNCLOSED);
      } else throw error;
    }
  }
}

export interface Place {
  readonly line: number;
  readonly column: number;
}

/** Gives the line and column in `text`, counted from 0, of any offset in its `source`. */
export function placesIn(text: string, source: string): (offset: number) => Place {
  const [written, parsed] = [text.split('\n'), source.split('\n')];
  const starts = [0];
  for (const { length } of parsed.slice(0, -1)) starts.push((starts.at(-1) ?? 0) + length + 1);
  return (offset) => {
    let line = 0;
    let after = starts.length;
    while (after - line > 1) {
      const middle = (line + after) >> 1;
      if ((starts[middle] ?? 0) <= offset) line = middle;
      else after = middle;
    }
    const padding = (parsed[line]?.length ?? 0) - (written[line]?.length ?? 0);
    return { line, column: Math.max(0, offset - (starts[line] ?? 0) - padding) };
  };
}

export const placeOf = (text: string, source: string, offset: number): Place => placesIn(text, source)(offset);

interface Extent {
  size: number;
  depth: number;
}

/** Refuses aliases that would make a document too large or too deep, before anything is built from them. Returns what they add. */
export function checkAliases({ source, events }: Parsed): number {
  const anchors = new Map<string, Extent>();
  const open: (Extent & { readonly anchor: string })[] = [];
  let added = 0;
  const close = (node: Extent, anchor: string): void => {
    if (anchor) anchors.set(anchor, node);
    const parent = open.at(-1);
    if (!parent) return;
    parent.size += node.size;
    parent.depth = Math.max(parent.depth, node.depth + 1);
  };
  for (const event of events) {
    const anchor = 'anchorStart' in event ? source.slice(event.anchorStart, event.anchorEnd) : '';
    if (event.type === EVENT_ID.SCALAR) close({ size: 1 + event.valueEnd - event.valueStart, depth: 0 }, anchor);
    else if (event.type === EVENT_ID.POP) {
      const node = open.pop();
      if (node) close(node, node.anchor);
    } else if (event.type !== EVENT_ID.ALIAS) {
      anchors.delete(anchor);
      open.push({ size: 1, depth: 1, anchor });
    } else {
      const refuse = (why: string): never => YAMLException.throwAt(source, event.anchorStart - 1, why);
      const node =
        anchors.get(anchor) ??
        refuse('this alias names no anchor that ends before it; quote a text that starts with *');
      added += node.size;
      if (added > LIMITS.aliasExpansion)
        refuse(`aliases expand past the limit of ${inMebibytes(LIMITS.aliasExpansion)}`);
      if (added > LIMITS.aliasFactor * source.length)
        refuse(`aliases expand past the limit of ${LIMITS.aliasFactor} times the document's length`);
      if (open.length + node.depth > LIMITS.nesting) refuse(`aliases nest past the limit of ${LIMITS.nesting} levels`);
      close(node, '');
    }
  }
  return added;
}
