import { groupBy, unique } from '../../base/collections.ts';
import { type Diagnostic, formatPlace } from '../../base/diagnostic.ts';
import { counted, someOf } from '../../base/words.ts';
import { idOf } from '../../resources/kinds.ts';
import type { Model } from '../sandbox/model.ts';
import type { Place } from './place.ts';
import type { ConfigSpec } from './spec.ts';

const NAMES_SHOWN = 5;

function without(ids: readonly string[], others: readonly string[]): string[] {
  const known = new Set(others);
  return ids.filter((id) => !known.has(id));
}

/** Each patch must change some proxy of the list, each of those must be changed, and no other may be. */
export function* checkPatch(
  model: Model,
  { patch = '', index, appliesTo = [] }: ConfigSpec,
  place: Place,
): Generator<Diagnostic> {
  const filter = place.at('patch').resolve(() => model.filterNamed(patch));
  const wanted = unique(
    appliesTo.flatMap((name, at) => place.at('appliesTo', at).resolve(() => model.proxiesNamed(name))),
  );
  const count = filter.spec.configPatches?.length ?? 0;
  if (index !== undefined && index >= count) {
    yield place.at('index').failure(`${idOf(filter)} has ${counted(count, 'patch', 'patches')}, which count from 0`);
    return;
  }
  const explanation = model.explain(filter);
  const rows = explanation.rows.filter((row) => row.patch === (index ?? row.patch));
  const changed = unique(rows.filter(({ outcome }) => outcome === 'applied').map(({ proxy }) => proxy));
  const subject = `${index === undefined ? '' : `patch ${index} of `}${idOf(filter)}`;
  const [object] = explanation.objects;
  const whyNot = (proxies: readonly string[], among = rows): string => {
    const row = among.find(({ proxy }) => proxies.includes(proxy));
    return `${row?.reason ?? object?.idle ?? 'it selects other workloads'} [${formatPlace(row ?? object ?? {})}]`;
  };

  const [missing, extra] = [without(wanted, changed), without(changed, wanted)];
  const at = place.at('appliesTo');
  if (extra.length)
    yield at.failure(`${subject} also applies to ${someOf(extra, NAMES_SHOWN)}`, {
      note: `it is at ${formatPlace(object ?? {})}`,
    });
  if (missing.length)
    yield at.failure(`${subject} does not apply to ${someOf(missing, NAMES_SHOWN)}`, { note: whyNot(missing) });
  for (const [idle, own] of wanted.length && !missing.length ? groupBy(rows, (row) => row.patch) : []) {
    if (own.some(({ outcome }) => outcome === 'applied')) continue;
    yield at.failure(`patch ${idle} of ${subject} applies to no proxy`, {
      note: whyNot(wanted, own),
      help: 'to check one patch alone, add its index',
    });
  }
}
