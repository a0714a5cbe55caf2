// Envoy's first service discovery API, as early Istio served it.
import { uniqueBy } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import type { Endpoint } from '../mesh/endpoint.ts';
import { endpointsOf } from '../mesh/endpoints.ts';
import { serviceHost } from '../mesh/host.ts';
import { isIp } from '../mesh/ip.ts';
import { type Labels, selects } from '../mesh/labels.ts';
import type { Service } from '../mesh/service.ts';
import { allServices, servicesWithHost } from '../mesh/services.ts';

interface Host {
  readonly ip_address: string;
  readonly port: number;
  readonly tags?: { readonly az?: string; readonly load_balancing_weight?: number };
}

function hostOf({ address, port, workload: { locality, weight } }: Endpoint): Host {
  // The format has weights from 1 to 100.
  const tags = { az: locality || undefined, load_balancing_weight: weight ? Math.min(weight, 100) : undefined };
  return { ip_address: address, port, tags: locality || weight ? tags : undefined };
}

function hostsOf(db: Database, service: Service, portNames: readonly string[], versions: readonly Labels[]): Host[] {
  const endpoints = service.ports
    .filter(({ name }) => !portNames.length || portNames.includes(name))
    .flatMap(({ port }) => endpointsOf(db, service, port))
    .filter(({ address, health = 'healthy' }) => health === 'healthy' && isIp(address))
    .filter(({ workload }) => !versions.length || versions.some((labels) => selects(labels, workload.labels)));
  return uniqueBy(endpoints, ({ address, port }) => `${address} ${port}`).map(hostOf);
}

const split = (text: string, separator: string): string[] => text.split(separator).filter(Boolean);

function serviceNamed(db: Database, host: string): Service | undefined {
  const [name = '', namespace = 'default', ...rest] = host.split('.');
  return (
    servicesWithHost(db, host)[0] ?? (rest.length ? undefined : servicesWithHost(db, serviceHost(name, namespace))[0])
  );
}

/** The key is `HOST|PORT,PORT|KEY=VALUE,KEY=VALUE;KEY=VALUE`, and may end after the host or the ports' names. */
export function registration(db: Database, key: string): { readonly hosts: readonly Host[] } {
  const [host = '', ports = '', versions = ''] = key.split('|');
  const service = serviceNamed(db, host);
  const selectors = split(versions, ';').map((version) =>
    Object.fromEntries(split(version, ',').map((pair) => [...pair.split('=', 2), ''])),
  );
  return { hosts: service ? hostsOf(db, service, split(ports, ','), selectors) : [] };
}

export function allRegistrations(db: Database): { readonly 'service-key': string; readonly hosts: readonly Host[] }[] {
  return uniqueBy(allServices(db), ({ host }) => host)
    .filter(({ meshExternal }) => !meshExternal)
    .flatMap((service) =>
      service.ports.map(({ name }) => ({
        'service-key': name ? `${service.host}|${name}` : service.host,
        hosts: hostsOf(db, service, [name], []),
      })),
    );
}
