import type { LookupAddress } from 'node:dns';
import type { Socket } from 'node:net';
import type { HostPort } from '../base/address.ts';
import { CLUSTER_DOMAIN } from '../mesh/host.ts';
import { canonicalHost } from '../mesh/ip.ts';
import { connectTo, ForbiddenAddress, type Resolver, routableAddresses, systemResolver } from '../server/dial.ts';

/** The real network. Whatever answers there at one of the mesh's addresses is not the pod or Service that was meant. */
export class Outside {
  readonly #meshAddresses = new Set<string>();
  readonly #resolve: Resolver;

  constructor(resolve: Resolver = systemResolver) {
    this.#resolve = resolve;
  }

  /** For good: proxies may still send to an address whose pod is gone. */
  reserve(meshAddress: string): void {
    this.#meshAddresses.add(canonicalHost(meshAddress));
  }

  /** The addresses of a host, if every one of them may be dialled. */
  async permitted(host: string): Promise<readonly LookupAddress[]> {
    if (host.replace(/\.$/, '').endsWith(`.${CLUSTER_DOMAIN}`)) throw new Error(`no Service has the name ${host}`);
    const found = await routableAddresses(host, this.#resolve);
    for (const ip of found.map(({ address }) => canonicalHost(address))) {
      if (this.#meshAddresses.has(ip)) throw new ForbiddenAddress(host, ip, 'an address of the mesh');
    }
    return found;
  }

  async dial(destination: HostPort): Promise<Socket> {
    return connectTo(destination, await this.permitted(destination.host));
  }
}
