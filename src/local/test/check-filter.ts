import { present } from '../../base/collections.ts';
import { type Diagnostic, formatPath } from '../../base/diagnostic.ts';
import { originsOf } from '../../base/origin.ts';
import { valueAt } from '../../inspect/analyze/effects.ts';
import type { Model } from '../sandbox/model.ts';
import { checkEachScope, type Field, madeBy, type Resource, recordedResource } from './find-fields.ts';
import { filterTest } from './names.ts';
import type { Place } from './place.ts';
import type { ConfigSpec } from './spec.ts';

const FILTER_LISTS = new Set<unknown>(['listenerFilters', 'filters', 'httpFilters']);

const filtersIn = ({ value }: Field): readonly Resource[] => value as Resource[];

/** The order must hold in each list that has both filters, and there must be one. */
export function checkFilter(model: Model, spec: ConfigSpec, place: Place): Diagnostic | undefined {
  const testFor = (key: 'filter' | 'before' | 'after') =>
    place.at(key).resolve(() => filterTest(model, spec[key] ?? ''));
  const isOwn = testFor('filter');
  const sides = (['before', 'after'] as const).flatMap((side) => (spec[side] ? { side, isOther: testFor(side) } : []));
  const isList = ({ path, value }: Field): boolean => FILTER_LISTS.has(path.at(-1)) && Array.isArray(value);

  return checkEachScope(model, spec, place, isList, (all, scope, proxy) => {
    const recorded = (list: Field, at: number): Resource =>
      valueAt(recordedResource(model, proxy, list), [...list.steps, at]) as Resource;
    const marks = (list: Field, isMeant: typeof isOwn): boolean[] =>
      filtersIn(list).map((filter, at) => isMeant(filter, () => recorded(list, at)));
    const describe = (list: Field): string =>
      present([
        `${formatPath(list.path)} is ${filtersIn(list)
          .map(({ name }) => name)
          .join(', ')}`,
        madeBy(model, originsOf(recorded(list, marks(list, isOwn).indexOf(true)))),
      ]).join('; ');

    const lists = all.filter((list) => marks(list, isOwn).includes(true));
    const [first] = lists;
    if (!first) return spec.absent ? undefined : place.at('filter').failure(`${scope} has no filter ${spec.filter}`);
    if (spec.absent)
      return place.at('absent').failure(`${scope} has the filter ${spec.filter}`, { note: describe(first) });
    for (const { side, isOther } of sides) {
      const [isEarlier, isLater] = side === 'before' ? [isOwn, isOther] : [isOther, isOwn];
      const both = lists.filter((list) => marks(list, isOther).includes(true));
      const wrong = both.length
        ? both.find((list) => marks(list, isEarlier).lastIndexOf(true) >= marks(list, isLater).indexOf(true))
        : first;
      if (wrong)
        return place
          .at(side)
          .failure(`in ${scope}, ${spec.filter} is not ${side} ${spec[side]}`, { note: describe(wrong) });
    }
    return undefined;
  });
}
