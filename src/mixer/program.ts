// A ticket's rules as functions of one request.
import type { MixerAction, MixerInstance, MixerRule } from '../mesh/mixer/model.ts';
import { type Evaluator, valueEvaluator } from '../resources/mixer/expression/evaluate.ts';
import type { Expression, Read, Value } from '../resources/mixer/expression/expression.ts';
import type { Phase } from '../resources/mixer/kinds.ts';
import { type FindPeer, originOf } from '../view/mixer/facts.ts';
import { rulesAt, type Site } from '../view/mixer/site.ts';

/** One request or connection, as a proxy has told of it. */
export interface Subject {
  fact(name: string): string | undefined;
  /** By `RULE ACTION.output.KEY`. */
  outputs?: Map<string, string>;
}

type Of<Result> = (subject: Subject) => Result;

interface ReadyAction {
  readonly action: MixerAction;
  readonly instance: Of<unknown>;
  readonly amount: Of<number>;
}

interface ReadyVariant {
  readonly matches: Of<Value>;
  readonly actions: readonly ReadyAction[];
  readonly edits: readonly (Omit<MixerRule['edits'][number], 'values'> & { readonly values: readonly Of<Value>[] })[];
}

export interface ReadyRule {
  readonly rule: MixerRule;
  /** One for each service of the port that the rule can tell apart. */
  readonly variants: readonly ReadyVariant[];
}

const MAPS = { quota: 'dimensions', metric: 'dimensions', logentry: 'variables' } as Record<string, string | undefined>;

function instanceBuilder(
  { name, template, fields }: MixerInstance,
  compile: (expression: Expression) => Of<Value>,
): Of<unknown> {
  const parts = fields.map(({ path, expression }) => {
    const evaluate = compile(expression);
    const isTime = expression.type === 'TIMESTAMP';
    return {
      path,
      value: isTime ? (subject: Subject) => new Date(evaluate(subject) as number).toISOString() : evaluate,
    };
  });
  const maps = [
    ...new Set([MAPS[template] ?? [], fields.flatMap(({ path }) => (path.length > 1 ? path[0] : []))].flat()),
  ];
  return (subject) => {
    const instance: Record<string, unknown> = { name, template };
    for (const map of maps) instance[map] = {};
    for (const { path, value } of parts) {
      const [field, key] = path;
      if (key === undefined) instance[field] = value(subject);
      else (instance[field] as Record<string, Value>)[key] = value(subject);
    }
    return instance;
  };
}

export function readyRule(rule: MixerRule, site: Site, phase: Phase, findPeer: FindPeer): ReadyRule {
  const reader = ({ name }: Read): Evaluator<Subject> => {
    const origin = originOf(name, site, phase === 'report');
    if (!origin) return ({ outputs }) => outputs?.get(`${rule.id} ${name}`);
    const names = origin.facts.map((fact) => fact.name);
    return (subject) => origin.value(names.map(subject.fact), findPeer);
  };
  const compile = (expression: Expression): Of<Value> => valueEvaluator(expression, reader);
  const ready = (action: MixerAction): ReadyAction => {
    const charges = (action.charges ?? []).map(({ when, amount }) => ({ holds: compile(when), amount }));
    return {
      action,
      instance: instanceBuilder(action.instance, compile),
      amount: (subject) => charges.reduce((sum, { holds, amount }) => sum + (holds(subject) ? amount : 0), 0),
    };
  };
  const variants = rulesAt(rule, site, phase).map(({ match, actions, edits }) => ({
    matches: compile(match),
    actions: actions.map(ready),
    edits: edits.map((edit) => ({ ...edit, values: edit.values.map(compile) })),
  }));
  return { rule, variants };
}
