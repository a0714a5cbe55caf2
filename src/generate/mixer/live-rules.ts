import { unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { Source } from '../../base/origin.ts';
import type { MixerRule } from '../../mesh/mixer/model.ts';
import { call } from '../../resources/mixer/expression/expression.ts';
import type { Phase } from '../../resources/mixer/kinds.ts';
import { readsOfRule, rulesAt, type Site } from '../../view/mixer/site.ts';
import { anyOf, type Condition } from './condition.ts';
import { conditionOf } from './translate.ts';

/** A rule that may match here. */
export interface Live {
  readonly whole: MixerRule;
  readonly variants: readonly { readonly rule: MixerRule; readonly match: Condition }[];
  readonly match: Condition;
}

export const sourcesOf = ({ whole }: Live): Source => [
  whole,
  whole.edits,
  whole.actions.map((action) => [action, action.handler, action.instance, action.charges]),
];

export function liveRules(db: Database, rules: readonly MixerRule[], site: Site, phase: Phase): Live[] {
  return rules.flatMap((whole) => {
    const variants = rulesAt(whole, site, phase).map((rule) => {
      const charged = rule.actions.flatMap(({ charges = [] }) => charges.map(({ when }) => when));
      const all = charged.length ? call('&&', 'BOOL', rule.match, call('||', 'BOOL', ...charged)) : rule.match;
      return { rule, match: conditionOf(db, all) };
    });
    const match = anyOf(variants.map((each) => each.match));
    return match.may === false ? [] : { whole, variants, match };
  });
}

export const readsOf = (rules: readonly Live[]): string[] =>
  unique(rules.flatMap(({ variants }) => variants.flatMap(({ rule }) => readsOfRule(rule))));
