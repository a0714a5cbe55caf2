// The syntax that Istio asks of single values. It differs from Kubernetes' in places: a name may have capitals.
import { isIP } from 'node:net';
import { parseDuration } from '../../envoy/duration.ts';
import type { StringMap } from '../kubernetes.ts';
import { LIMITS } from '../limits.ts';
import { parseProtocol } from '../protocol.ts';
import { regexFault } from '../regex.ts';
import { quote, type Report } from '../report.ts';
import { ipAddress, mustBe, type Syntax } from '../syntax.ts';

export const UNIX = 'unix://';

const isLabel = (text: string): boolean => text.length <= 63 && /^[a-z\d]([-a-z\d]*[a-z\d])?$/i.test(text);

export const label: Syntax = (text) =>
  isLabel(text) ? undefined : mustBe(text, 'letters and digits, with "-" between them, at most 63 in all');

/** It may end in a dot, but not in a number. */
const isDomain = (text: string): boolean =>
  text === '' || (!/(^|\.)\d{1,18}$/.test(text) && text.replace(/\.$/, '').split('.').every(isLabel));

const hostProblem = (text: string, what: string): string =>
  `${mustBe(text, what)}${/[:/]/.test(text) ? ', without a scheme, port or path' : ''}`;

export const hostName: Syntax = (text) =>
  text && text.length <= 255 && isDomain(text) ? undefined : hostProblem(text, 'a host name');

export const wildcardHost: Syntax = (text) => {
  const [first = ''] = text.split('.', 1);
  const fits = first === '*' || (first.length <= 63 && isLabel(first.replace(/^\*-?/, '')));
  if (fits && text.length <= 255 && isDomain(text.slice(first.length + 1))) return undefined;
  return hostProblem(text, 'a host name, with "*" only at its start');
};

export const hostOrIp: Syntax = (text) =>
  isIP(text) || !hostName(text) ? undefined : hostProblem(text, 'a host name or an IP address');

export const isPartialWildcard = (host: string): boolean =>
  host.includes('*') && host !== '*' && !host.startsWith('*.');

export const ipOrRange: Syntax = (text) => {
  if (!text.includes('/')) return ipAddress(text);
  const [, ip = '', bits] = /^([^/%]+)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  return isIP(ip) && Number(bits) <= (isIP(ip) === 4 ? 32 : 128)
    ? undefined
    : mustBe(text, 'a range such as 10.0.0.0/8');
};

export const unixAddress: Syntax = (text) =>
  /^unix:\/\/(@|\/.*[^/]$)/s.test(text)
    ? undefined
    : mustBe(text, 'unix:// and then the absolute path of a file, or @ and a name');

export const protocolName: Syntax = (text) =>
  parseProtocol(text) === 'AUTO'
    ? mustBe(text, 'one of HTTP, HTTP2, HTTPS, GRPC, GRPC-WEB, TLS, TCP, UDP, MONGO, REDIS, MYSQL, HTTP_PROXY')
    : undefined;

const MILLISECOND = 1_000_000n;

export const duration: Syntax = (text) => {
  const nanoseconds = parseDuration(text) ?? 0n;
  return nanoseconds >= MILLISECOND && nanoseconds % MILLISECOND === 0n
    ? undefined
    : mustBe(text, 'a whole number of milliseconds, 1ms or more');
};

export const between =
  (least: number, most: number) =>
  (value: number): string | undefined =>
    value >= least && value <= most ? undefined : mustBe(value, `from ${least} to ${most}`);

export const notNegative = (value: number): string | undefined => (value < 0 ? mustBe(value, '0 or more') : undefined);

export const notEmpty: Syntax = (text) => (text ? undefined : 'must not be empty');

export const regex: Syntax = (pattern) => {
  if (Buffer.byteLength(pattern) > LIMITS.regexBytes)
    return `is past the limit of ${LIMITS.regexBytes} bytes for a regex`;
  const fault = regexFault(pattern);
  return fault ? `is not a valid RE2 regex: ${fault}` : notEmpty(pattern);
};

const isWord = (text: string): boolean => /^[a-z\d]([-\w.]*[a-z\d])?$/i.test(text);

export function checkLabels(labels: StringMap | undefined, report: Report): void {
  for (const [key, value] of Object.entries(labels ?? {})) {
    const slash = key.indexOf('/');
    const name = key.slice(slash + 1);
    const isPrefix =
      slash < 0 ||
      (slash <= 253 &&
        key
          .slice(0, slash)
          .split('.')
          .every((part) => /^[a-z\d]([-a-z\d]*[a-z\d])?$/i.test(part)));
    if (!isPrefix || name.length > 63 || !isWord(name)) report.at(key).error('is not a valid key for a label');
    if (value && !isWord(value))
      report.at(key).error(mustBe(value, 'letters and digits, with "-", "_" or "." between them'));
  }
}

/** Gives a check that reports each value that it has seen before. */
export function distinct(): (value: string | number, at: Report) => void {
  const seen = new Set<string | number>();
  return (value, at) => {
    if (seen.has(value))
      at.error(`is ${quote(value)}, like an earlier one, but must be unique`, { code: 'duplicate-value' });
    seen.add(value);
  };
}
