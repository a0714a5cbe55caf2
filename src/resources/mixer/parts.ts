// A handler or an instance in either spelling, and where its expressions stand.
import type { FieldPath } from '../../base/diagnostic.ts';
import { type Fields, isObject } from '../../envoy/json.ts';
import type { ResourceOf } from '../kinds.ts';
import type { ValueType } from './expression/expression.ts';
import type { MixerKind, RuleSpec } from './kinds.ts';

export type MixerResource = ResourceOf<MixerKind>;

export interface Parameters {
  /** The adapter or the template. */
  readonly of: string;
  readonly params: Fields;
  /** The way to `params`. */
  readonly path: FieldPath;
}

export function parametersOf({ kind, spec }: MixerResource): Parameters {
  if (kind !== 'handler' && kind !== 'instance') return { of: kind, params: spec as Fields, path: ['spec'] };
  const of = kind === 'handler' ? (spec.compiledAdapter ?? spec.adapter) : (spec.compiledTemplate ?? spec.template);
  return { of: of ?? '', params: spec.params ?? {}, path: ['spec', 'params'] };
}

export interface WrittenExpression {
  /** A field, and for a map the key in it. */
  readonly path: readonly [string] | readonly [string, string];
  readonly text: string;
  readonly type?: ValueType;
}

const FIELD_TYPES: Readonly<Record<string, ValueType>> = {
  timestamp: 'TIMESTAMP',
  severity: 'STRING',
  monitoredResourceType: 'STRING',
};

/** Every field of an instance is an expression, or a map of them. */
export function expressionsIn(params: Fields): WrittenExpression[] {
  return Object.entries(params).flatMap(([name, value]): WrittenExpression[] =>
    isObject(value)
      ? Object.entries(value).map(([key, text]) => ({ path: [name, key], text: String(text) }))
      : [{ path: [name], text: String(value), type: FIELD_TYPES[name] }],
  );
}

export const actionNames = ({ actions = [] }: RuleSpec): string[] => actions.flatMap(({ name }) => name ?? []);
