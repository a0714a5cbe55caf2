// What a proxy sends Mixer, and for which requests.
import { compareText, nonEmpty, unique, uniqueBy } from '../../base/collections.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { from } from '../../base/origin.ts';
import type { MixerAction } from '../../mesh/mixer/model.ts';
import { isBuiltInAdapter, type Phase } from '../../resources/mixer/kinds.ts';
import { millisecondsOf, type QuotaParams } from '../../resources/mixer/params.ts';
import { type Fact, originOf } from '../../view/mixer/facts.ts';
import { ownKey, readsOfRule, type Site, type Ticket } from '../../view/mixer/site.ts';
import { anyOf, type Test } from './condition.ts';
import { type Live, readsOf, sourcesOf } from './live-rules.ts';

export interface Remote {
  /** For any other request, Mixer is not called. */
  readonly gate: Test;
  readonly ticket: Ticket;
  readonly facts: readonly Fact[];
  /** The response headers that Mixer may want removed. */
  readonly removals: readonly string[];
  /** A quota may hold an amount until the request ends. */
  readonly releases: boolean;
}

function mayLease({ phase, handler }: MixerAction): boolean {
  if (phase !== 'quota' || !isBuiltInAdapter(handler.adapter)) return phase === 'quota';
  return ((handler.params as QuotaParams).quotas ?? []).some((quota) =>
    [quota, ...(quota.overrides ?? [])].some(
      ({ validDuration = quota.validDuration }) => !millisecondsOf(validDuration),
    ),
  );
}

export function remoteOf(
  site: Site,
  phase: Phase,
  asked: readonly Live[],
  editing: readonly Live[] = [],
): Remote | undefined {
  const all = [...asked, ...editing];
  if (!all.length) return undefined;
  const facts = readsOf(all).flatMap((name) => originOf(name, site, phase === 'report')?.facts ?? []);
  const keys = all.flatMap(({ whole }) => readsOfRule(whole).map((name) => ownKey(name, site)));
  const own = Object.fromEntries(Object.entries(site.own).filter(([key]) => keys.includes(key)));
  const ids = (rules: readonly Live[]): ObjectId[] => rules.map(({ whole }) => whole.id);
  const cleared = editing.flatMap(({ whole }) => whole.edits.filter(({ on, clears }) => on === 'response' && clears));
  return from(all.map(sourcesOf), {
    gate: anyOf(unique(all).map(({ match }) => match)).may,
    ticket: { ...site, own, rules: ids(asked), edits: nonEmpty(ids(editing)) },
    facts: uniqueBy(facts, ({ name }) => name).sort((a, b) => compareText(a.name, b.name)),
    releases: phase === 'quota' && all.some(({ whole }) => whole.actions.some(mayLease)),
    removals: unique(cleared.map(({ name }) => name)),
  });
}
