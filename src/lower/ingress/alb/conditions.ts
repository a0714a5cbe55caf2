// What ALB's `conditions.NAME` annotations add to a rule.
import { present } from '../../../base/collections.ts';
import { from } from '../../../base/origin.ts';
import { type Fields, isObject } from '../../../envoy/json.ts';
import { ingressHost } from '../../../resources/ingress-shapes.ts';
import type { Annotations, Format } from '../annotations.ts';
import { isRegex, parseJson, RANGE, TOKEN } from '../formats.ts';
import { ANY_HOST } from '../paths.ts';
import { addressesIn, anyOf, glob, isIpv4Range, literal, somewhere } from '../patterns.ts';
import { CLIENT_ADDRESS, type Condition } from '../rules.ts';

/** Hosts and paths are alternatives to the rule's own. The others must all hold. */
export interface Conditions {
  readonly hosts: readonly string[];
  readonly hostRegexes: readonly string[];
  readonly pathRegexes: readonly string[];
  readonly others: readonly Condition[];
}

const isTexts = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((item) => typeof item === 'string');

function queryPattern(pair: unknown): string | undefined {
  if (!isObject(pair) || typeof pair.value !== 'string') return undefined;
  return `${glob(typeof pair.key === 'string' ? pair.key : '*', '[^&=]')}=${glob(pair.value, '[^&]')}`;
}

function parseOne(item: unknown): Partial<Conditions> | undefined {
  if (!isObject(item) || typeof item.field !== 'string') return undefined;
  const config = item[`${item.field.replaceAll('-', '')}config`];
  const { values = [], regexvalues: regexes = [], httpheadername: name }: Fields = isObject(config) ? config : {};
  if (!Array.isArray(values) || !isTexts(regexes) || !regexes.every(isRegex)) return undefined;
  if (!values.length && !regexes.length) return undefined;
  const header = (key: string, regex: string): Partial<Conditions> => ({ others: [{ header: [key, { regex }] }] });
  if (item.field === 'query-string') {
    const pairs = present(values.map(queryPattern));
    return pairs.length && pairs.length === values.length
      ? header(':path', `(?i)[^?]*\\?(?:.*&)?${anyOf(pairs)}(?:&.*)?`)
      : undefined;
  }
  if (!isTexts(values)) return undefined;
  const patterns = [...values.map((value) => glob(value)), ...regexes.map(somewhere)];
  switch (item.field) {
    case 'host-header':
      return { hosts: values.map((host) => host.toLowerCase()), hostRegexes: regexes };
    case 'path-pattern':
      return { pathRegexes: patterns };
    case 'http-header':
      return typeof name === 'string' && TOKEN.parse(name)
        ? header(name.toLowerCase(), `(?i)${anyOf(patterns)}`)
        : undefined;
    case 'http-request-method':
      return header(':method', anyOf(values.map(literal)));
    case 'source-ip': {
      const ranges = present(values.map(RANGE.parse)).filter(isIpv4Range);
      return ranges.length === values.length ? header(CLIENT_ADDRESS, addressesIn(ranges)) : undefined;
    }
    default:
      return undefined;
  }
}

const CONDITIONS: Format<Conditions> = {
  wanted:
    'a JSON list of conditions on host-header, path-pattern, http-header, http-request-method, query-string or an IPv4 source-ip',
  parse(text) {
    const items = parseJson(text);
    const parts = Array.isArray(items) ? items.map(parseOne) : [undefined];
    if (!parts.every((part) => part !== undefined)) return undefined;
    return {
      hosts: parts.flatMap(({ hosts = [] }) => hosts),
      hostRegexes: parts.flatMap(({ hostRegexes = [] }) => hostRegexes),
      pathRegexes: parts.flatMap(({ pathRegexes = [] }) => pathRegexes),
      others: parts.flatMap(({ others = [] }) => others),
    };
  },
};

/** Without its conditions a rule would take more requests than it should, so bad ones refuse traffic. */
export function readConditions(annotations: Annotations, backend: string): Conditions | undefined {
  const name = `conditions.${backend}`;
  return from(annotations.source(name), annotations.guard(name, CONDITIONS));
}

/** The host under which a rule for this pattern is filed. */
export const hostKeyOf = (pattern: string): string => (ingressHost(pattern) ? ANY_HOST : pattern);

export function conditionHostsOf(annotations: Annotations): string[] {
  return annotations.all().flatMap(({ name, value }) => {
    const found = name.startsWith('conditions.') ? CONDITIONS.parse(value) : undefined;
    return found ? [...found.hosts.map(hostKeyOf), ...found.hostRegexes.map(() => ANY_HOST)] : [];
  });
}
