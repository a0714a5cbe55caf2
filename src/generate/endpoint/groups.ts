import { joined, perChunk } from '../../base/chunks.ts';
import { compareText, groupBy, nonEmpty } from '../../base/collections.ts';
import { field, fieldOfEach, from } from '../../base/origin.ts';
import type { Envoy } from '../../envoy/types.ts';
import { splitLocality } from '../../mesh/workload.ts';
import { lbEndpoint, type Member } from './members.ts';

export const MAX_WEIGHT = 0xffff_ffff;

/** The members of one locality and priority. */
export interface Group {
  readonly locality: string;
  readonly members: readonly Member[];
  /** 0 for a group that had no members to weigh. */
  readonly weight: number;
  readonly priority: number;
}

export function withMembers(group: Pick<Group, 'locality' | 'priority'>, members: readonly Member[]): Group {
  let total = 0;
  for (const { weight } of members) total += weight;
  const weights = fieldOfEach(members, 'weight');
  return { ...group, members, ...from(weights, { weight: Math.min(total, MAX_WEIGHT) }) };
}

export function byLocality(members: readonly Member[]): Group[] {
  return [...groupBy(members, ({ workload }) => workload.locality)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([locality, local]) => {
      const sources = local.map(({ workload }) => field(workload, 'locality'));
      return withMembers({ ...from(sources, { locality }), priority: 0 }, local);
    });
}

const lbEndpointsOf = perChunk((members: readonly Member[]) => members.map(lbEndpoint));

export function localityEndpoints(group: Group): Envoy<'envoy.config.endpoint.v3.LocalityLbEndpoints'> {
  const [region, zone, subZone] = splitLocality(group.locality).map((level) => level || undefined);
  return {
    ...from(field(group, 'locality'), { locality: { region, zone, subZone } }),
    ...from(field(group, 'members'), { lbEndpoints: nonEmpty(joined(lbEndpointsOf(group.members))) }),
    ...from(field(group, 'weight'), { loadBalancingWeight: group.weight || undefined }),
    ...from(field(group, 'priority'), { priority: group.priority || undefined }),
  };
}
