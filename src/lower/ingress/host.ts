// One host, by the Kubernetes specification: a Gateway, a VirtualService, and what those need.
import { present, uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { from, type Origin, type Source } from '../../base/origin.ts';
import type { Resource, ResourceOf } from '../../resources/kinds.ts';
import { copyOf } from './certificates.ts';
import { digest, lowered, type Server, type ServerTls, USES_FILTERS, virtualServiceFor } from './lowered.ts';
import { membersAt } from './plan.ts';
import { type Site, siteOf } from './site.ts';
import { siteRules } from './site-rules.ts';
import { destinationOf, objectsFor } from './upstream.ts';

function terminationOf(
  { certificate, clientCertificates, gateway }: Site,
  origin: Origin,
): { tls: ServerTls; secrets: Resource[] } {
  const { authority, depth = 0, source } = clientCertificates ?? {};
  const secret = certificate?.secret && copyOf(certificate.secret, 'certificate', gateway.namespace, origin);
  const trusted = authority && copyOf(authority, 'authority', gateway.namespace, origin);
  const tls: ServerTls = from([certificate?.source, source], {
    // A client without a certificate gets as far as the routes, which can tell it why it is refused.
    mode: trusted ? 'OPTIONAL_MUTUAL' : 'SIMPLE',
    credentialName: secret?.metadata.name ?? certificate?.secretName,
    caCertCredentialName: trusted?.metadata.name,
    // Envoy counts the root, and nginx does not.
    maxVerifyDepth: trusted && depth + 1,
  });
  return { tls, secrets: present([secret, trusted]) };
}

function serversOf(site: Site, tls: ServerTls, source: Source): Server[] {
  const { host, gateway, listeners, certificate, clientCertificates, passthrough } = site;
  return listeners.map(({ port: number, isSecure }): Server => {
    const protocol = !isSecure ? 'HTTP' : passthrough ? 'TLS' : 'HTTPS';
    const port = { number, protocol, name: `${protocol.toLowerCase()}-${number}` };
    const server = from(source, { port, hosts: [host] });
    if (protocol !== 'HTTPS') return isSecure ? { ...server, tls: {} } : server;
    // A host that checks clients must not be reachable over another host's handshake.
    const sharedRoute = clientCertificates ? undefined : `https.${number}.ingress.shared.${gateway.namespace}`;
    return { ...server, ...from(certificate?.source, { tls }), sharedRoute };
  });
}

function streamRoutesOf({ host, passthrough }: Site): ResourceOf<'VirtualService'>['spec']['tls'] {
  const upstream = passthrough?.entry.upstreams[0];
  if (!upstream) return undefined;
  const destination = destinationOf({ ...upstream, policy: undefined }, passthrough.entry.backend);
  return [
    from(passthrough.owner.nginx.passthrough?.source, { match: [{ sniHosts: [host] }], route: [{ destination }] }),
  ];
}

function lowerSite(db: Database, site: Site): Resource[] {
  const { host, gateway, first, candidates, certificate } = site;
  const { namespace, selector } = gateway;
  const needed: Resource[] = [];
  const http = siteRules(db, site, (upstream, { id }) => {
    needed.push(...objectsFor(upstream, gateway, { object: id, path: ['spec'] }));
  });
  const origin = certificate?.origin ?? { object: first.id, path: ['spec'] };
  const { tls, secrets } = terminationOf(site, origin);
  const hostSource = candidates[0]?.entry.hostSource ?? first.source;
  const servers = serversOf(site, tls, [hostSource, first.source]);

  const name = `ingress:${host}:${digest([host, selector])}`;
  // They are there before the first route needs them, as a changed listener reaches open connections only later.
  const usesFilters =
    candidates.some(({ owner }) => owner.dialect) || http.some(({ envoy }) => envoy?.typedPerFilterConfig);
  const annotations = usesFilters ? { [USES_FILTERS]: 'true' } : undefined;
  const routes = { gateways: [`${namespace}/${name}`], http, tls: streamRoutesOf(site) };
  return [
    lowered('Gateway', { name, namespace, annotations }, origin, { spec: { selector, servers } }),
    virtualServiceFor(first, host, { ...from(hostSource, { hosts: [host] }), ...routes }),
    ...secrets,
    ...needed,
  ];
}

export function lowerHost(db: Database, host: string): Resource[] {
  return uniqueBy(membersAt(db, host), ({ gateway }) => JSON.stringify(gateway)).flatMap(({ gateway }) => {
    const site = siteOf(db, host, gateway);
    return site ? lowerSite(db, site) : [];
  });
}
