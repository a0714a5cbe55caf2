// The ways into a listener, each with its door before and after a change.
import { present, unique } from '../../base/collections.ts';
import type { Listener } from '../../envoy/types.ts';
import { type RbacTest, testOf } from '../trace/rbac-match.ts';
import { leavesOf } from './callers.ts';
import { type Door, doorOf, inboundDoors } from './doors.ts';
import { chainName } from './item-names.ts';

export type Pair<Value> = readonly [before: Value, after: Value];

export interface Entrance {
  readonly port: number;
  readonly mesh?: Pair<Door | undefined>;
  readonly plain?: Pair<Door | undefined>;
}

export const rulesIn = (door: Door | undefined): RbacTest[] =>
  (door?.gates ?? []).flatMap(({ rules }) => Object.values(rules.policies ?? {}).map(testOf));

export function entrancesOf(old: Listener, now: Listener): Entrance[] {
  const [oldChains = [], chains = []] = [old.filterChains, now.filterChains];
  if (now.name === 'virtualInbound') {
    const all = [...oldChains, ...chains].filter(({ name }) => name !== 'virtualInbound-blackhole');
    const named = all
      .flatMap((chain) => rulesIn(doorOf(chain)).flatMap(leavesOf))
      .map(({ destinationPort }) => destinationPort);
    return unique(present([...all.map((chain) => chain.filterChainMatch?.destinationPort), ...named]))
      .sort((a, b) => a - b)
      .concat(0)
      .map((port) => {
        const [before, after] = [inboundDoors(old, port), inboundDoors(now, port)];
        return { port, mesh: [before.mesh, after.mesh], plain: [before.plain, after.plain] };
      });
  }
  const port = now.address?.socketAddress?.portValue ?? 0;
  const formers = new Map(oldChains.map((chain) => [chainName(chain), chain]));
  return chains.flatMap((chain) => {
    const former = formers.get(chainName(chain));
    const doors = former && ([doorOf(former), doorOf(chain)] as const);
    return doors ? [{ port, [doors[1].identifies ? 'mesh' : 'plain']: doors }] : [];
  });
}
