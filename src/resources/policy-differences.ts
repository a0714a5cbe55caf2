// The parts of a security policy that do more in glassmesh than in Istio.
import type { SpecOf } from './kinds.ts';
import type { Report } from './report.ts';

const ESCAPES = {
  paths: 'a path in another case, or with // or %2F in it',
  hosts: 'a host with a final dot or a port',
  methods: 'a method in lower case, over HTTP/2',
};
const HEADERS: Readonly<Record<string, keyof typeof ESCAPES>> = {
  'request.headers[:path]': 'paths',
  'request.headers[:authority]': 'hosts',
  'request.headers[host]': 'hosts',
  'request.headers[:method]': 'methods',
};
const NEGATED = { paths: 'notPaths', hosts: 'notHosts', methods: 'notMethods', values: 'notValues' } as const;

/** Reports the first match that denies by path, host or method: in Istio, another spelling gets past it. */
export function reportSpellings(
  { action = 'ALLOW', rules }: SpecOf<'AuthorizationPolicy'>,
  holds: boolean,
  report: Report,
): void {
  if (action === 'AUDIT') return;
  const found: { at: Report; what: keyof typeof ESCAPES }[] = [];
  const denying = <Name extends keyof typeof NEGATED>(name: Name): Name | (typeof NEGATED)[Name] =>
    action === 'ALLOW' ? NEGATED[name] : name;
  const isSpelt = (values: readonly string[] = []): boolean => values.some((value) => value !== '*');
  report.each('rules', rules, (rule, ruleAt) => {
    ruleAt.each('to', rule.to, ({ operation = {} }, at) => {
      for (const what of ['paths', 'hosts', 'methods'] as const) {
        if (isSpelt(operation[denying(what)])) found.push({ at: at.at('operation', denying(what)), what });
      }
    });
    ruleAt.each('when', rule.when, (condition, at) => {
      const what = HEADERS[condition.key?.toLowerCase() ?? ''];
      if (what && isSpelt(condition[denying('values')])) found.push({ at: at.at(denying('values')), what });
    });
  });
  const [first] = found;
  if (!first) return;
  const text = holds ? 'holds against every spelling in glassmesh, but not' : 'does not hold against every spelling';
  first.at.add(holds ? 'warning' : 'error', `${text} in Istio 1.29`, {
    code: 'not-in-istio',
    note: `Istio lets by ${ESCAPES[first.what]}`,
    help:
      action === 'ALLOW'
        ? `for Istio, list the ${first.what} that are allowed`
        : `for Istio, list the exceptions instead, under ${NEGATED[first.what]}`,
  });
}
