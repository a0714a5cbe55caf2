import { isIp, isIpv6 } from '../mesh/ip.ts';
import { NONE, type Problems, problem, quoted } from './problem.ts';

export function checkIp(address: string | undefined): Problems {
  return !address || isIp(address) ? NONE : problem('bad-address', `${quoted(address)} is not an IP address`);
}

/** The bits of an address, so that two spellings of it are equal. Other text stays as it is. */
export function addressBits(address: string): string {
  if (!isIp(address) || address.includes('%')) return address;
  const binary = (part: string, radix: number, width: number): string =>
    Number.parseInt(part, radix).toString(2).padStart(width, '0');
  const bitsOf = (text: string): string =>
    text.includes('.')
      ? text
          .split('.')
          .map((part) => binary(part, 10, 8))
          .join('')
      : text && binary(text, 16, 16);
  if (!isIpv6(address)) return `4/${bitsOf(address)}`;
  const [head = '', tail = ''] = address.split('::').map((half) => half.split(':').map(bitsOf).join(''));
  return `6/${head.padEnd(128 - tail.length, '0')}${tail}`;
}
