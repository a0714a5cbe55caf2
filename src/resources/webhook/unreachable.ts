import { sortedEntries } from '../../base/collections.ts';
import { isObject } from '../../envoy/json.ts';
import type { Istio } from '../istio.ts';
import type { Report } from '../report.ts';

type Match = Pick<Istio<'istio.networking.v1alpha3.HTTPMatchRequest'>, 'name' | 'uri' | 'port' | 'ignoreUriCase'>;

const canonical = (value: object): string =>
  JSON.stringify(value, (_, inner) => (isObject(inner) ? Object.fromEntries(sortedEntries(inner)) : inner));

/** Warns of the rules, in the list `list`, and the matches that an earlier one always takes first. */
export function checkReachable(
  list: string,
  rules: readonly { readonly match?: readonly Match[] }[] | undefined,
  report: Report,
): void {
  if (!rules || (rules.length < 2 && (rules[0]?.match?.length ?? 0) < 2)) return;
  const code = 'unreachable-route';
  const help = 'the first rule that matches wins, so put the narrower one first';
  const earlier = new Map<string, string>();
  const prefixLengths = new Set<number>();
  let catchAll: string | undefined;
  rules.forEach((rule, index) => {
    const name = `${list}[${index}]`;
    if (catchAll)
      report
        .at(list, index)
        .warn(`is never used, because ${catchAll} has no match and takes everything`, { code, help });
    else if (!rule.match) catchAll = name;
    if (catchAll) return;
    report.at(list, index).each('match', rule.match, ({ name: _, uri, ...rest }, at) => {
      const others = canonical(rest);
      const prefix = uri?.prefix;
      const own = `${others} ${prefix ?? canonical(uri ?? {})}`;
      const wider = [...prefixLengths].flatMap((length) =>
        prefix && length < prefix.length ? `${others} ${prefix.slice(0, length)}` : [],
      );
      // An earlier match with no other conditions covers this one too, unless this one takes more spellings.
      const bare = rest.ignoreUriCase ? [] : [own, ...wider].map((key) => `{}${key.slice(others.length)}`);
      const winner = [own, ...wider, ...bare].map((key) => earlier.get(key)).find((found) => found);
      if (winner) at.warn(`is never used, because a match of ${winner} covers it`, { code, help });
      else earlier.set(own, name);
      if (prefix) prefixLengths.add(prefix.length);
    });
  });
}
