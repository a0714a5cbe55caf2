import { isIP, isIPv4, isIPv6, SocketAddress } from 'node:net';

export interface HostPort {
  readonly host: string;
  readonly port: number;
}

export const formatHostPort = ({ host, port }: HostPort): string => `${isIPv6(host) ? `[${host}]` : host}:${port}`;

export const isLoopback = (host: string): boolean =>
  host === 'localhost' || host === '::1' || (host.startsWith('127.') && isIPv4(host));

/** IPv6 compressed and without a zone, and IPv4-mapped as IPv4. Nothing for text that is no address. */
export function canonicalIp(text: string): string | undefined {
  if (!isIPv6(text)) return isIP(text) ? text : undefined;
  const { address } = new SocketAddress({ address: text.replace(/%.*/, ''), family: 'ipv6' });
  return address.replace(/^::ffff:(?=\d+\.)/, '');
}
