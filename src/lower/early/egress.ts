// The EgressRules and ExternalName Services of one outside host as ServiceEntries, and the TLS that sidecars start for it.
import { groupBy, uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { FieldPath } from '../../base/diagnostic.ts';
import { field, from, type Source } from '../../base/origin.ts';
import { egressScheme } from '../../resources/early/routing-rules.ts';
import { isWildcard } from '../../resources/host.ts';
import { idOf, type ResourceOf } from '../../resources/kinds.ts';
import { objects } from '../../resources/objects.ts';
import { isHttp, parseProtocol } from '../../resources/protocol.ts';
import { type Idle, loweredFrom } from './lowered.ts';
import type { Common } from './policies.ts';
import { type EgressRule, egressRulesFor, egressServicesFor, isForAddresses } from './tables.ts';

interface Opening {
  readonly resource: EgressRule | ResourceOf<'Service'>;
  readonly naming: Source;
  readonly path: FieldPath;
  readonly port: number;
  /** `HTTPS` is plain HTTP from the application, and TLS from the sidecar. */
  readonly protocol: string;
  readonly source: Source;
}

function openingsOf(db: Database, host: string): Opening[] {
  const ofRules = egressRulesFor(db, host).flatMap((resource) =>
    resource.spec.ports.map((source, at) => {
      const naming = field(resource.spec.destination, 'service');
      return {
        resource,
        naming,
        path: ['spec', 'ports', at],
        port: source.port,
        protocol: source.protocol.toUpperCase(),
        source,
      };
    }),
  );
  const ofServices = egressServicesFor(db, host).flatMap((resource) =>
    (resource.spec.ports ?? []).flatMap((source, at) => {
      const protocol = egressScheme(source.name)?.toUpperCase();
      const naming = field(resource.spec, 'externalName');
      return protocol ? { resource, naming, path: ['spec', 'ports', at], port: source.port, protocol, source } : [];
    }),
  );
  return [...ofRules, ...ofServices];
}

const writtenEntries = objects('ServiceEntry').index(({ loweredFrom, spec }) =>
  loweredFrom ? [] : (spec.hosts ?? []),
);

/** One for each port. Where they disagree about TLS it is started, so that nothing leaves in plain text by accident. */
function settle(db: Database, host: string, openings: readonly Opening[], idle: Idle[]): Opening[] {
  return [...groupBy(openings, ({ port }) => port)].flatMap(([port, rivals]) => {
    const opaque = writtenEntries(db, host).find(({ spec }) =>
      spec.ports?.some(({ number, protocol }) => number === port && !isHttp(parseProtocol(protocol))),
    );
    const winner = opaque ? undefined : (rivals.find(({ protocol }) => protocol === 'HTTPS') ?? rivals[0]);
    const other = opaque ?? (winner as Opening).resource;
    for (const { resource, path } of rivals.filter(({ protocol }) => protocol !== winner?.protocol)) {
      const why = `${idOf(other)} gives port ${port} of ${host} another protocol`;
      idle.push({ object: idOf(resource), path, why, help: 'keep that port in only one of the two' });
    }
    return winner ?? [];
  });
}

function tlsFor(host: string, { naming, source, port }: Opening): Common['tlsPorts'][number] {
  const name = host.replace(/\.$/, '');
  // Without a name here, each request's own host is sent and checked.
  const names = isWildcard(host) ? {} : from(naming, { sni: name, subjectAltNames: [name] });
  return from(source, { port: from(source, { number: port }), tls: { ...from(source, { mode: 'SIMPLE' }), ...names } });
}

export interface Egress extends Pick<Common, 'first' | 'tlsPorts'> {
  readonly entries: readonly ResourceOf<'ServiceEntry'>[];
}

/** Each namespace's entry has every port, since a client sees only one entry for a host. */
export function egressOf(db: Database, host: string, idle: Idle[]): Egress {
  const openings = openingsOf(db, host);
  const settled = settle(db, host, openings, idle);
  const ports = settled.map(({ port: number, protocol, source }) => {
    const spoken = protocol === 'HTTPS' ? 'HTTP' : protocol;
    return from(source, { number, name: `${spoken.toLowerCase()}-${number}`, protocol: spoken });
  });
  const owners = ports.length ? uniqueBy(openings, ({ resource }) => resource.metadata.namespace) : [];
  const entries = owners.map(({ resource, naming }) => {
    const addresses =
      resource.kind === 'EgressRule' && isForAddresses(resource.spec) ? [resource.spec.destination.service] : undefined;
    const resolution = addresses || isWildcard(host) ? undefined : 'DNS';
    const metadata = { name: host, namespace: resource.metadata.namespace };
    return loweredFrom(resource, 'ServiceEntry', metadata, {
      ...from(naming, { hosts: [host], addresses, resolution }),
      ...from(ports, { ports }),
    });
  });
  const secured = settled.filter(({ protocol }) => protocol === 'HTTPS');
  return { entries, first: secured[0], tlsPorts: secured.map((each) => tlsFor(host, each)) };
}
