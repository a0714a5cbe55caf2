import { networkOfRange } from '../mesh/cidr.ts';
import { isIp, isIpv6 } from '../mesh/ip.ts';
import { NONE, type Problems, problem, quoted } from './problem.ts';

export function checkIp(address: string | undefined): Problems {
  return !address || isIp(address) ? NONE : problem('bad-address', `${quoted(address)} is not an IP address`);
}

/** One spelling for all the ranges that hold the same addresses. What is not a range stays as it is. */
export function rangeKey(address: string, length: number): string {
  const isPlain = isIp(address) && !address.includes('%') && length <= (isIpv6(address) ? 128 : 32);
  return isPlain ? networkOfRange(`${address}/${length}`) : `${address}/${length}`;
}

/** An IPv4 address has only one spelling. */
export const addressKey = (address: string): string => (isIpv6(address) ? rangeKey(address, 128) : address);
