import { groupBy } from '../../base/collections.ts';
import { from } from '../../base/origin.ts';
import type { NetworkGateway } from '../../mesh/network-gateways.ts';
import { unknownWorkload } from '../../mesh/workload.ts';
import type { Place } from '../../view/place.ts';
import { type Group, MAX_WEIGHT, withMembers } from './groups.ts';
import type { Member } from './members.ts';

const gcd = (a: number, b: number): number => (b ? gcd(b, a % b) : a);

/** Replaces the members in other networks by those networks' gateways, which take their weight in equal parts. */
export function throughGateways(groups: readonly Group[], gateways: readonly NetworkGateway[], place: Place): Group[] {
  const byNetwork = groupBy(gateways, ({ network }) => network);
  // Scaled so that any network's weight divides evenly among its gateways.
  const scale = [...byNetwork.values()].reduce((lcm, { length }) => (lcm * length) / gcd(lcm, length), 1);
  const isRemote = ({ workload: { network } }: Member): boolean =>
    Boolean(place.network) && network !== place.network && byNetwork.has(network);

  return groups.map((group) => {
    const members = group.members.map((member) => ({ ...member, weight: Math.min(member.weight * scale, MAX_WEIGHT) }));
    // A gateway routes by the SNI of mutual TLS, so it can carry nothing else.
    const carried = members.filter((member) => isRemote(member) && member.tlsMode === 'istio');
    const standIns = gateways.flatMap((gateway): Member[] => {
      const { network, address, port } = gateway;
      const total = carried.reduce((sum, { workload, weight }) => sum + (workload.network === network ? weight : 0), 0);
      const weight = Math.min(Math.floor(total / (byNetwork.get(network)?.length ?? 1)), MAX_WEIGHT);
      return total
        ? [from(gateway, { address, port, weight, tlsMode: 'istio', workload: unknownWorkload(network) })]
        : [];
    });
    return withMembers(group, [...members.filter((member) => !isRemote(member) && member.address), ...standIns]);
  });
}
