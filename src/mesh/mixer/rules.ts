import { unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { FieldPath } from '../../base/diagnostic.ts';
import { field, from } from '../../base/origin.ts';
import { query, setting } from '../../base/query.ts';
import { idOf, type ResourceOf } from '../../resources/kinds.ts';
import { TRUE } from '../../resources/mixer/expression/expression.ts';
import { parseExpression } from '../../resources/mixer/expression/parse.ts';
import { type RuleSpec, WAY_ANNOTATION } from '../../resources/mixer/kinds.ts';
import { actionNames } from '../../resources/mixer/parts.ts';
import { objects } from '../objects.ts';
import { rootNamespace } from '../settings.ts';
import { type Flaw, isFlaw, resolveAction } from './actions.ts';
import type { HeaderEdit, MixerAction, MixerRule } from './model.ts';

type Rule = ResourceOf<'rule'>;

interface Resolved {
  /** The way to the instance's name, or to that of the handler if the flaw is there. */
  readonly path: FieldPath;
  readonly written: string;
  readonly outcome: MixerAction | Flaw;
}

/** It also takes what could be read of a rule that was refused. */
export function resolveActions(db: Database, { metadata, spec }: Rule): Resolved[] {
  return (spec.actions ?? []).flatMap((action, index) => {
    const { handler = '', instances = [''], name } = action;
    return instances.map((instance, at): Resolved => {
      const found = resolveAction(db, metadata.namespace, { handler, instance });
      const outcome = isFlaw(found) ? found : from(action, { ...found, name });
      return isFlaw(found) && found.in === 'handler'
        ? { path: ['spec', 'actions', index, 'handler'], written: handler, outcome }
        : { path: ['spec', 'actions', index, 'instances', at], written: instance, outcome };
    });
  });
}

export const isOptional = ({ metadata }: Rule): boolean => metadata.annotations?.['glassmesh/optional'] === 'true';

export function mayCheck(db: Database, rule: Rule): boolean {
  const outcomes = resolveActions(db, rule).map(({ outcome }) => outcome);
  const { actions, requestHeaderOperations, responseHeaderOperations } = rule.spec;
  if (!actions) return !requestHeaderOperations && !responseHeaderOperations;
  return outcomes.some((each) => (isFlaw(each) ? each.mayBeCheck : each.phase === 'check'));
}

function editsOf(spec: RuleSpec): HeaderEdit[] {
  const actions = actionNames(spec);
  return (['request', 'response'] as const).flatMap((on) =>
    (spec[`${on}HeaderOperations`] ?? []).map((each) =>
      from(each, {
        on,
        name: each.name.toLowerCase(),
        clears: each.operation !== 'APPEND',
        values: (each.values ?? []).map((text) => parseExpression(text, { type: 'STRING', actions })),
      }),
    ),
  );
}

export const mixerRule = query('mixer rule', (db, rule: Rule): MixerRule => {
  const { metadata, spec } = rule;
  const outcomes = resolveActions(db, rule).map(({ outcome }) => outcome);
  return {
    ...from(field(spec, 'match'), { match: spec.match?.trim() ? parseExpression(spec.match, { type: 'BOOL' }) : TRUE }),
    ...from(field(metadata, 'name'), { id: idOf(rule), namespace: metadata.namespace }),
    ...from(field(metadata.annotations, WAY_ANNOTATION), {
      staysRemote: metadata.annotations?.[WAY_ANNOTATION] === 'remote' || undefined,
    }),
    actions: outcomes.flatMap((each) => (isFlaw(each) ? [] : each)),
    edits: editsOf(spec),
    isUndecidable: (!isOptional(rule) && outcomes.some((each) => isFlaw(each) && each.mayBeCheck)) || undefined,
  };
});

export const hasMixerRules = setting('has mixer rules', (db) => objects('rule').all(db).length > 0);

/** The rules for a namespace's workloads: the mesh's and then its own, the oldest first. */
export const mixerRulesFor = query('mixer rules', (db, namespace: string): readonly MixerRule[] =>
  unique([rootNamespace(db), namespace]).flatMap((owner) =>
    objects('rule')
      .inNamespace(db, owner)
      .map((rule) => mixerRule(db, rule)),
  ),
);
