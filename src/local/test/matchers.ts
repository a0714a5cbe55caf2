// Each `...Miss` says how a value falls short, to follow its name in a sentence, or gives nothing if it does not.
import { RE2JS } from 're2js';
import { byText } from '../../base/cached.ts';
import { type FieldPath, formatPath } from '../../base/diagnostic.ts';
import { isObject } from '../../envoy/json.ts';
import { isSecretName, REDACTED, redact, redactText } from '../../envoy/redact.ts';
import type { CountSpec, TextConditions, TextSpec } from './spec.ts';

const LONGEST_SHOWN = 300;

const compiled = byText((pattern: string) => RE2JS.compile(pattern));

/** A value in a message. `name` is that of its header or field. */
export function show(value: unknown, name = ''): string {
  if (isSecretName(name)) return REDACTED;
  const text = JSON.stringify(typeof value === 'string' ? redactText(value) : redact(value));
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}...` : text;
}

/** `*` stands for any text. */
export const fitsPattern = (pattern: string, text: string): boolean =>
  pattern.includes('*')
    ? compiled(`(?s)${pattern.split('*').map(RE2JS.quote).join('.*')}`).matches(text)
    : pattern === text;

/** The same for the last parts of a name with dots. */
export const endsWithPattern = (pattern: string, text: string): boolean =>
  pattern.includes('*') ? fitsPattern(`*.${pattern}`, `.${text}`) : `.${text}`.endsWith(`.${pattern}`);

const CONDITIONS: Readonly<
  Record<Exclude<keyof TextConditions, 'absent'>, readonly [string, (text: string, wanted: string) => boolean]>
> = {
  exact: ['be', (text, wanted) => text === wanted],
  prefix: ['start with', (text, wanted) => text.startsWith(wanted)],
  suffix: ['end with', (text, wanted) => text.endsWith(wanted)],
  contains: ['contain', (text, wanted) => text.includes(wanted)],
  lacks: ['not contain', (text, wanted) => !text.includes(wanted)],
  regex: ['match', (text, wanted) => compiled(wanted).matcher(text).find()],
};

export function textMiss(spec: TextSpec, text: string | undefined, name?: string): string | undefined {
  const { absent, ...conditions } = typeof spec === 'object' ? spec : ({ exact: spec } as TextConditions);
  const found = (): string => (text === undefined ? 'is missing' : `is ${show(text, name)}`);
  if (absent) return text === undefined ? undefined : `${found()}, but should be absent`;
  for (const [key, wanted] of Object.entries(conditions)) {
    const [words, holds] = CONDITIONS[key as keyof typeof CONDITIONS];
    if (text === undefined || !holds(text, `${wanted}`))
      return `${found()}, but should ${words} ${show(`${wanted}`, name)}`;
  }
  return text === undefined ? 'is missing' : undefined;
}

/** What the count should have been. */
export function countMiss(spec: CountSpec, count: number): string | undefined {
  if (typeof spec === 'number') return count === spec ? undefined : `${spec}`;
  const { atLeast = 0, atMost = Number.POSITIVE_INFINITY } = spec;
  return count < atLeast ? `at least ${atLeast}` : count > atMost ? `at most ${atMost}` : undefined;
}

export interface Likeness {
  /** Keys are the same if this gives the same for them. */
  key(name: string): string;
  scalars(wanted: unknown, found: unknown): boolean;
}

const STRICT: Likeness = { key: (name) => name, scalars: (wanted, found) => wanted === found };

/** A mapping may have more fields than are wanted. A list must have as many items. */
export function partMiss(wanted: unknown, found: unknown, like = STRICT, path: FieldPath = []): string | undefined {
  const first = (misses: (string | undefined)[]): string | undefined => misses.find(Boolean);
  if (isObject(wanted) && isObject(found)) {
    const fields = new Map(Object.entries(found).map(([key, value]) => [like.key(key), value]));
    return first(
      Object.entries(wanted).map(([key, inner]) => partMiss(inner, fields.get(like.key(key)), like, [...path, key])),
    );
  }
  if (Array.isArray(wanted) && Array.isArray(found) && wanted.length === found.length)
    return first(wanted.map((item, at) => partMiss(item, found[at], like, [...path, at])));
  if ((typeof wanted !== 'object' || wanted === null) && like.scalars(wanted, found)) return undefined;
  const name = `${path.at(-1) ?? ''}`;
  return `${path.length ? `at ${formatPath(path)} ` : ''}is ${found === undefined ? 'missing' : show(found, name)}, but should be ${show(wanted, name)}`;
}
