import { groupBy, unique } from '../../base/collections.ts';
import { condition, field, from } from '../../base/origin.ts';
import { splitLocality } from '../../mesh/workload.ts';
import { type LocalitySetting, parsePriority } from '../../view/locality-policy.ts';
import type { Place } from '../../view/place.ts';
import { type Group, withMembers } from './groups.ts';
import type { Member } from './members.ts';

function fits(locality: string, pattern: string): boolean {
  const levels = splitLocality(locality);
  return splitLocality(pattern).every((wanted, at) => wanted === '*' || wanted === levels[at] || (at > 0 && !wanted));
}

/** Each share is divided among the localities that it names, by their size. The others lose their members. */
function distribute(groups: readonly Group[], setting: LocalitySetting, place: Place): readonly Group[] {
  const entry = setting.distribute?.find((each) => fits(place.locality ?? '', each.from ?? ''));
  if (!entry) return groups;
  const shares = Object.entries(entry.to ?? {});
  const source = [entry, condition([field(place, 'locality'), field(setting, 'enabled')])];
  const byShare = groupBy(groups, ({ locality }) => shares.find(([pattern]) => fits(locality, pattern)));
  return [...byShare].flatMap(([share, sharers]) => {
    const total = sharers.reduce((sum, { weight }) => sum + (weight || 1), 0);
    return sharers.map((group) => {
      if (!share) return { ...group, ...from(source, { members: [] }) };
      const weight = Math.ceil(((group.weight || 1) * share[1]) / total) || group.weight;
      return { ...group, ...from([source, field(group, 'weight')], { weight }) };
    });
  });
}

/** Envoy wants priorities without gaps. */
function closeGaps(groups: readonly Group[]): Group[] {
  const used = unique(groups.map(({ priority }) => priority)).sort((a, b) => a - b);
  return groups.map((group) => ({ ...group, priority: used.indexOf(group.priority) }));
}

/** The longer the run of labels that a member has in common with the client, the sooner it is used. */
function rankByLabels(groups: readonly Group[], setting: LocalitySetting, place: Place): Group[] {
  const wanted = (setting.failoverPriority ?? []).map(parsePriority);
  const stated = new Map(wanted.flatMap(({ label, value }) => (value === undefined ? [] : [[label, value]])));
  const rank = ({ workload }: Member): number => {
    const differs = wanted.findIndex(
      ({ label }) => (stated.get(label) ?? place.labels?.[label] ?? '') !== (workload.labels[label] ?? ''),
    );
    return differs < 0 ? 0 : wanted.length - differs;
  };
  const ranked = groups.flatMap((group) =>
    [...groupBy(group.members, rank)]
      .sort(([a], [b]) => a - b)
      .map(([priority, members]) => {
        const labels = members.map(({ workload }) => field(workload.labels, ...wanted.map(({ label }) => label)));
        const sources = [field(setting, 'failoverPriority'), field(place, 'labels'), labels];
        return withMembers({ ...group, ...from(sources, { priority }) }, members);
      }),
  );
  return closeGaps(ranked);
}

/** Same subzone, same zone, same region, the region to fail over to, and the rest. */
const DISTANCES = 5;

function rankByDistance(groups: readonly Group[], setting: LocalitySetting, place: Place): Group[] {
  const own = splitLocality(place.locality ?? '');
  const failover = setting.failover?.find((each) => (each.from ?? '') === own[0]);
  const ranked = groups.map((group) => {
    const levels = splitLocality(group.locality);
    const differs = levels.findIndex((level, at) => level !== own[at]);
    const passedOver = differs === 0 && failover && (failover.to ?? '') !== levels[0];
    const distance = passedOver ? 4 : differs < 0 ? 0 : 3 - differs;
    const sources = [
      field(group, 'priority', 'locality'),
      failover,
      field(setting, 'enabled'),
      field(place, 'locality'),
    ];
    return { ...group, ...from(sources, { priority: group.priority * DISTANCES + distance }) };
  });
  return closeGaps(ranked);
}

/** `byLabels` is false for a cluster that holds its own endpoints, where istiod ignores `failoverPriority`. */
export function applyLocality(
  groups: readonly Group[],
  setting: LocalitySetting | undefined,
  place: Place,
  byLabels: boolean,
): readonly Group[] {
  if (!setting) return groups;
  if (setting.distribute) return distribute(groups, setting, place);
  if (!setting.failoverPriority) return rankByDistance(groups, setting, place);
  const ranked = byLabels ? rankByLabels(groups, setting, place) : groups;
  return setting.failover ? rankByDistance(ranked, setting, place) : ranked;
}
