// Mixer's rules with every name resolved and every expression parsed. They are plain data, which Mixer is sent as it is.
import type { ObjectId } from '../../base/diagnostic.ts';
import type { Fields } from '../../envoy/json.ts';
import type { Expression } from '../../resources/mixer/expression/expression.ts';
import type { Phase, Template } from '../../resources/mixer/kinds.ts';
import type { WrittenExpression } from '../../resources/mixer/parts.ts';

interface Named {
  readonly id: ObjectId;
  /** `NAME.KIND.NAMESPACE`. */
  readonly name: string;
}

export interface MixerHandler extends Named {
  readonly adapter: string;
  /** Those of a built-in adapter name instances in full. */
  readonly params: Fields;
}

export interface MixerInstance extends Named {
  readonly template: Template;
  readonly fields: readonly { readonly path: WrittenExpression['path']; readonly expression: Expression }[];
}

export interface Charge {
  readonly when: Expression;
  readonly amount: number;
  /** The QuotaSpec and its bindings. */
  readonly objects: readonly ObjectId[];
}

/** One instance on its way to one handler. */
export interface MixerAction {
  readonly phase: Phase;
  /** What header operations call its output. */
  readonly name?: string;
  readonly handler: MixerHandler;
  readonly instance: MixerInstance;
  /** For a quota: a request costs the sum of those that hold. */
  readonly charges?: readonly Charge[];
}

export interface HeaderEdit {
  readonly on: 'request' | 'response';
  readonly name: string;
  /** The values that the header has go first. */
  readonly clears: boolean;
  readonly values: readonly Expression[];
}

export interface MixerRule {
  readonly id: ObjectId;
  readonly namespace: string;
  readonly match: Expression;
  readonly actions: readonly MixerAction[];
  readonly edits: readonly HeaderEdit[];
  /** It names something unusable that may be a check, so it refuses what it matches. */
  readonly isUndecidable?: boolean;
  readonly staysRemote?: boolean;
}

export function expressionsOf({ match, actions, edits }: MixerRule): Expression[] {
  return [
    match,
    ...actions.flatMap(({ instance, charges = [] }) => [
      ...instance.fields.map(({ expression }) => expression),
      ...charges.map(({ when }) => when),
    ]),
    ...edits.flatMap(({ values }) => values),
  ];
}
