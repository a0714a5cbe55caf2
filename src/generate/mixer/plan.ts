// Which way each rule runs at one site: in the proxy, in Mixer, or not at all.
import type { ObjectId } from '../../base/diagnostic.ts';
import { from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import type { HeaderEdit, MixerRule } from '../../mesh/mixer/model.ts';
import { isLiteral, splitEntry } from '../../resources/mixer/expression/expression.ts';
import { type Phase, WAY_ANNOTATION } from '../../resources/mixer/kinds.ts';
import type { Site } from '../../view/mixer/site.ts';
import { isHeaderValue } from '../../view/mixer/verdicts.ts';
import type { Test } from './condition.ts';
import { type Denial, denialsOf } from './denials.ts';
import { type Live, liveRules, readsOf, sourcesOf } from './live-rules.ts';
import { type Remote, remoteOf } from './remote.ts';

export interface Edits {
  readonly test: Test;
  /** Their values are literals. */
  readonly edits: readonly HeaderEdit[];
}

export interface Way {
  readonly rule: ObjectId;
  readonly part: Phase | 'headers';
  /** Without one, the proxy decides. */
  readonly whyRemote?: string;
  readonly isGated?: boolean;
}

export interface Plan extends Partial<Record<Phase, Remote>> {
  /** In the order in which they are tried. */
  readonly denials: readonly Denial[];
  readonly edits: readonly Edits[];
  /** The request headers that its checks and quotas read. */
  readonly headers: readonly string[];
  readonly ways: readonly Way[];
}

function whyEditsAreRemote({ whole, variants, match }: Live): string | undefined {
  const values = variants.flatMap(({ rule }) => rule.edits.flatMap((edit) => edit.values));
  if (whole.staysRemote) return `of the annotation ${WAY_ANNOTATION} on ${whole.id}`;
  if (match.obstacle) return `the proxy cannot test ${match.obstacle}`;
  const areFixed =
    variants.length === 1 && values.every((each) => isLiteral(each) && isHeaderValue(String(each.value)));
  return areFixed ? undefined : `a header's value in ${whole.id} differs from request to request`;
}

const headersReadBy = (rules: readonly Live[]): string[] =>
  readsOf(rules)
    .map(splitEntry)
    .flatMap(([map, key = '']) => (map === 'request.headers' ? key : []));

const wayOf = ({ whole, match }: Live, part: Way['part'], whyRemote: string | undefined): Way => ({
  rule: whole.id,
  part,
  whyRemote,
  isGated: match.may !== true,
});

export const planAt = query('mixer plan', (db, rules: readonly MixerRule[], site: Site): Plan => {
  const [early, quotas, reports] = (['check', 'quota', 'report'] as const).map((phase) =>
    liveRules(db, rules, site, phase),
  ) as [Live[], Live[], Live[]];
  const checks = early
    .filter(({ variants }) => variants.some(({ rule }) => rule.actions.length || rule.isUndecidable))
    .map((live) => ({ live, outcome: denialsOf(db, live) }));
  const editing = early.filter(({ variants }) => variants[0]?.rule.edits.length);
  // Their order matters, so they all run in one place.
  const whyEdits = editing.map(whyEditsAreRemote).find(Boolean);
  const asked = checks.flatMap(({ live, outcome }) => (typeof outcome === 'string' ? live : []));
  return {
    denials: checks.flatMap(({ outcome }) => (typeof outcome === 'string' ? [] : outcome)),
    edits: (whyEdits ? [] : editing).map((live) =>
      from(sourcesOf(live), { test: live.match.may, edits: live.variants[0]?.rule.edits ?? [] }),
    ),
    check: remoteOf(site, 'check', asked, whyEdits ? editing : []),
    quota: remoteOf(site, 'quota', quotas),
    report: remoteOf(site, 'report', reports),
    headers: headersReadBy([...early, ...quotas]),
    ways: [
      ...checks.map(({ live, outcome }) => wayOf(live, 'check', typeof outcome === 'string' ? outcome : undefined)),
      ...editing.map((live) => wayOf(live, 'headers', whyEdits)),
      ...quotas.map((live) => wayOf(live, 'quota', 'proxies share its counters')),
      ...reports.map((live) => wayOf(live, 'report', 'its adapters are there')),
    ],
  };
});
