// What a denier and a list say, for the adapters and for the proxies that stand in for them.

import ipaddr from 'ipaddr.js';
import { canonicalIp } from '../../base/address.ts';
import { unique } from '../../base/collections.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { lowerAscii, searchFor } from '../../resources/mixer/expression/functions.ts';
import { type DenierParams, type ListParams, RPC_CODES } from '../../resources/mixer/params.ts';

/** With an HTTP status and body. */
export interface Refusal {
  readonly status: number;
  readonly message: string;
}

/** By gRPC code. */
const HTTP_STATUSES = [200, 499, 500, 400, 504, 404, 409, 403, 429, 400, 409, 400, 501, 500, 503, 500, 401];

/** A denier whose code is OK denies nothing. */
export function denial({ status }: DenierParams): Refusal | undefined {
  const { code = 'FAILED_PRECONDITION', message } = status ?? {};
  const number = typeof code === 'number' ? code : (RPC_CODES as readonly string[]).indexOf(code);
  return number ? { status: HTTP_STATUSES[number] ?? 500, message: message || String(RPC_CODES[number]) } : undefined;
}

export const listRefusal = ({ blacklist }: ListParams): Refusal => ({
  status: 403,
  message: blacklist ? 'on the black list' : 'not on the white list',
});

const UNDECIDED_STATUS = 503;

export const undecided = (rule: ObjectId): Refusal => ({
  status: UNDECIDED_STATUS,
  message: `${rule} cannot be decided`,
});

export type ListTest = (value: string) => boolean;

/** Ranges by their length, so that a long list costs one look-up for each length in it. */
function rangeTest(entries: readonly string[]): ListTest {
  const bitsOf = (ip: string): string =>
    ipaddr
      .parse(ip)
      .toByteArray()
      .reduce((bits, byte) => bits + byte.toString(2).padStart(8, '0'), ip.includes(':') ? '6' : '4');
  const prefixes = new Set(
    entries.map((entry) => {
      const [ip = '', length = 128] = entry.split('/');
      return bitsOf(ip).slice(0, Number(length) + 1);
    }),
  );
  const lengths = unique([...prefixes].map(({ length }) => length));
  return (value) => {
    const ip = canonicalIp(value);
    const bits = ip && bitsOf(ip);
    return Boolean(bits && lengths.some((length) => prefixes.has(bits.slice(0, length))));
  };
}

/** The entries must be valid for their type. */
export function listTest(entryType: ListParams['entryType'], entries: readonly string[]): ListTest {
  if (entryType === 'IP_ADDRESSES') return rangeTest(entries);
  if (entryType === 'REGEX') {
    const searches = entries.map(searchFor);
    return (value) => searches.some((search) => search(value));
  }
  const spelt = entryType === 'CASE_INSENSITIVE_STRINGS' ? lowerAscii : String;
  const set = new Set(entries.map((entry) => spelt(entry)));
  return (value) => set.has(spelt(value));
}

export const isHeaderValue = (text: string): boolean => !/[^\t\x20-\x7e\x80-\uffff]/.test(text);
