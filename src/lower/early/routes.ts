// The RouteRules of one host as VirtualServices.
import { present, unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import { idOf, type Resource, type ResourceOf } from '../../resources/kinds.ts';
import type { Match } from '../ingress/lowered.ts';
import { type HttpRoute, httpRouteOf } from './http-rule.ts';
import { type Idle, leadingNamespace, loweredFrom } from './lowered.ts';
import { covers, matchOf } from './match.ts';
import { nameFields } from './names.ts';
import { egressServicesFor, type RouteRule } from './tables.ts';
import { shareFor } from './targets.ts';

interface Candidate {
  readonly rule: RouteRule;
  readonly match: Match;
}

const precedenceOf = ({ rule }: Candidate): number => rule.spec.precedence ?? 0;
const takesAll = ({ match }: Candidate): boolean => covers(match, {});

/** Early Istio left ties open. Here a rule with conditions comes first, and then the older one. */
const byPrecedence = (a: Candidate, b: Candidate): number =>
  precedenceOf(b) - precedenceOf(a) || Number(takesAll(a)) - Number(takesAll(b));

function candidateOf(db: Database, rule: RouteRule, leader: string | undefined, idle: Idle[]): Candidate | undefined {
  const match = matchOf(db, rule);
  const { namespace } = rule.metadata;
  const about = { object: idOf(rule), path: ['spec', 'match'] };
  if (typeof match === 'string')
    idle.push({ ...about, why: match, help: 'match on a Service that selects the callers, or on headers' });
  else if (namespace === leader || (match.sourceNamespace ?? namespace) === namespace) return { rule, match };
  else
    idle.push({
      ...about,
      why: `the rules of ${leader} route this host for callers outside ${namespace}`,
      help: `move it to ${leader}`,
    });
  return undefined;
}

/** Leaves out the rules that an earlier one hides, and reports those of `namespace`. */
function reachable(candidates: readonly Candidate[], namespace: string, idle: Idle[]): Candidate[] {
  const kept: Candidate[] = [];
  for (const candidate of candidates.toSorted(byPrecedence)) {
    const hider = kept.find(({ match }) => covers(match, candidate.match));
    if (!hider) kept.push(candidate);
    else if (candidate.rule.metadata.namespace === namespace) {
      const why = `${idOf(hider.rule)} takes all its requests, with precedence ${precedenceOf(hider)} against ${precedenceOf(candidate)}`;
      const help = `remove it, or give it a precedence above ${precedenceOf(hider)}`;
      idle.push({ object: idOf(candidate.rule), path: ['spec', 'precedence'], why, help });
    }
  }
  return kept;
}

/** One for each namespace that has rules. Requests that no rule takes go to all of the service, as they did. */
export function virtualServicesOf(
  db: Database,
  host: string,
  rules: readonly RouteRule[],
  idle: Idle[],
): ResourceOf<'VirtualService'>[] {
  const leader = leadingNamespace(host, rules);
  const candidates = present(rules.map((rule) => candidateOf(db, rule, leader, idle)));
  const [service] = egressServicesFor(db, host);
  const namespaces = unique(
    [...candidates.map(({ rule }) => rule), ...present([service])].map(({ metadata }) => metadata.namespace),
  );
  return namespaces.map((namespace) => {
    const applying = candidates.filter(({ rule }) => [namespace, leader].includes(rule.metadata.namespace));
    const kept = reachable(applying, namespace, idle);
    const first = (kept[0]?.rule ?? service) as Resource;
    const naming = kept[0] ? nameFields(kept[0].rule.spec, 'destination') : field(service?.spec, 'externalName');
    const rest: HttpRoute = from(naming, { name: 'default', route: [shareFor(db, from(naming, { host }), false)] });
    const http = kept.map(({ rule, match }) => httpRouteOf(db, rule, match));
    const isPrivate = namespace !== leader && candidates.some(({ rule }) => rule.metadata.namespace === leader);
    return loweredFrom(
      first,
      'VirtualService',
      { name: host, namespace },
      {
        ...from(naming, { hosts: [host], exportTo: isPrivate ? ['.'] : undefined }),
        http: kept.some(takesAll) ? http : [...http, rest],
      },
    );
  });
}
