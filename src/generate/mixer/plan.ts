// Which way each rule runs at one site: in the proxy, in Mixer, or not at all.
import { compareText, nonEmpty, unique, uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { from, type Source } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import type { HeaderEdit, MixerAction, MixerRule } from '../../mesh/mixer/model.ts';
import { call, isLiteral, splitEntry } from '../../resources/mixer/expression/expression.ts';
import { isBuiltInAdapter, type Phase, WAY_ANNOTATION } from '../../resources/mixer/kinds.ts';
import { type ListParams, millisecondsOf, type QuotaParams } from '../../resources/mixer/params.ts';
import { type Fact, originOf } from '../../view/mixer/facts.ts';
import { ownKey, readsOfRule, rulesAt, type Site, type Ticket } from '../../view/mixer/site.ts';
import { denial, isHeaderValue, listRefusal, listTest, type Refusal, undecided } from '../../view/mixer/verdicts.ts';
import { allOf, anyOf, type Condition, exactly, not, type Test, unknown } from './condition.ts';
import { conditionOf, where } from './translate.ts';

export interface Denial extends Refusal {
  readonly rule: ObjectId;
  readonly test: Test;
}

export interface Edits {
  readonly test: Test;
  /** Their values are literals. */
  readonly edits: readonly HeaderEdit[];
}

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

/** A rule that may match here. */
interface Live {
  readonly whole: MixerRule;
  readonly variants: readonly { readonly rule: MixerRule; readonly match: Condition }[];
  readonly match: Condition;
}

const sourcesOf = ({ whole }: Live): Source => [
  whole,
  whole.edits,
  whole.actions.map((action) => [action, action.handler, action.instance, action.charges]),
];

function liveRules(db: Database, rules: readonly MixerRule[], site: Site, phase: Phase): Live[] {
  return rules.flatMap((whole) => {
    const variants = rulesAt(whole, site, phase).map((rule) => {
      const charged = rule.actions.flatMap(({ charges = [] }) => charges.map(({ when }) => when));
      const all = charged.length ? call('&&', 'BOOL', rule.match, call('||', 'BOOL', ...charged)) : rule.match;
      return { rule, match: conditionOf(db, all) };
    });
    const match = anyOf(variants.map((each) => each.match));
    return match.may === false ? [] : { whole, variants, match };
  });
}

function refusedBy(db: Database, { handler, instance }: MixerAction): readonly [Condition, Refusal?] {
  if (handler.adapter === 'denier') return [exactly(denial(handler.params) !== undefined), denial(handler.params)];
  const params: ListParams = handler.params;
  const { providerUrl, entryType, overrides = [], blacklist } = params;
  const value = instance.fields[0]?.expression;
  if (handler.adapter !== 'listchecker' || !value) return [unknown(`what the adapter ${handler.adapter} decides`)];
  if (providerUrl) return [unknown('a list that comes from a URL')];
  if (value.type !== (entryType === 'IP_ADDRESSES' ? 'IP_ADDRESS' : 'STRING'))
    return [unknown(`a value of type ${value.type} against this list`)];
  const isListed = listTest(entryType, overrides);
  const [kind, ignoreCase] = [
    entryType === 'REGEX' ? 'search' : 'exact',
    entryType === 'CASE_INSENSITIVE_STRINGS',
  ] as const;
  const listed = where(db, value, {
    holds: (each) => isListed(String(each)),
    ...(entryType === 'IP_ADDRESSES'
      ? { ranges: overrides }
      : { texts: overrides.map((text) => ({ kind, text, ignoreCase: ignoreCase || undefined })) }),
  });
  return [blacklist ? listed : not(listed), listRefusal(params)];
}

/** Either what the proxy refuses, or why it must ask. */
function denialsOf(db: Database, live: Live): Denial[] | string {
  const { whole, variants, match } = live;
  if (whole.staysRemote) return `of its annotation ${WAY_ANNOTATION}`;
  const perAction = (variants[0]?.rule.actions ?? []).map((_, at) => {
    const outcomes = variants.map(({ rule }) => refusedBy(db, rule.actions[at] as MixerAction));
    const refused = outcomes.map(([condition], index) =>
      condition.obstacle ? condition : allOf(variants[index]?.match as Condition, condition),
    );
    return [anyOf(refused), outcomes[0]?.[1]] as const;
  });
  const all = whole.isUndecidable ? [[match, undecided(whole.id)] as const] : perAction;
  const obstacle = match.obstacle ?? all.find(([condition]) => condition.obstacle)?.[0].obstacle;
  if (obstacle) return `the proxy cannot test ${obstacle}`;
  return all.flatMap(([{ may }, refusal]) =>
    may && refusal ? from(sourcesOf(live), { ...refusal, rule: whole.id, test: may }) : [],
  );
}

function whyEditsAreRemote({ whole, variants, match }: Live): string | undefined {
  const values = variants.flatMap(({ rule }) => rule.edits.flatMap((edit) => edit.values));
  if (whole.staysRemote) return `of the annotation ${WAY_ANNOTATION} on ${whole.id}`;
  if (match.obstacle) return `the proxy cannot test ${match.obstacle}`;
  const areFixed =
    variants.length === 1 && values.every((each) => isLiteral(each) && isHeaderValue(String(each.value)));
  return areFixed ? undefined : `a header's value in ${whole.id} differs from request to request`;
}

const readsOf = (rules: readonly Live[]): string[] =>
  unique(rules.flatMap(({ variants }) => variants.flatMap(({ rule }) => readsOfRule(rule))));

const headersReadBy = (rules: readonly Live[]): string[] =>
  readsOf(rules)
    .map(splitEntry)
    .flatMap(([map, key = '']) => (map === 'request.headers' ? key : []));

function mayLease({ phase, handler }: MixerAction): boolean {
  if (phase !== 'quota' || !isBuiltInAdapter(handler.adapter)) return phase === 'quota';
  return ((handler.params as QuotaParams).quotas ?? []).some((quota) =>
    [quota, ...(quota.overrides ?? [])].some(
      ({ validDuration = quota.validDuration }) => !millisecondsOf(validDuration),
    ),
  );
}

function remoteOf(site: Site, phase: Phase, asked: readonly Live[], editing: readonly Live[] = []): Remote | undefined {
  const all = [...asked, ...editing];
  if (!all.length) return undefined;
  const facts = readsOf(all).flatMap((name) => originOf(name, site, phase === 'report')?.facts ?? []);
  const keys = all.flatMap(({ whole }) => readsOfRule(whole).map((name) => ownKey(name, site)));
  const own = Object.fromEntries(Object.entries(site.own).filter(([key]) => keys.includes(key)));
  const ids = (rules: readonly Live[]): ObjectId[] => rules.map(({ whole }) => whole.id);
  const cleared = editing.flatMap(({ whole }) => whole.edits.filter(({ on, clears }) => on === 'response' && clears));
  return from(all.map(sourcesOf), {
    gate: anyOf([...new Set(all)].map(({ match }) => match)).may,
    ticket: { ...site, own, rules: ids(asked), edits: nonEmpty(ids(editing)) },
    facts: uniqueBy(facts, ({ name }) => name).sort((a, b) => compareText(a.name, b.name)),
    releases: phase === 'quota' && all.some(({ whole }) => whole.actions.some(mayLease)),
    removals: [...new Set(cleared.map(({ name }) => name))],
  });
}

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
