// The kinds of value that annotations have.
import { isIP } from 'node:net';
import { regex as regexProblem } from '../../resources/webhook/values.ts';
import type { Format } from './annotations.ts';

export const matching = (pattern: RegExp, wanted: string): Format<string> => ({
  wanted,
  parse: (text) => (pattern.test(text) ? text : undefined),
});

/** In any case. */
export const oneOf = <const Word extends string>(...words: Word[]): Format<Word> => ({
  wanted: `one of ${words.join(', ')}`,
  parse: (text) => words.find((word) => word.toLowerCase() === text.toLowerCase()),
});

export const between = (least: number, most: number): Format<number> => ({
  wanted: `a whole number from ${least} to ${most}`,
  parse: (text) => (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined),
});

export const listOf = <Value>(item: Format<Value>, separator: RegExp = /,/): Format<Value[]> => ({
  wanted: `a list in which each item is ${item.wanted}`,
  parse(text) {
    const items = text.split(separator).flatMap((each) => (each.trim() ? [item.parse(each.trim())] : []));
    return items.length && items.every((each) => each !== undefined) ? items : undefined;
  },
});

export const FLAG: Format<boolean> = {
  wanted: '"true" or "false"',
  parse: (text) => (/^(true|t|1)$/i.test(text) ? true : /^(false|f|0)$/i.test(text) ? false : undefined),
};

export const PORT = between(1, 65535);
export const TOKEN = matching(/^[\w!#$&'*+.^`|~-]{1,256}$/, 'the name of a header or a cookie');
export const LINE = matching(/^[ -~]{1,4096}$/, 'one line of ASCII text');

export const isRegex = (text: string): boolean => !regexProblem(text) && !regexProblem(`(?:${text})`);
export const REGEX: Format<string> = { wanted: 'an RE2 regex', parse: (text) => (isRegex(text) ? text : undefined) };

export interface Range {
  readonly address: string;
  readonly length: number;
}

export const RANGE: Format<Range> = {
  wanted: 'an IP address or a CIDR range',
  parse(text) {
    const [, address = '', written] = /^([\da-f.:]+)(?:\/(\d{1,3}))?$/i.exec(text) ?? [];
    const bits = isIP(address) === 4 ? 32 : 128;
    const length = Number(written ?? bits);
    return isIP(address) && length <= bits ? { address, length } : undefined;
  },
};

export const RANGES: Format<Range[]> = { ...listOf(RANGE), wanted: 'a list of IP addresses or CIDR ranges' };

export interface Url {
  readonly scheme: 'http' | 'https';
  readonly host: string;
  readonly port?: number;
  /** The path and the query, as written. */
  readonly rest: string;
}

/** Not the platform's parser, which would change the `$variables` that some URLs have. */
export function parseUrl(text: string): Url | undefined {
  const pattern =
    /^(https?):\/\/(\$(?:best_http_host|http_host|host)|[a-z\d][a-z\d.-]*)(?::(\d{1,5}))?([/?$][!-~]*)?$/i;
  const [, scheme, host, port, rest = ''] = pattern.exec(text) ?? [];
  if (!scheme || !host || (port && !PORT.parse(port))) return undefined;
  const known = scheme.toLowerCase() as Url['scheme'];
  return { scheme: known, host: host.toLowerCase(), port: port ? Number(port) : undefined, rest };
}

/** As Go reads JSON into a struct: the case of a key does not matter. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text, (_, value) =>
      value?.constructor === Object
        ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key.toLowerCase(), item]))
        : value,
    );
  } catch {
    return undefined;
  }
}
