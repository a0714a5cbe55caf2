import { isIP } from 'node:net';

export const isIp = (text: string): boolean => isIP(text) !== 0;

/** For an address or a range that is known to be valid. */
export const isIpv6 = (address: string): boolean => address.includes(':');
