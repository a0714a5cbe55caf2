// What is settled about one host on one gateway before its rules are written: whose paths, which ports, what TLS.
import { present, uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { query } from '../../base/query.ts';
import type { Listener } from './alb/actions.ts';
import { HTTP, HTTPS } from './alb/settings.ts';
import { type Candidate, candidatesAt, fallbackAt, membersOn } from './candidates.ts';
import type { Certificate } from './certificates.ts';
import type { IngressGateway } from './gateways.ts';
import type { ClientCertificates } from './nginx/client-certificates.ts';
import { ANY_HOST, wildcardOver } from './paths.ts';
import type { Member } from './plan.ts';

export interface Site {
  readonly host: string;
  readonly gateway: IngressGateway;
  /** The Ingress after which its objects are named. */
  readonly first: Member;
  /** The host whose paths it has. That is another for an alias, and for a host that only `spec.tls` names. */
  readonly routedAs: string;
  /** It only redirects to `routedAs`. */
  readonly redirects: boolean;
  readonly candidates: readonly Candidate[];
  readonly listeners: readonly Listener[];
  readonly certificate?: Certificate;
  /** An Ingress asked for TLS on this very host. */
  readonly wantsTls: boolean;
  readonly clientCertificates?: ClientCertificates;
  /** The path whose backend gets the TLS connections as they are. */
  readonly passthrough?: Candidate;
}

const ownCertificate = query(
  'host certificate',
  (db, host: string, gateway: IngressGateway): Certificate | undefined => {
    const members = membersOn(db, host, gateway).filter(({ certificate }) => certificate);
    const rank = ({ certificate, entries }: Member): number => (certificate?.isDefault ? 2 : entries.length ? 0 : 1);
    return members.sort((a, b) => rank(a) - rank(b))[0]?.certificate;
  },
);

const hasRoutes = query('host has routes', (db, host: string, gateway: IngressGateway): boolean =>
  membersOn(db, host, gateway).some(
    ({ entries, namesHost, fallback, nginx }) =>
      !nginx.canary && (entries.length || (fallback && (namesHost || host === ANY_HOST))),
  ),
);

/** The Ingress that decides which client certificates a host takes. */
export function certificateChecker(db: Database, host: string, gateway: IngressGateway): Member | undefined {
  return membersOn(db, host, gateway).find(
    ({ nginx, namesHost, hasRules }) => nginx.clientCertificates && (namesHost || !hasRules),
  );
}

/** None if the gateway has nothing to do for the host. */
export function siteOf(db: Database, host: string, gateway: IngressGateway): Site | undefined {
  const members = membersOn(db, host, gateway);
  const first = members.find(({ entries, nginx }) => entries.length && !nginx.canary) ?? members[0];
  const isRouted = hasRoutes(db, host, gateway);
  const otherName = isRouted ? undefined : members.find((each) => each.otherName)?.otherName;
  const own = ownCertificate(db, host, gateway);
  if (!first || (!isRouted && !otherName && !own)) return undefined;

  const wider = host === ANY_HOST ? [] : present([wildcardOver(host), ANY_HOST]);
  const routedAs = isRouted ? host : (otherName?.of ?? wider.find((each) => hasRoutes(db, each, gateway)) ?? host);
  const certificate = own ?? present(wider.map((each) => ownCertificate(db, each, gateway)))[0];
  const candidates = present([...candidatesAt(db, routedAs, gateway), fallbackAt(db, routedAs, gateway)]);
  const clientCertificates = certificateChecker(db, routedAs, gateway)?.nginx.clientCertificates;
  const passthrough =
    clientCertificates || host === ANY_HOST || otherName?.redirects
      ? undefined
      : candidates.find(({ owner, match }) => owner.nginx.passthrough && !owner.refusal && match.takesAll);

  const hasTls = certificate !== undefined || passthrough !== undefined;
  const owners = candidates.length ? candidates.map(({ owner }) => owner) : members;
  const wanted = owners.flatMap(({ dialect, alb }) => (dialect === 'alb' && alb ? alb.listeners : [HTTP, HTTPS]));
  return {
    host,
    gateway,
    first,
    routedAs,
    redirects: otherName?.redirects ?? false,
    candidates,
    listeners: uniqueBy(wanted, ({ port }) => port).filter(({ isSecure }) => hasTls || !isSecure),
    certificate,
    wantsTls: (own !== undefined && !own.isDefault) || passthrough !== undefined,
    clientCertificates,
    passthrough,
  };
}
