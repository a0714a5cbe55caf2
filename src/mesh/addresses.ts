import { compareText, unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { query } from '../base/query.ts';
import { idOf } from '../resources/kinds.ts';
import type { ServiceEntry } from './entry-services.ts';
import { isWildcard } from './host.ts';
import { isIpv6 } from './ip.ts';
import { objects } from './objects.ts';
import type { Service } from './service.ts';

export interface AddressClient {
  readonly ipv4: boolean;
  readonly ipv6: boolean;
  /** Its DNS queries are answered by the mesh, so it can be given addresses that no other DNS knows. */
  readonly dnsCapture: boolean;
}

function hostsWithoutAddress({ metadata, spec }: ServiceEntry): string[] {
  const optedOut = metadata.labels?.['networking.istio.io/enable-autoallocate-ip']?.toLowerCase() === 'false';
  if (optedOut || spec.addresses || !spec.resolution) return [];
  return unique(spec.hosts ?? []).filter((host) => !isWildcard(host) || spec.resolution === 'DYNAMIC_DNS');
}

const nthAddresses = (n: number): [string, string] => [`240.240.${n >> 8}.${n & 255}`, `2001:2::${n.toString(16)}`];

/** By `object host`. An address in an entry's status stands; the others count up, as istiod's controller would. */
const allocations = query('allocatedAddresses', (db): ReadonlyMap<string, readonly string[]> => {
  const entries = objects('ServiceEntry')
    .all(db)
    .toSorted((a, b) => compareText(idOf(a), idOf(b)));
  const taken = new Set(
    entries.flatMap(({ spec, status }) => [
      ...(spec.addresses ?? []),
      ...(status?.addresses ?? []).map(({ value }) => value),
    ]),
  );
  let count = 0;
  const next = (): string[] => {
    do count++;
    while (nthAddresses(count).some((address) => taken.has(address)));
    return count < 0xffff ? nthAddresses(count) : [];
  };
  return new Map(
    entries.flatMap((entry) =>
      hostsWithoutAddress(entry).map((host) => {
        const stated = (entry.status?.addresses ?? []).flatMap((item) => (item.host === host && item.value) || []);
        return [
          `${idOf(entry)} ${host}`,
          stated.length ? stated.toSorted((a, b) => Number(isIpv6(a)) - Number(isIpv6(b))) : next(),
        ];
      }),
    ),
  );
});

/** The addresses at which a client reaches a service. With both families, it gets the service's first family only. */
export function addressesFor(db: Database, service: Service, client: AddressClient): readonly string[] {
  const { addresses, registry, object, host } = service;
  if (addresses.length === 1) return addresses;
  const allocated = registry === 'entry' && client.dnsCapture ? allocations(db).get(`${object} ${host}`) : undefined;
  const usable = (allocated ?? addresses).find((address) => (isIpv6(address) ? client.ipv6 : client.ipv4));
  return usable ? [usable] : addresses.slice(0, 1);
}
