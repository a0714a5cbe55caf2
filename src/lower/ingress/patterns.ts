// Texts, globs and ranges as RE2 regexes. Whatever is not meant as a pattern is quoted.
import { RE2JS } from 're2js';
import type { Range } from './formats.ts';

export const literal = (text: string): string => RE2JS.quote(text);

/** `*` is any text and `?` any character, of those that `character` matches. */
export function glob(text: string, character = '.'): string {
  return text.replace(/[*?]|[^*?]+/g, (part) =>
    part === '*' ? `${character}*` : part === '?' ? character : literal(part),
  );
}

export const anyOf = (patterns: readonly string[]): string => `(?:${patterns.join('|')})`;

/** A regex that must match all of a text, from one that may match anywhere in it. */
export const somewhere = (pattern: string): string => `.*(?:${pattern}).*`;

export const authority = (host: string): string => `(?i)${host}(?::\\d+)?`;

/** The text that every match of a regex starts with. */
export function literalHead(pattern: string): string {
  const [head = ''] = /^[^\\.+*?()|[\]{}^$]*/.exec(pattern) ?? [];
  return /[*?{]/.test(pattern.charAt(head.length)) ? head.slice(0, -1) : head;
}

export const SLASH = '(?:/|%2[fF])';

/** Every way to write a path that a server which decodes it and merges its slashes takes for the same. */
export function spellings(path: string): string {
  return path.replace(/\/+|%[\da-f]{2}|[!-~]/gi, (part) => {
    if (part.startsWith('/')) return `${SLASH}+`;
    const encoded = part.length > 1 ? part : `%${part.charCodeAt(0).toString(16)}`;
    const inAnyCase = encoded.replace(/[a-f]/gi, (digit) => `[${digit.toLowerCase()}${digit.toUpperCase()}]`);
    return part.length > 1 ? inAnyCase : `(?:${literal(part)}|${inAnyCase})`;
  });
}

export const isIpv4Range = ({ address }: Range): boolean => !address.includes(':');

/** The addresses of some IPv4 ranges, in dotted form. */
export function addressesIn(ranges: readonly Range[]): string {
  const octet = (value: number, fixedBits: number): string => {
    if (fixedBits <= 0) return '\\d+';
    const size = 2 ** Math.max(8 - fixedBits, 0);
    return size === 1 ? `${value}` : anyOf(Array.from({ length: size }, (_, at) => `${value - (value % size) + at}`));
  };
  return anyOf(
    ranges.map(({ address, length }) =>
      address
        .split('.')
        .map((part, at) => octet(Number(part), length - 8 * at))
        .join('\\.'),
    ),
  );
}
