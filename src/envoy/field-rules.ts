// The rules that Envoy's API puts on single fields, in the language of protoc-gen-validate.

import { base64Decode } from '@bufbuild/protobuf/wire';
import { counted } from '../base/words.ts';
import { parseDuration } from './duration.ts';
import { envoySchema } from './envoy-schema.ts';
import type { Fields } from './json.ts';
import { zeroOf } from './scalar.ts';
import type { Field } from './schema.ts';
import { DURATION } from './well-known.ts';

/** Says what a value should be, in words that follow its name, unless it is that already. */
export type Rule = (value: never) => string | undefined;

export interface FieldRules {
  /** What is wrong with leaving the field out. */
  readonly absent?: string;
  /** For a whole list or map. */
  readonly whole?: Rule;
  /** For the value, or for each item of a list or map. */
  readonly item?: Rule;
  readonly key?: Rule;
  /** The rules inside its message do not apply. */
  readonly skipsMessage: boolean;
}

const must =
  <Value>(holds: (value: Value) => boolean, text: string): Rule =>
  (value) =>
    holds(value) ? undefined : `must ${text}`;

/** Envoy anchors these at both ends. The patterns come from its API, never from users. */
function matching(pattern: string, text: string): Rule {
  const regex = new RegExp(`^(?:${pattern})$`);
  return must((value: string) => regex.test(value), text);
}

function headerRule(kind: string, strict: unknown): Rule {
  if (strict === false) return matching('[^\\0\\n\\r]*', 'have no line break or NUL');
  if (kind === 'HTTP_HEADER_NAME') return matching(":?[0-9a-zA-Z!#$%&'*+-.^_|~`]+", 'be an HTTP header name');
  return matching('[^\\0-\\x08\\n-\\x1f\\x7f]*', 'have no control character');
}

function lengthOf(kind: string, value: string): number {
  return kind === 'bytes' ? base64Decode(value).length : [...value].length;
}

const sizeOf = (value: object): number => (Array.isArray(value) ? value : Object.keys(value)).length;

function numeric(kind: string, value: unknown): number | bigint {
  // A duration too long to parse is far above every bound.
  if (kind === 'duration') return parseDuration(value as string) ?? Number.parseFloat(value as string) * 1e9;
  return kind.endsWith('64') ? BigInt(value as string) : Number(value);
}

/** NaN is on neither side of a bound, and so passes. */
const bound =
  (breaks: (value: number | bigint, limit: number | bigint) => boolean, text: string) =>
  (limit: unknown, { kind }: Site): Rule => {
    const number = numeric(kind, limit);
    return must((value) => !breaks(numeric(kind, value), number), `be ${text} ${limit}`);
  };

interface Site {
  /** The group that holds the rule: `string`, `uint32`, `duration`, `repeated`. */
  readonly kind: string;
  readonly group: Fields;
  readonly field: Field;
}

/** By name. */
const RULES: Readonly<Record<string, (argument: never, site: Site) => Rule>> = {
  const: (wanted: unknown) => must((value) => value === wanted, `be ${wanted}`),
  in: (wanted: unknown[]) => must((value) => wanted.includes(value), `be one of ${wanted.join(', ')}`),
  gt: bound((value, limit) => value <= limit, 'greater than'),
  gte: bound((value, limit) => value < limit, 'at least'),
  lt: bound((value, limit) => value >= limit, 'less than'),
  lte: bound((value, limit) => value > limit, 'at most'),
  minLen: (count: string, { kind }) =>
    count === '1'
      ? must((value) => value !== '', 'not be empty')
      : must((value: string) => lengthOf(kind, value) >= Number(count), `have a length of at least ${count}`),
  maxLen: (count: string, { kind }) =>
    must(
      (value: string) => value.length <= Number(count) || lengthOf(kind, value) <= Number(count),
      `have a length of at most ${count}`,
    ),
  maxBytes: (count: string) =>
    must(
      (value: string) => value.length * 3 <= Number(count) || new TextEncoder().encode(value).length <= Number(count),
      `have at most ${counted(Number(count), 'byte')}`,
    ),
  prefix: (start: string) => must((value: string) => value.startsWith(start), `start with "${start}"`),
  suffix: (end: string) => must((value: string) => value.endsWith(end), `end with "${end}"`),
  // RE2's \s and . know only ASCII's spaces and line feed.
  pattern: (pattern: string) =>
    matching(pattern.replaceAll('\\s', '\\t\\n\\f\\r ').replaceAll('.*', '[^\\n]*'), `match ${pattern}`),
  wellKnownRegex: (name: string, { group }) => headerRule(name, group.strict),
  definedOnly: () => must((value) => typeof value !== 'number', 'be one of the values that have a name'),
  notIn: (numbers: number[], { field }) => {
    const names = numbers.map((number) => envoySchema.enum(field.type).names.get(number));
    return must((value: string) => !names.includes(value), `not be ${names.join(' or ')}`);
  },
  minItems: (count: string) =>
    must((list: object) => sizeOf(list) >= Number(count), `have at least ${counted(Number(count), 'item')}`),
  maxItems: (count: string) =>
    must((list: object) => sizeOf(list) <= Number(count), `have at most ${counted(Number(count), 'item')}`),
  minPairs: (count: string) =>
    must((map: object) => sizeOf(map) >= Number(count), `have at least ${counted(Number(count), 'key')}`),
  unique: () => must((list: unknown[]) => new Set(list).size === list.length, 'have no item twice'),
};

const QUALIFIERS = new Set(['required', 'skip', 'strict', 'ignoreEmpty', 'items', 'keys', 'values']);

function firstOf(rules: readonly Rule[]): Rule | undefined {
  if (rules.length <= 1) return rules[0];
  return (value) => {
    for (const rule of rules) {
      const broken = rule(value);
      if (broken) return broken;
    }
    return undefined;
  };
}

function compile(groups: Fields | undefined, field: Field): Rule | undefined {
  return firstOf(
    Object.entries((groups ?? {}) as Record<string, Fields>).flatMap(([kind, group]) =>
      Object.entries(group).flatMap(([name, argument]): Rule[] => {
        if (QUALIFIERS.has(name) || argument === false) return [];
        const rule = RULES[name]?.(argument as never, { kind, group, field });
        if (!rule) throw new Error(`the rule ${kind}.${name} on ${field.name} is not implemented`);
        return [group.ignoreEmpty ? (value) => (value ? rule(value) : undefined) : rule];
      }),
    ),
  );
}

/** Envoy asks this of every duration, whatever its rules. */
const durationRange = must(
  (value: string) => !value.startsWith('-') && Number.parseInt(value, 10) <= 9223372035,
  'be from 0s to 292 years',
);

export function rulesOf(field: Field): FieldRules {
  const groups = (field.rules ?? {}) as Record<string, Record<string, Fields | undefined> | undefined>;
  const isSeveral = field.list || field.mapKey !== undefined;
  const whole = isSeveral ? compile(groups, field) : undefined;
  const own = compile(isSeveral ? (groups.repeated?.items ?? groups.map?.values) : groups, field);
  const item = field.type === DURATION ? firstOf(own ? [own, durationRange] : [durationRange]) : own;
  const key = compile(groups.map?.keys, field);
  // A few messages have the rules of an Any, and are then treated as one.
  const skipsMessage = Boolean(groups.message?.skip || groups.any);
  return { absent: absence(field, whole, item), whole, item, key, skipsMessage };
}

function absence(field: Field, whole: Rule | undefined, item: Rule | undefined): string | undefined {
  if (field.oneof || field.optional) return undefined;
  if (field.list || field.mapKey) return whole?.([] as never);
  if (field.kind !== 'message') return item?.(zeroOf(envoySchema, field) as never) && 'is required';
  return Object.values(field.rules ?? {}).some((group) => (group as Fields).required) ? 'is required' : undefined;
}
