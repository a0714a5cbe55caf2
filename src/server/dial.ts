// Connections to hosts that the input names. None goes to a link-local address, where clouds serve credentials.

import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { BlockList, connect, isIPv6, type Socket } from 'node:net';
import type { HostPort } from '../base/address.ts';
import { canonicalHost } from '../mesh/ip.ts';

export type Resolver = (host: string) => Promise<readonly LookupAddress[]>;
export type Dial = (destination: HostPort) => Promise<Socket>;

/** A connection that will not be made. */
export class ForbiddenAddress extends Error {
  constructor(host: string, ip: string, what: string) {
    super(`${ip === host ? ip : `${host} is ${ip}, which`} is ${what}`);
  }
}

const LINK_LOCAL = new BlockList();
LINK_LOCAL.addSubnet('169.254.0.0', 16);
LINK_LOCAL.addSubnet('fe80::', 10, 'ipv6');

export const isLinkLocal = (ip: string): boolean => LINK_LOCAL.check(ip, isIPv6(ip) ? 'ipv6' : 'ipv4');

const CONNECT_TIMEOUT_MS = 10_000;

export const systemResolver: Resolver = (host) => lookup(host, { all: true });

/** The addresses of a host, if none is link-local. */
export async function routableAddresses(host: string, resolve: Resolver): Promise<readonly LookupAddress[]> {
  const found = await resolve(host);
  for (const ip of found.map(({ address }) => canonicalHost(address))) {
    if (isLinkLocal(ip)) throw new ForbiddenAddress(host, ip, 'link-local');
  }
  return found;
}

/** Connects to addresses that were checked, since a second lookup could give others. */
export async function connectTo({ host, port }: HostPort, addresses: readonly LookupAddress[]): Promise<Socket> {
  const socket = connect({
    host,
    port,
    allowHalfOpen: true,
    noDelay: true,
    autoSelectFamily: true,
    lookup: (_host, _options, found) => process.nextTick(found, null, addresses),
  });
  const timeout = setTimeout(() => socket.destroy(new Error(`${host} did not answer`)), CONNECT_TIMEOUT_MS);
  // A connection in progress must not keep the program from ending. A later failure shows as its closing.
  timeout.unref();
  socket.unref().on('error', () => {});
  await once(socket, 'connect').finally(() => clearTimeout(timeout));
  return socket;
}

export function guardedDial(resolve = systemResolver, open = connectTo): Dial {
  return async (destination) => open(destination, await routableAddresses(destination.host, resolve));
}
