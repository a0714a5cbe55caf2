// The rules for one path, in the order in which nginx and ALB take their steps.
import { present } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { equal } from '../../base/equal.ts';
import { from } from '../../base/origin.ts';
import { groupOf } from './alb/group.ts';
import type { Candidate } from './candidates.ts';
import { sourceRanges } from './filters.ts';
import type { HttpRule } from './lowered.ts';
import { canaryVariants } from './nginx/canary.ts';
import { type ClientCertificates, WITHOUT_CERTIFICATE } from './nginx/client-certificates.ts';
import { askService } from './nginx/external-auth.ts';
import { rewriting } from './nginx/rewrite.ts';
import { matchesOf } from './path-match.ts';
import { ANY_HOST } from './paths.ts';
import { addressesIn, anyOf, authority, glob, isIpv4Range, literal, literalHead, somewhere } from './patterns.ts';
import type { Settings } from './plan.ts';
import { CLIENT_ADDRESS, type Condition, inEnvoy, join, narrow, refusal, type Variant, vary } from './rules.ts';
import { destinationOf, type Upstream, withPolicy } from './upstream.ts';

/** What a path's rules need to know of its host. */
export interface HostFacts {
  readonly ports: readonly number[];
  readonly securePorts: readonly number[];
  /** An Ingress asked for TLS on this host. */
  readonly wantsTls: boolean;
  readonly clientCertificates?: ClientCertificates;
  /** The backend of a path on this host. */
  upstreamAt(path: string): Upstream | undefined;
  /** Records that a rule sends requests there. */
  use(upstream: Upstream, owner: Settings): void;
}

const ACME_CHALLENGE = '/.well-known/acme-challenge';

export function isGuarded(db: Database, { owner: { nginx, alb, refusal } }: Candidate): boolean {
  const group = alb && groupOf(db, alb.group);
  return !!(refusal || nginx.access || nginx.clientCertificates || group?.firewalls.length || group?.closedBy.length);
}

function hostCondition({ host, hosts, conditions }: Candidate['entry']): Condition | undefined {
  if (!conditions || !hosts.includes(ANY_HOST) || !(conditions.hosts.length + conditions.hostRegexes.length))
    return undefined;
  const names = [...(host === ANY_HOST ? [] : [host]), ...conditions.hosts].map((each) => glob(each));
  return { header: [':authority', { regex: authority(anyOf([...names, ...conditions.hostRegexes.map(somewhere)])) }] };
}

/** None if the authentication service is not to be found. */
function accessVariants(
  { owner }: Candidate,
  facts: HostFacts,
  firewall: Parameters<typeof sourceRanges>[1],
): Variant[] | undefined {
  const { access } = owner.nginx;
  if (!access) return [{}];
  const { allowed, denied, rangeSource, basic, external, anySuffices } = access;
  const upstream = external && (external.upstream ?? facts.upstreamAt(external.path));
  if (external && !upstream) return undefined;
  if (upstream) facts.use(upstream, owner);
  const asks = join(basic, external && upstream && askService(external, upstream));
  const ranges = sourceRanges(rangeSource, present([allowed, ...firewall]), denied);
  if (!anySuffices || !allowed || !(basic || external)) return [{ part: join(ranges, asks) }];
  const trusted = allowed.filter(isIpv4Range);
  const rest = { part: join(sourceRanges(rangeSource, firewall, denied), asks) };
  return trusted.length
    ? [{ when: { header: [CLIENT_ADDRESS, { regex: addressesIn(trusted) }] }, part: ranges }, rest]
    : [rest];
}

const upToLastSlash = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);

function forwardVariants(
  { owner, entry, match, canary }: Candidate,
  facts: HostFacts,
): { part: HttpRule; variants?: readonly Variant[] } {
  const { connection, balancing = canary?.owner.nginx.balancing } = owner.nginx;
  const path = match.type === 'regex' ? upToLastSlash(literalHead(match.text)) : (entry.path?.path ?? '/');
  const usualPath = /^\/[!-:<-~]*$/.test(path) ? path : '/';
  const hashPolicy = balancing?.hashes?.map((hash) =>
    hash.cookie?.ttl ? { ...hash, cookie: { ...hash.cookie, path: hash.cookie.path ?? usualPath } } : hash,
  );
  const part = join(entry.action, hashPolicy && inEnvoy(balancing?.hashes, { route: { hashPolicy } }));
  const [other] = canary?.entry.upstreams ?? [];
  if (!other || !canary?.owner.nginx.canary || entry.upstreams.length !== 1) return { part, variants: entry.variants };
  const upstream = withPolicy(other, connection, canary.owner.nginx.balancing ? undefined : balancing?.policy);
  facts.use(upstream, canary.owner);
  const route = [{ destination: destinationOf(upstream, canary.entry.backend), weight: 100 }];
  const affinity = hashPolicy?.find(({ cookie }) => cookie?.ttl)?.cookie;
  return { part, variants: canaryVariants(canary.owner.nginx.canary, entry.action, { route }, affinity) };
}

export function rulesOf(db: Database, candidate: Candidate, facts: HostFacts): HttpRule[] {
  const { owner, entry, match } = candidate;
  const { nginx, alb } = owner;
  const guarded = isGuarded(db, candidate);
  if (match.type === 'invalid' && !guarded) return [];
  const own =
    owner.dialect === 'alb' && alb
      ? alb.listeners
      : facts.ports.map((port) => ({ port, isSecure: facts.securePorts.includes(port) }));
  const ports = own.filter((each) => !equal(each, entry.leadsTo)).map(({ port }) => port);
  const base = narrow(
    from(entry.path ?? entry.backend, { match: matchesOf(match, entry, guarded) }),
    hostCondition(entry),
    ...(entry.conditions?.others ?? []),
    facts.ports.some((port) => !ports.includes(port)) && { ports },
  );
  const step = (part: HttpRule | undefined, ...when: (Condition | undefined)[]): HttpRule[] =>
    part ? [narrow(join(base, part), ...when)] : [];

  const group = alb && groupOf(db, alb.group);
  const allowed = (group?.firewalls ?? [])
    .filter((each) => each.ports.some((port) => ports.includes(port)))
    .map((each) => each.allowed);
  const firewall = sourceRanges(group?.source, allowed);
  const certificates = facts.clientCertificates;
  const access = accessVariants(candidate, facts, allowed);
  const isUnchecked =
    (certificates && !certificates.authority) ||
    (nginx.clientCertificates && !equal(nginx.clientCertificates, certificates));
  if (!access || owner.refusal || group?.closedBy.length || isUnchecked || match.type === 'invalid') {
    return step(refusal([owner.refusal?.source, certificates?.source, group?.source]));
  }

  const plainPorts = ports.filter((port) => !facts.securePorts.includes(port));
  const { sslRedirect } = nginx;
  const redirects =
    sslRedirect && (sslRedirect.when === 'always' || facts.wantsTls) && !match.text.startsWith(ACME_CHALLENGE);
  const toHttps = (source: object | undefined, redirectCode: number, port?: number): HttpRule =>
    join(from(source, { redirect: from(source, { scheme: 'https', redirectCode, port }) }), firewall);
  const pattern = match.type === 'regex' ? match.text : literal(match.text);
  const rewrites = nginx.rewrite && entry.path && nginx.rewrite.target.path !== entry.path.path;
  const rewrite = rewrites ? rewriting(nginx.rewrite, pattern) : undefined;
  const redirect = nginx.redirect ?? (rewrite?.redirect && rewrite);
  const first = [
    ...step(group?.sslPort ? toHttps(group.source, 301, group.sslPort) : undefined, { ports: plainPorts }),
    ...step(redirects ? toHttps(sslRedirect.source, 308) : undefined, {
      ports: plainPorts,
      header: ['x-forwarded-proto', { exact: 'http' }],
    }),
    ...step(certificates?.otherwise, WITHOUT_CERTIFICATE),
  ];
  if (redirect) return [...first, ...step(join(redirect, firewall))];
  if (!entry.action.route) return [...first, ...vary(join(base, entry.action, firewall), access)];

  for (const upstream of entry.upstreams) facts.use(upstream, owner);
  const { cors, bodyLimit } = nginx;
  const { part, variants } = forwardVariants(candidate, facts);
  const origins = cors && (cors.allowed ? [{ when: cors.allowed, part: cors.part }, {}] : [{ part: cors.part }]);
  const forward = join(base, part, nginx.proxying, rewrite, firewall);
  return [
    ...first,
    ...step(cors && join(cors.preflight, firewall), { header: [':method', { exact: 'OPTIONS' }] }, cors?.allowed),
    ...step(bodyLimit?.answer, bodyLimit?.exceeded),
    ...vary(forward, variants, access, certificates?.variants, origins, nginx.rateLimits, bodyLimit?.variants),
  ];
}
