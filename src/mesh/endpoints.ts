import { concatenated } from '../base/chunks.ts';
import { compareText, nonEmpty, unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { condition, field, fieldOfEach, from } from '../base/origin.ts';
import { firewall, query } from '../base/query.ts';
import type { Endpoint } from './endpoint.ts';
import { entryEndpoints } from './entry-endpoints.ts';
import { entriesWithHost, entryServices } from './entry-services.ts';
import { parseServiceHost } from './host.ts';
import { selectedEndpoints, sliceEndpoints } from './kubernetes-endpoints.ts';
import { objects } from './objects.ts';
import type { Service } from './service.ts';
import { definitionsOf } from './services.ts';
import { meshSettings } from './settings.ts';
import { withAliases } from './spiffe.ts';

function fromEntries(db: Database, host: string, namespace: string): Endpoint[] {
  const entries = entriesWithHost(db, host);
  if (!entries.length) return [];
  const servedPorts = new Set<number | undefined>();
  return entries
    .filter(({ metadata }) => metadata.namespace === namespace)
    .sort((a, b) => compareText(a.metadata.name, b.metadata.name))
    .flatMap((entry) =>
      entryServices(db, entry).flatMap((service) => (service.host === host ? { entry, service } : [])),
    )
    .flatMap(({ entry, service }) =>
      entryEndpoints(db, entry, host).filter(({ entryPort }) => {
        // Envoy's logical DNS cluster takes exactly one endpoint.
        const surplus = service.resolution === 'dns-round-robin' && servedPorts.has(entryPort);
        servedPorts.add(entryPort);
        return !surplus;
      }),
    );
}

function fromKubernetes(db: Database, host: string, namespace: string): (readonly Endpoint[])[] {
  const parts = parseServiceHost(host);
  if (parts?.namespace !== namespace) return [];
  const service = objects('Service').named(db, namespace, parts.name);
  return [sliceEndpoints(db, namespace, parts.name), service ? selectedEndpoints(db, service) : []];
}

/** All definitions of a host in one namespace pool their endpoints. */
export const hostEndpoints = query('hostEndpoints', (db, host: string, namespace: string): readonly Endpoint[] =>
  concatenated([fromEntries(db, host, namespace), ...fromKubernetes(db, host, namespace)]),
);

/** The endpoints of one service port, whatever their health. */
export function endpointsOf(db: Database, service: Service, port: number): Endpoint[] {
  // Kubernetes' endpoints go by the port's name, which istiod takes from the newest definition that has the port.
  const namesIn = ({ ports }: Service): string[] => ports.flatMap((each) => (each.port === port ? each.name : []));
  const newest = definitionsOf(db, service.host).findLast(
    (each) => each.namespace === service.namespace && namesIn(each).length,
  );
  const names = namesIn(newest ?? service);
  return hostEndpoints(db, service.host, service.namespace).filter(({ entryPort, portName }) =>
    entryPort === undefined ? names.includes(portName) : entryPort === port,
  );
}

export const endpointAddresses = query('endpointAddresses', (db, service: Service, port: number): readonly string[] =>
  endpointsOf(db, service, port).map(({ address }) => address),
);

/** The identities that a client accepts from the servers of a host. */
export const serverIdentities = firewall(
  'serverIdentities',
  (db, host: string, namespace: string): Pick<Service, 'identities'> => {
    const workloads = hostEndpoints(db, host, namespace).map(({ workload }) => workload);
    // Of several definitions, istiod keeps only what the newest states.
    const newest = definitionsOf(db, host).findLast((service) => service.namespace === namespace);
    const settings = meshSettings(db);
    const identities = new Set(newest?.identities);
    for (const { identity } of workloads) if (identity) identities.add(identity);
    const aliased = [...identities].flatMap((identity) => withAliases(identity, settings.trustDomainAliases ?? []));
    const selected = Object.keys(newest?.selector ?? {});
    return from(
      [
        fieldOfEach(workloads, 'identity'),
        field(newest, 'identities'),
        field(settings, 'trustDomainAliases'),
        condition([field(newest, 'selector'), workloads.map(({ labels }) => field(labels, ...selected))]),
      ],
      { identities: nonEmpty(unique(aliased).sort()) },
    );
  },
);
