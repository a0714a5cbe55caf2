import { groupBy, unique } from '../base/collections.ts';
import type { FieldChange } from './diff/compare.ts';
import type { ResourceChange } from './diff/config-changes.ts';

/** Resources to which the same thing happened. Its size is bounded, whatever the mesh. */
export interface Change extends Pick<ResourceChange, 'action' | 'fields'> {
  readonly type: string;
  /** The first few of `count`. */
  readonly names: readonly string[];
  readonly count: number;
  /** How many more fields changed than `fields` lists. */
  readonly moreFields?: number;
}

export interface OneChange extends Pick<Change, 'type' | 'action' | 'fields'> {
  readonly name: string;
}

const MOST_NAMES = 20;
const MOST_FIELDS = 40;
const LONGEST_VALUE = 4000;

const short = (value: unknown): unknown => {
  const { length = 0 } = JSON.stringify(value) ?? {};
  return length > LONGEST_VALUE ? `(${length} characters)` : value;
};

const shortened = (change: FieldChange): FieldChange => ({
  ...change,
  before: short(change.before),
  after: short(change.after),
});

const keys = new WeakMap<OneChange, string>();

/** What a change is, apart from the resource that it is in. */
export function keyOfChange(change: OneChange): string {
  const key = keys.get(change) ?? JSON.stringify([change.type, change.action, change.fields]);
  keys.set(change, key);
  return key;
}

export function summarize(changes: Iterable<OneChange>): Change[] {
  return [...groupBy(changes, keyOfChange).values()].map((alike) => {
    const [{ type, action, fields = [] }] = alike;
    const names = unique(alike.map(({ name }) => name));
    return {
      type,
      action,
      names: names.slice(0, MOST_NAMES),
      count: names.length,
      fields: fields.length ? fields.slice(0, MOST_FIELDS).map(shortened) : undefined,
      moreFields: fields.length > MOST_FIELDS ? fields.length - MOST_FIELDS : undefined,
    };
  });
}
