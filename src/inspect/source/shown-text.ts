// A document as it was written, line for line, less its credentials.
import { EVENT_ID, getScalarValue, SCALAR_STYLE, type ScalarEvent } from 'js-yaml';
import type { FieldPath } from '../../base/diagnostic.ts';
import { REDACTED, redactText } from '../../envoy/redact.ts';
import { countOf } from '../../resources/documents.ts';
import { readYaml } from '../../resources/yaml.ts';
import { type Parsed, parseLeniently } from '../../resources/yaml-events.ts';
import { blank, withHiddenValues } from './hidden-values.ts';

type Node = Readonly<Record<string | number, unknown>> | undefined;

const childOf = (value: unknown, step: string | number): unknown =>
  typeof value === 'object' && value && Object.hasOwn(value, step) ? (value as Node)?.[step] : undefined;

/** Each scalar that is not a key, with the way to it. */
function scalarsOf({ source, events }: Parsed): (readonly [ScalarEvent, FieldPath])[] {
  const scalars: [ScalarEvent, FieldPath][] = [];
  let next = 1;
  const more = (): boolean => next < events.length && events[next]?.type !== EVENT_ID.POP;
  const read = (path: FieldPath | undefined): string => {
    const event = events[next++];
    if (event?.type === EVENT_ID.SCALAR) {
      if (path) scalars.push([event, path]);
      return getScalarValue(source, event);
    }
    if (event?.type !== EVENT_ID.MAPPING && event?.type !== EVENT_ID.SEQUENCE) return '';
    for (let at = 0; more(); at++) read([...(path ?? []), event.type === EVENT_ID.MAPPING ? read(undefined) : at]);
    next++;
    return '';
  };
  read([]);
  return scalars;
}

/** Every text that is hidden somewhere. */
function* hiddenIn(value: unknown, shown: unknown): Iterable<string> {
  if (value === shown) return;
  if (typeof value !== 'object' || !value) yield String(value);
  else for (const [key, inner] of Object.entries(value)) yield* hiddenIn(inner, childOf(shown, key));
}

/** In a List, only the objects at `prefixes` are the mesh's. */
function shownValue(value: unknown, prefixes: readonly FieldPath[]): unknown {
  if (prefixes.some((prefix) => !prefix.length)) return withHiddenValues(value);
  if (!prefixes.length || typeof value !== 'object' || !value) return blank(value);
  const entries = Object.entries(value).map(([key, inner]) => {
    const within = prefixes.flatMap(([step, ...rest]) => (String(step) === key ? [rest] : []));
    return [key, /^(apiVersion|kind)$/.test(key) ? inner : shownValue(inner, within)];
  });
  return Object.fromEntries(entries);
}

/** It takes as many lines as what it replaces. */
function standIn(written: string, event: ScalarEvent, shown: unknown): string {
  const isBlock = event.style === SCALAR_STYLE.LITERAL_BLOCK || event.style === SCALAR_STYLE.FOLDED_BLOCK;
  const lines = typeof shown === 'string' && shown !== REDACTED ? shown.split('\n') : [];
  const isLineForLine = event.style === SCALAR_STYLE.LITERAL_BLOCK || (!written.includes('\n') && lines.length === 1);
  const indent = isBlock ? (/^ *(?=\S)/m.exec(written)?.[0] ?? '') : '';
  const text = (isLineForLine && lines.length ? lines : [REDACTED]).map((line) => line && indent + line);
  return Array.from({ length: countOf('\n', written) + 1 }, (_, at) => text[at] ?? '').join('\n');
}

/** Undefined for a text that cannot be parsed, since nothing then tells what it holds. */
export function shownText(text: string, prefixes: readonly FieldPath[]): string | undefined {
  const { value, problems } = readYaml(text);
  if (value === undefined || problems.some(({ code }) => code === 'missing-separator')) return undefined;
  const parsed = parseLeniently(text);
  const { source, events } = parsed;
  const shown = shownValue(value, prefixes);
  // With an alias, a value is written in one place and used in another.
  const anywhere = new Set(events.some(({ type }) => type === EVENT_ID.ALIAS) ? hiddenIn(value, shown) : []);
  const pieces: string[] = [];
  let end = 0;
  for (const [event, path] of scalarsOf(parsed)) {
    if (event.valueStart < end) continue;
    const own = getScalarValue(source, event);
    const [before, after] = [path.reduce(childOf, value), path.reduce(childOf, shown)];
    const isOverridden = typeof before === 'string' && before !== own;
    if (before === after && !isOverridden && !anywhere.has(own)) continue;
    const written = source.slice(event.valueStart, event.valueEnd);
    pieces.push(source.slice(end, event.valueStart), standIn(written, event, before === after ? REDACTED : after));
    end = event.valueEnd;
  }
  // What is left to hide is in comments.
  return (pieces.join('') + source.slice(end)).replace(/#.*/g, redactText);
}
