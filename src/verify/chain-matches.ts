import { byIdentity } from '../base/cached.ts';
import type { Envoy, FilterChain } from '../envoy/types.ts';
import { checkIp, rangeKey } from './address.ts';
import { all, each, NONE, type Problems, problem, quoted, under } from './problem.ts';

type Match = Envoy<'envoy.config.listener.v3.FilterChainMatch'>;

const RANGE_FIELDS = ['prefixRanges', 'directSourcePrefixRanges', 'sourcePrefixRanges'] as const;
const MAX_COMBINATIONS = 100_000;
const EVERYTHING: Match = {};

/** Envoy files a chain under every combination of its match's values, and no two may share one. */
const combinationsOf = byIdentity((match: Match): readonly string[] => {
  const dimensions = [
    ...RANGE_FIELDS.map((name) =>
      match[name]?.map(({ addressPrefix = '', prefixLen = 0 }) => rangeKey(addressPrefix, prefixLen)),
    ),
    match.serverNames?.map((name) => name.toLowerCase().replace(/^\*\./, '.')),
    match.applicationProtocols,
    match.sourcePorts,
  ].map((values): readonly (string | number)[] => (values?.length ? values : ['']));
  if (dimensions.reduce((count, values) => count * values.length, 1) > MAX_COMBINATIONS) return [];
  return dimensions.reduce<string[]>(
    (keys, values) => keys.flatMap((key) => values.map((value) => `${key}\n${value}`)),
    [[match.destinationPort, match.transportProtocol, match.sourceType].join('\n')],
  );
});

const checkMatch = byIdentity((match: Match): Problems => {
  const isPartialWildcard = (name: string): boolean => name.includes('*') && !name.startsWith('*.');
  const wildcard = (name: string): Problems =>
    isPartialWildcard(name)
      ? problem('bad-chain-match', `the server name ${quoted(name)} has a wildcard that is not a leading "*."`)
      : NONE;
  return all(
    match.addressSuffix || match.suffixLen !== undefined
      ? problem('bad-chain-match', 'Envoy does not implement address_suffix and suffix_len')
      : NONE,
    under(each(match.serverNames, wildcard), 'serverNames'),
    ...RANGE_FIELDS.map((name) =>
      under(
        each(match[name], (range) => under(checkIp(range.addressPrefix), 'addressPrefix')),
        name,
      ),
    ),
  );
});

export function checkChainMatches(chains: readonly FilterChain[]): Problems {
  const owners = new Map<string, number>();
  const describe = (at: number): string => (chains[at]?.name ? `${at} (${quoted(chains[at].name)})` : String(at));
  return each(chains, ({ filterChainMatch: match = EVERYTHING }, at) => {
    let problems = checkMatch(match);
    for (const key of combinationsOf(match)) {
      const owner = owners.get(key);
      if (owner === undefined) owners.set(key, at);
      else if (problems.length === 0) {
        const message =
          owner === at
            ? `the match of filter chain ${describe(at)} lists a value twice`
            : `filter chains ${describe(owner)} and ${describe(at)} match the same connections`;
        problems = problem('duplicate-chain-match', message);
      }
    }
    return under(problems, 'filterChainMatch');
  });
}
