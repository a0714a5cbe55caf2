import { equal } from '../../base/equal.ts';
import { counted } from '../../base/words.ts';
import { redactText } from '../../envoy/redact.ts';
import type { ClusterObject, Condition } from '../../sources/kubernetes/cluster-objects.ts';
import type { Count } from './tally.ts';

const ACCEPTED = 'Accepted';
const LONGEST_MESSAGE = 1024;

/** The gravest first. */
const OUTCOMES = [
  { outcome: 'withheld', reason: 'Withheld', words: 'withheld from' },
  { outcome: 'applied', reason: 'Applied', words: 'applied on' },
  { outcome: 'no-effect', reason: 'NoEffect', words: 'had no effect on' },
  { outcome: 'missed', reason: 'Missed', words: 'missed on' },
] as const;

const isOurs = ({ type }: Condition): boolean => type === ACCEPTED || /^Patch\d+$/.test(type);
const onProxies = ({ proxies }: Count): string => counted(proxies, 'proxy', 'proxies');

const condition = (type: string, holds: boolean, reason: string, message: string): Condition => ({
  type,
  status: holds ? 'True' : 'False',
  reason,
  message: redactText(message).slice(0, LONGEST_MESSAGE),
});

const IN_FORCE = condition(ACCEPTED, true, 'Accepted', 'in force');

export function acceptance({ refused, diagnostics }: ClusterObject, counts: readonly Count[]): Condition {
  const found = diagnostics.filter(({ severity }) => severity === (refused ? 'error' : 'warning'));
  const messages = found.map(({ message }) => message).join('; ');
  if (refused) return condition(ACCEPTED, false, 'Invalid', messages);
  const withheld = counts.find(({ patch }) => patch === undefined);
  if (withheld)
    return condition(ACCEPTED, false, 'Withheld', `withheld from ${onProxies(withheld)}: ${withheld.reason}`);
  return messages ? condition(ACCEPTED, true, 'Warnings', messages) : IN_FORCE;
}

function ofPatch(patch: number, counts: readonly Count[]): Condition {
  const parts = OUTCOMES.flatMap((kind) => {
    const count = counts.find((each) => each.patch === patch && each.outcome === kind.outcome);
    return count ? { reason: kind.reason, text: `${kind.words} ${onProxies(count)}: ${count.reason}` } : [];
  });
  const reason = parts[0]?.reason ?? 'NoProxies';
  const message = parts.map(({ text }) => text).join('; ') || 'the filter selects no connected proxy';
  return condition(`Patch${patch}`, reason === 'Applied', reason, message);
}

/** Whether an object may need a status or an Event though no proxy has anything to say of it. */
export const mayNeedStatus = ({ resource, holder, diagnostics }: ClusterObject): boolean =>
  holder !== undefined &&
  (diagnostics.length > 0 ||
    holder.status.conditions !== undefined ||
    resource?.kind === 'EnvoyFilter' ||
    resource?.kind === 'Ingress');

/** All the conditions that an Istio object should have, or undefined if it has them. Those of others stay as they are. */
export function conditionsFor(object: ClusterObject, counts: readonly Count[], now: string): Condition[] | undefined {
  const { resource, holder } = object;
  const present = holder?.status.conditions ?? [];
  const accepted = acceptance(object, counts);
  // A route that is simply in force gets no status, which would be one more write for each edit in the mesh.
  if (resource?.kind !== 'EnvoyFilter' && accepted.reason === 'Accepted' && !present.some(isOurs)) return undefined;
  const patches = resource?.kind === 'EnvoyFilter' ? (resource.spec.configPatches ?? []) : [];
  const ours = [accepted, ...patches.map((_, at) => ofPatch(at, counts))].map((wanted): Condition => {
    const before = present.find(({ type, status }) => type === wanted.type && status === wanted.status);
    const observedGeneration = holder?.metadata.generation;
    return { ...wanted, observedGeneration, lastTransitionTime: before?.lastTransitionTime ?? now };
  });
  return equal(ours, present.filter(isOurs)) ? undefined : [...present.filter((each) => !isOurs(each)), ...ours];
}
