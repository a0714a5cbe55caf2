import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { BlockList, connect, isIPv6, type Socket } from 'node:net';
import type { HostPort } from '../adapt/local-pod.ts';
import { CLUSTER_DOMAIN } from '../mesh/host.ts';
import { canonicalHost } from '../mesh/ip.ts';
import { connected } from './sockets.ts';

export type Resolver = (host: string) => Promise<readonly LookupAddress[]>;

/** A connection that `up` will not make on the real network. */
export class ForbiddenAddress extends Error {}

const LINK_LOCAL = new BlockList();
LINK_LOCAL.addSubnet('169.254.0.0', 16);
LINK_LOCAL.addSubnet('fe80::', 10, 'ipv6');

const CONNECT_TIMEOUT_MS = 10_000;

/** The real network. Whatever answers there at one of the mesh's addresses is not the pod or Service that was meant. */
export class Outside {
  readonly #meshAddresses = new Set<string>();
  readonly #resolve: Resolver;

  constructor(resolve: Resolver = (host) => lookup(host, { all: true })) {
    this.#resolve = resolve;
  }

  /** For good: proxies may still send to an address whose pod is gone. */
  reserve(meshAddress: string): void {
    this.#meshAddresses.add(canonicalHost(meshAddress));
  }

  /** The addresses of a host, if every one of them may be dialled. */
  async permitted(host: string): Promise<readonly LookupAddress[]> {
    if (host.replace(/\.$/, '').endsWith(`.${CLUSTER_DOMAIN}`)) throw new Error(`no Service has the name ${host}`);
    const found = await this.#resolve(host);
    for (const ip of found.map(({ address }) => canonicalHost(address))) {
      const subject = ip === host ? ip : `${host} is ${ip}, which`;
      if (this.#meshAddresses.has(ip)) throw new ForbiddenAddress(`${subject} is an address of the mesh`);
      if (LINK_LOCAL.check(ip, isIPv6(ip) ? 'ipv6' : 'ipv4')) throw new ForbiddenAddress(`${subject} is link-local`);
    }
    return found;
  }

  async dial({ host, port }: HostPort): Promise<Socket> {
    const addresses = await this.permitted(host);
    const socket = connect({
      host,
      port,
      allowHalfOpen: true,
      noDelay: true,
      autoSelectFamily: true,
      // A second lookup could give another answer than the one that was checked.
      lookup: (_host, _options, found) => process.nextTick(found, null, addresses),
    });
    const timeout = setTimeout(() => socket.destroy(new Error(`${host} did not answer`)), CONNECT_TIMEOUT_MS);
    // A connection in progress must not keep `up` from ending.
    timeout.unref();
    return connected(socket.unref()).finally(() => clearTimeout(timeout));
  }
}
