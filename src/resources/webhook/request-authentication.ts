import { isObject } from '../../envoy/json.ts';
import type { SpecOf } from '../kinds.ts';
import type { Report } from '../report.ts';
import type { Syntax } from '../syntax.ts';
import { checkPolicyTargets } from './selectors.ts';
import { duration } from './values.ts';

/** The members that a key of each type cannot do without. */
const KEY_MEMBERS = new Map<unknown, readonly string[]>([
  ['RSA', ['n', 'e']],
  ['EC', ['crv', 'x', 'y']],
  ['OKP', ['crv', 'x']],
  ['oct', ['k']],
]);

const isKey = (key: unknown): boolean =>
  isObject(key) && (KEY_MEMBERS.get(key.kty)?.every((name) => name in key) ?? false);

/** Never shows the text, which may hold a shared key. */
const keySet: Syntax = (text) => {
  try {
    const json: unknown = JSON.parse(text);
    const keys = isObject(json) && Array.isArray(json.keys) ? json.keys : [json];
    return keys.every(isKey)
      ? undefined
      : 'has a key whose "kty" is unknown, or that lacks a member which its type needs';
  } catch {
    return 'is not valid JSON';
  }
};

export function checkRequestAuthentication(spec: SpecOf<'RequestAuthentication'>, report: Report): void {
  checkPolicyTargets(spec, report);
  report.each('jwtRules', spec.jwtRules, (rule, at) => {
    at.needsOne(rule, ['issuer', 'jwksUri']);
    at.fields(rule, ['jwks'], keySet);
    at.fields(rule, ['timeout'], duration);
  });
}
