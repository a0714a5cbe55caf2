// The checks that a proxy can decide itself.
import type { Database } from '../../base/database.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { from } from '../../base/origin.ts';
import type { MixerAction } from '../../mesh/mixer/model.ts';
import { WAY_ANNOTATION } from '../../resources/mixer/kinds.ts';
import type { ListParams } from '../../resources/mixer/params.ts';
import { denial, listRefusal, listTest, type Refusal, undecided } from '../../view/mixer/verdicts.ts';
import { allOf, anyOf, type Condition, exactly, not, type Test, unknown } from './condition.ts';
import { type Live, sourcesOf } from './live-rules.ts';
import { where } from './translate.ts';

export interface Denial extends Refusal {
  readonly rule: ObjectId;
  readonly test: Test;
}

function refusedBy(db: Database, { handler, instance }: MixerAction): readonly [Condition, Refusal?] {
  if (handler.adapter === 'denier') return [exactly(denial(handler.params) !== undefined), denial(handler.params)];
  const params: ListParams = handler.params;
  const { providerUrl, entryType, overrides = [], blacklist } = params;
  const value = instance.fields[0]?.expression;
  if (handler.adapter !== 'listchecker' || !value) return [unknown(`what the adapter ${handler.adapter} decides`)];
  if (providerUrl) return [unknown('a list that comes from a URL')];
  if (value.type !== (entryType === 'IP_ADDRESSES' ? 'IP_ADDRESS' : 'STRING'))
    return [unknown(`a value of type ${value.type} against this list`)];
  const isListed = listTest(entryType, overrides);
  const [kind, ignoreCase] = [
    entryType === 'REGEX' ? 'search' : 'exact',
    entryType === 'CASE_INSENSITIVE_STRINGS',
  ] as const;
  const listed = where(db, value, {
    holds: (each) => isListed(String(each)),
    ...(entryType === 'IP_ADDRESSES'
      ? { ranges: overrides }
      : { texts: overrides.map((text) => ({ kind, text, ignoreCase: ignoreCase || undefined })) }),
  });
  return [blacklist ? listed : not(listed), listRefusal(params)];
}

/** Either what the proxy refuses, or why it must ask. */
export function denialsOf(db: Database, live: Live): Denial[] | string {
  const { whole, variants, match } = live;
  if (whole.staysRemote) return `of its annotation ${WAY_ANNOTATION}`;
  const perAction = (variants[0]?.rule.actions ?? []).map((_, at) => {
    const outcomes = variants.map(({ rule }) => refusedBy(db, rule.actions[at] as MixerAction));
    const refused = outcomes.map(([condition], index) =>
      condition.obstacle ? condition : allOf(variants[index]?.match as Condition, condition),
    );
    return [anyOf(refused), outcomes[0]?.[1]] as const;
  });
  const all = whole.isUndecidable ? [[match, undecided(whole.id)] as const] : perAction;
  const obstacle = match.obstacle ?? all.find(([condition]) => condition.obstacle)?.[0].obstacle;
  if (obstacle) return `the proxy cannot test ${obstacle}`;
  return all.flatMap(([{ may }, refusal]) =>
    may && refusal ? from(sourcesOf(live), { ...refusal, rule: whole.id, test: may }) : [],
  );
}
