// The paths that compete for one host's requests, in the order in which they are tried.
import { compareText, groupBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { equal } from '../../base/equal.ts';
import { query } from '../../base/query.ts';
import type { Entry } from './entry.ts';
import type { IngressGateway } from './gateways.ts';
import { type PathMatch, pathMatchOf } from './path-match.ts';
import { ANY_HOST } from './paths.ts';
import { literalHead } from './patterns.ts';
import { type Member, membersAt, type Settings } from './plan.ts';

export interface Candidate {
  readonly owner: Settings;
  readonly entry: Entry;
  readonly match: PathMatch;
  readonly canary?: { readonly owner: Settings; readonly entry: Entry };
}

export const membersOn = (db: Database, host: string, gateway: IngressGateway): Member[] =>
  membersAt(db, host).filter((member) => equal(member.gateway, gateway));

/** The Ingress, if any, that makes every path of its host a regex. */
function regexMaker(members: readonly Member[]): Member | undefined {
  return members.find(({ nginx: { usesRegex, rewrite }, entries }) =>
    entries.some(({ path }) => usesRegex || (rewrite && rewrite.target.path !== path?.path)),
  );
}

function bySpecification(members: readonly Member[]): Candidate[] {
  const isRegex = regexMaker(members) !== undefined;
  const all = members.flatMap((owner) => owner.entries.map((entry) => ({ owner, entry })));
  const canaries = all.filter(({ owner }) => owner.nginx.canary);
  const isCanaryOf = (main: Entry, { path }: Entry): boolean => (path?.path || '/') === (main.path?.path || '/');
  const candidates = all
    .filter(({ owner }) => !owner.nginx.canary)
    .map(({ owner, entry }) => ({
      owner,
      entry,
      match: pathMatchOf(entry, owner, isRegex),
      canary: canaries.find((each) => isCanaryOf(entry, each.entry)),
    }));
  // A final slash means nothing in a prefix, so it must not put one before the Exact path of the same name.
  const prefixes = new Set(candidates.flatMap(({ match }) => (match.type === 'elements' ? [match.text] : [])));
  const rankOf = ({ type, text, rank }: PathMatch): number =>
    type === 'exact' && prefixes.has(`${text}/`) ? rank + 2 : rank;
  return candidates.sort((a, b) => rankOf(b.match) - rankOf(a.match));
}

/** Within an Ingress's rule: exact paths, then prefixes from the longest, then the rest as written. */
function rankInRule({ path }: Entry): number {
  return path?.pathType === 'Exact'
    ? Number.MAX_SAFE_INTEGER
    : path?.pathType === 'Prefix'
      ? (path.path?.length ?? 0)
      : -1;
}

/** To ALB, a wildcard covers any number of labels, and a rule without a host is for every host. */
function hostsOver(host: string): string[] {
  const labels = host.split('.');
  const wildcards = labels.slice(1).map((_, at) => ['*', ...labels.slice(at + 1)].join('.'));
  return [...wildcards, ANY_HOST].filter((each) => each !== host);
}

const groupMembersOn = query('group members', (db, host: string, gateway: IngressGateway, group: string) =>
  membersOn(db, host, gateway).filter(({ dialect, alb }) => dialect === 'alb' && alb?.group === group),
);

function byGroupOrder(db: Database, host: string, gateway: IngressGateway, members: readonly Member[]): Candidate[] {
  const lists = [...groupBy(members, ({ alb }) => alb?.group ?? '')].map(([group, own]) => {
    const all = [...own, ...hostsOver(host).flatMap((wider) => groupMembersOn(db, wider, gateway, group))];
    const candidates = all.flatMap((owner) =>
      owner.entries.map((entry) => ({ owner, entry, match: pathMatchOf(entry, owner, false) })),
    );
    return [...new Map(candidates.map((each) => [`${each.owner.id} ${each.entry.at}`, each])).values()].sort(
      (a, b) =>
        (a.owner.alb?.order ?? 0) - (b.owner.alb?.order ?? 0) ||
        compareText(a.owner.id, b.owner.id) ||
        Number(a.entry.at[2]) - Number(b.entry.at[2]) ||
        rankInRule(b.entry) - rankInRule(a.entry) ||
        Number(a.entry.at[5]) - Number(b.entry.at[5]),
    );
  });
  // Each group had a load balancer to itself, so one's catch-all should not hide what the others can still serve.
  const cuts = lists.map((list) => list.findIndex(({ match, entry }) => match.takesAll && !entry.conditions) >>> 0);
  return [
    ...lists.flatMap((list, at) => list.slice(0, cuts[at])),
    ...lists.flatMap((list, at) => list.slice(cuts[at])),
  ];
}

export const candidatesAt = query(
  'ingress paths',
  (db, host: string, gateway: IngressGateway): readonly Candidate[] => {
    const members = membersOn(db, host, gateway).filter(({ entries }) => entries.length);
    const grouped = members.filter(({ dialect }) => dialect === 'alb');
    const others = members.filter(({ dialect }) => dialect !== 'alb');
    return [...bySpecification(others), ...byGroupOrder(db, host, gateway, grouped)];
  },
);

/** Whether an auth-url on the request's own host, with this path, would lead to a candidate. */
export const servesAuth = ({ match, owner, entry }: Candidate, path: string): boolean =>
  !owner.nginx.access?.external && entry.upstreams.length > 0 && path.startsWith(literalHead(match.text));

const asFallback = (owner: Settings | undefined): Candidate | undefined =>
  owner?.fallback && { owner, entry: owner.fallback, match: pathMatchOf(owner.fallback, owner, false) };

/** An Ingress that has nothing but a default backend comes first. ingress-nginx takes no other for unknown hosts. */
const commonFallbacks = query('default backends', (db, gateway: IngressGateway): readonly Settings[] =>
  membersOn(db, ANY_HOST, gateway)
    .filter(({ fallback, hasRules, dialect, nginx }) => fallback && !nginx.canary && (!hasRules || dialect !== 'nginx'))
    .map(({ entries: _, ...settings }) => settings)
    .sort((a, b) => Number(a.hasRules) - Number(b.hasRules)),
);

const fallbackCanary = query('default canary', (db, gateway: IngressGateway): Candidate['canary'] =>
  asFallback(membersOn(db, ANY_HOST, gateway).find(({ nginx, hasRules }) => nginx.canary && !hasRules)),
);

/** Where requests go that match no path. */
export function fallbackAt(db: Database, host: string, gateway: IngressGateway): Candidate | undefined {
  const members = membersOn(db, host, gateway).filter(
    ({ namesHost, entries, nginx }) => (namesHost || entries.length) && !nginx.canary,
  );
  const own = members.find(({ fallback }) => fallback);
  if (own) return asFallback(own);
  const serves = (other: Settings): boolean =>
    host === ANY_HOST ||
    members.some(({ dialect, alb }) =>
      dialect === 'alb'
        ? alb?.group === other.alb?.group
        : dialect !== 'nginx' && !other.hasRules && other.dialect !== 'alb',
    );
  const common = asFallback(commonFallbacks(db, gateway).find(serves));
  return common && !common.owner.hasRules ? { ...common, canary: fallbackCanary(db, gateway) } : common;
}
