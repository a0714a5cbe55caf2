// All the HTTP rules of one host.
import { present } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { from } from '../../base/origin.ts';
import { type HostFacts, isGuarded, rulesOf } from './candidate-rules.ts';
import { candidatesAt, fallbackAt, membersOn, servesAuth } from './candidates.ts';
import type { HttpRule } from './lowered.ts';
import { ANY_HOST, isWildcardHost } from './paths.ts';
import { authority, literal, SLASH } from './patterns.ts';
import { answer, type Condition, join, narrow } from './rules.ts';
import { certificateChecker, type Site } from './site.ts';

/** Envoy has resolved `..` between plain slashes. A backend might resolve one beside an encoded slash. */
const HIDDEN_STEP_UP = `.*${SLASH}(?:\\.|%2[eE]){1,2}(?:${SLASH}.*)?`;

function withStepUpGuard(db: Database, candidates: Site['candidates'], facts: HostFacts): HttpRule[] {
  const guardsPart = candidates.some((each) => !each.match.takesAll && isGuarded(db, each));
  return present([
    guardsPart && join({ match: [{ uri: { regex: HIDDEN_STEP_UP } }] }, answer(undefined, 400)),
    ...candidates.flatMap((each) => rulesOf(db, each, facts)),
  ]);
}

/** Envoy's wildcard takes any number of labels. A request with more than one is for no host that an Ingress names. */
function deeperRules(db: Database, { host, gateway }: Site, facts: HostFacts): HttpRule[] {
  const deeper: Condition = { header: [':authority', { regex: authority(`.*\\..*${literal(host.slice(1))}`) }] };
  const hasFallback = membersOn(db, host, gateway).some(({ fallback, namesHost }) => fallback && namesHost);
  const fallback = fallbackAt(db, hasFallback ? host : ANY_HOST, gateway);
  const candidates = present([...candidatesAt(db, ANY_HOST, gateway), fallback]);
  // This host's handshake checks certificates against its own CA or none, so theirs cannot be vouched for.
  const theirs = certificateChecker(db, ANY_HOST, gateway)?.nginx.clientCertificates;
  const others = {
    ...facts,
    wantsTls: false,
    clientCertificates: theirs ? { ...theirs, authority: undefined } : facts.clientCertificates,
    upstreamAt: upstreamAmong(candidates),
  };
  return [...withStepUpGuard(db, candidates, others), answer(undefined, 404)].map((rule) => narrow(rule, deeper));
}

const upstreamAmong =
  (candidates: Site['candidates']): HostFacts['upstreamAt'] =>
  (path) =>
    candidates.find((each) => each.entry.path && servesAuth(each, path))?.entry.upstreams[0];

/** Istio takes a rule without conditions for the last, and would not see those that only Envoy knows. */
function finished(rule: HttpRule): HttpRule[] {
  if (rule.match?.length === 0) return [];
  const isHidden =
    rule.envoy?.match && !rule.match?.every(({ method, authority, headers }) => method ?? authority ?? headers);
  return [isHidden ? narrow(rule, { header: [':method', { regex: '.+' }] }) : rule];
}

export function siteRules(db: Database, site: Site, use: HostFacts['use']): HttpRule[] {
  const { host, routedAs, candidates, listeners, wantsTls, clientCertificates } = site;
  if (site.redirects) return [from(site.first.source, { redirect: { authority: routedAs, redirectCode: 308 } })];
  const facts: HostFacts = {
    ports: listeners.map(({ port }) => port),
    securePorts: listeners.flatMap(({ port, isSecure }) => (isSecure ? [port] : [])),
    wantsTls,
    clientCertificates,
    upstreamAt: upstreamAmong(candidates),
    use,
  };
  const isOneLabel =
    isWildcardHost(host) && routedAs === host && candidates.some(({ owner }) => owner.dialect !== 'alb');
  const appRoot = candidates.find(({ owner }) => owner.nginx.appRoot)?.owner.nginx.appRoot;
  return present([
    ...(isOneLabel ? deeperRules(db, site, facts) : []),
    appRoot && join({ match: [{ uri: { exact: '/' } }] }, appRoot),
    ...withStepUpGuard(db, candidates, facts),
  ]).flatMap(finished);
}
