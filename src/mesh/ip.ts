import { isIP, isIPv6 } from 'node:net';
import { canonicalIp } from '../base/address.ts';

export const isIp = (text: string): boolean => isIP(text) !== 0;

/** For an address or a range that is known to be valid. */
export const isIpv6 = (address: string): boolean => address.includes(':');

/** One spelling for each address or name: IPv6 compressed and without a zone, IPv4-mapped as IPv4, names in lower case. */
export function canonicalHost(host: string): string {
  return (isIPv6(host) && canonicalIp(host)) || host.toLowerCase();
}
