// One host, by the Kubernetes specification: a Gateway, a VirtualService, and what those need.
import { present, uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import type { Resource } from '../../resources/kinds.ts';
import { HTTP, HTTPS } from './alb/settings.ts';
import { type HostFacts, isGuarded, rulesOf } from './candidate-rules.ts';
import { type Candidate, candidatesAt, fallbackAt, membersOn, servesAuth } from './candidates.ts';
import { type Certificate, copyOf } from './certificates.ts';
import type { IngressGateway } from './classes.ts';
import {
  digest,
  type HttpRule,
  lowered,
  type Server,
  type ServerTls,
  USES_FILTERS,
  virtualServiceFor,
} from './lowered.ts';
import type { ClientCertificates } from './nginx/client-certificates.ts';
import { ANY_HOST, isWildcardHost, wildcardOver } from './paths.ts';
import { authority, literal, SLASH } from './patterns.ts';
import { type Member, membersAt } from './plan.ts';
import { answer, type Condition, join, narrow } from './rules.ts';
import { destinationOf, objectsFor } from './upstream.ts';

/** Envoy has resolved `..` between plain slashes. A backend might resolve one beside an encoded slash. */
const HIDDEN_STEP_UP = `.*${SLASH}(?:\\.|%2[eE]){1,2}(?:${SLASH}.*)?`;

const ownCertificate = query(
  'host certificate',
  (db, host: string, gateway: IngressGateway): Certificate | undefined => {
    const members = membersOn(db, host, gateway).filter(({ certificate }) => certificate);
    const rank = ({ certificate, entries }: Member): number => (certificate?.isDefault ? 2 : entries.length ? 0 : 1);
    return members.sort((a, b) => rank(a) - rank(b))[0]?.certificate;
  },
);

const hasRoutes = query('host has routes', (db, host: string, gateway: IngressGateway): boolean =>
  membersOn(db, host, gateway).some(({ entries, namesHost, fallback, nginx }) =>
    nginx.canary ? false : entries.length || (fallback && (namesHost || host === ANY_HOST)),
  ),
);

const withFallback = (db: Database, host: string, gateway: IngressGateway): Candidate[] =>
  present([...candidatesAt(db, host, gateway), fallbackAt(db, host, gateway)]);

/** Envoy's wildcard takes any number of labels. A request with more than one is for no host that an Ingress names. */
function deeperRules(db: Database, host: string, gateway: IngressGateway, facts: HostFacts): HttpRule[] {
  const deeper: Condition = { header: [':authority', { regex: authority(`.*\\..*${literal(host.slice(1))}`) }] };
  const others = {
    ...facts,
    wantsTls: false,
    clientCertificates: facts.clientCertificates ?? clientCertificatesAt(db, ANY_HOST, gateway),
  };
  const owner = membersOn(db, host, gateway).find(({ fallback, namesHost }) => fallback && namesHost);
  const candidates = [...candidatesAt(db, ANY_HOST, gateway), fallbackAt(db, owner ? host : ANY_HOST, gateway)];
  return [...present(candidates).flatMap((each) => rulesOf(db, each, others)), answer(undefined, 404)].map((rule) =>
    narrow(rule, deeper),
  );
}

const clientCertificatesAt = (db: Database, host: string, gateway: IngressGateway): ClientCertificates | undefined =>
  membersOn(db, host, gateway).find(({ nginx, namesHost }) => nginx.clientCertificates && namesHost)?.nginx
    .clientCertificates;

/** Istio takes a rule without conditions for the last, and would not see those that only Envoy knows. */
function finished(rule: HttpRule): HttpRule[] {
  if (rule.match?.length === 0) return [];
  const isHidden =
    rule.envoy?.match && !rule.match?.every(({ method, authority, headers }) => method ?? authority ?? headers);
  return [isHidden ? narrow(rule, { header: [':method', { regex: '.+' }] }) : rule];
}

function lowerOn(
  db: Database,
  host: string,
  gateway: IngressGateway,
  members: readonly [Member, ...Member[]],
): Resource[] {
  const isRouted = hasRoutes(db, host, gateway);
  const named = isRouted ? undefined : members.find(({ otherName }) => otherName);
  const wider = host === ANY_HOST ? [] : present([wildcardOver(host), ANY_HOST]);
  const own = ownCertificate(db, host, gateway);
  if (!isRouted && !named && !own) return [];
  // A host that only `spec.tls` names gets the rules that its requests would have met without it.
  const routedAs = isRouted
    ? host
    : (named?.otherName?.of ?? wider.find((each) => hasRoutes(db, each, gateway)) ?? host);
  const certificate = own ?? present(wider.map((each) => ownCertificate(db, each, gateway)))[0];
  const candidates = withFallback(db, routedAs, gateway);
  const owners = candidates.map(({ owner }) => owner);
  const clientCertificates = clientCertificatesAt(db, routedAs, gateway);
  const passed = candidates.find(
    ({ owner, match }) => owner.nginx.passthrough && !owner.refusal && match.takesAll && host !== ANY_HOST,
  );
  const passthrough = clientCertificates ? undefined : passed;

  const usual = certificate || passthrough ? [HTTP, HTTPS] : [HTTP];
  const wanted = (owners.length ? owners : members).flatMap(({ dialect, alb }) =>
    dialect === 'alb' && alb ? alb.listeners : usual,
  );
  const listeners = uniqueBy(wanted, ({ port }) => port).filter(
    ({ isSecure }) => !isSecure || certificate || passthrough,
  );
  const needed: Resource[] = [];
  const facts: HostFacts = {
    ports: listeners.map(({ port }) => port),
    securePorts: listeners.flatMap(({ port, isSecure }) => (isSecure ? [port] : [])),
    wantsTls: (own !== undefined && !own.isDefault) || passthrough !== undefined,
    clientCertificates,
    upstreamAt: (path) => candidates.find((each) => each.entry.path && servesAuth(each, path))?.entry.upstreams[0],
    use: (upstream, { id }) => void needed.push(...objectsFor(upstream, gateway, { object: id, path: ['spec'] })),
  };
  const first = members.find(({ entries, nginx }) => entries.length && !nginx.canary) ?? members[0];
  const appRoot = owners.find(({ nginx }) => nginx.appRoot)?.nginx.appRoot;
  const guardsPart = candidates.some((each) => !each.match.takesAll && isGuarded(db, each));
  const http: HttpRule[] = named?.otherName?.redirects
    ? [from(named.source, { redirect: { authority: routedAs, redirectCode: 308 } })]
    : present([
        ...(isWildcardHost(host) && routedAs === host && owners.some(({ dialect }) => dialect !== 'alb')
          ? deeperRules(db, host, gateway, facts)
          : []),
        guardsPart && join({ match: [{ uri: { regex: HIDDEN_STEP_UP } }] }, answer(undefined, 400)),
        appRoot && join({ match: [{ uri: { exact: '/' } }] }, appRoot),
        ...candidates.flatMap((each) => rulesOf(db, each, facts)),
      ]).flatMap(finished);

  const { namespace, selector } = gateway;
  const origin = certificate?.origin ?? { object: first.id, path: ['spec'] };
  const secret = certificate?.secret && copyOf(certificate.secret, 'certificate', namespace, origin);
  const trusted = clientCertificates?.authority && copyOf(clientCertificates.authority, 'authority', namespace, origin);
  const tls: ServerTls = from([certificate?.source, clientCertificates?.source], {
    // A client without a certificate gets as far as the routes, which can tell it why it is refused.
    mode: trusted ? 'OPTIONAL_MUTUAL' : 'SIMPLE',
    credentialName: secret?.metadata.name ?? certificate?.secretName,
    caCertCredentialName: trusted?.metadata.name,
    // Envoy counts the root, and nginx does not.
    maxVerifyDepth: trusted && clientCertificates && clientCertificates.depth + 1,
  });
  const hostSource = candidates[0]?.entry.hostSource ?? first.source;
  const servers = listeners.map(({ port: number, isSecure }): Server => {
    const protocol = !isSecure ? 'HTTP' : passthrough ? 'TLS' : 'HTTPS';
    const server = from([hostSource, first.source], {
      port: { number, protocol, name: `${protocol.toLowerCase()}-${number}` },
      hosts: [host],
    });
    if (protocol !== 'HTTPS') return isSecure ? { ...server, tls: {} } : server;
    // A host that checks clients must not be reachable over another host's handshake.
    const sharedRoute = clientCertificates ? undefined : `https.${number}.ingress.shared.${namespace}`;
    return { ...server, ...from(certificate?.source, { tls }), sharedRoute };
  });
  const [through] = passthrough?.entry.upstreams ?? [];
  const bare = through && { ...through, policy: undefined };
  const streams = bare && [
    from(passthrough?.owner.nginx.passthrough?.source, {
      match: [{ sniHosts: [host] }],
      route: [{ destination: destinationOf(bare, passthrough?.entry.backend) }],
    }),
  ];

  const name = `ingress:${host}:${digest([host, selector])}`;
  // They are there before the first route needs them, as a changed listener reaches open connections only later.
  const usesFilters = owners.some(({ dialect }) => dialect) || http.some(({ envoy }) => envoy?.typedPerFilterConfig);
  const annotations = usesFilters ? { [USES_FILTERS]: 'true' } : undefined;
  const routes = { ...from(hostSource, { hosts: [host] }), gateways: [`${namespace}/${name}`], http, tls: streams };
  return present<Resource>([
    lowered('Gateway', { name, namespace, annotations }, origin, { spec: { selector, servers } }),
    virtualServiceFor(first, host, routes),
    secret,
    trusted,
    ...needed,
  ]);
}

export function lowerHost(db: Database, host: string): Resource[] {
  const gateways = uniqueBy(membersAt(db, host), ({ gateway }) => digest(gateway)).map(({ gateway }) => gateway);
  return gateways.flatMap((gateway) => lowerOn(db, host, gateway, membersOn(db, host, gateway) as [Member]));
}
