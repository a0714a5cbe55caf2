import type { Istio } from '../istio.ts';
import type { SpecOf } from '../kinds.ts';
import { nearest } from '../nearest.ts';
import { quote, type Report } from '../report.ts';
import { mustBe, type Syntax } from '../syntax.ts';
import { checkPolicyTargets } from './selectors.ts';
import { ipOrRange, notEmpty } from './values.ts';

type Rule = Istio<'istio.security.v1beta1.Rule'>;

const port: Syntax = (text) =>
  /^\d+$/.test(text) && Number(text) <= 65535 ? undefined : mustBe(text, 'a port number');

const serviceAccount: Syntax = (text) =>
  /^[^*/]+(\/[^*/]+)?$/.test(text) && text.length <= 320
    ? undefined
    : mustBe(text, 'NAME or NAMESPACE/NAME, without "*"');

const path: Syntax = (text) => {
  if (!/[{}]/.test(text)) return notEmpty(text);
  const segments = text
    .slice(Math.max(0, text.search(/[^/]/)), [...text].findLastIndex((sign) => sign !== '/') + 1)
    .split('/');
  const operators = segments.filter((segment) => segment === '{*}' || segment === '{**}');
  if (operators.slice(0, -1).includes('{**}')) return mustBe(text, 'a template in which {**} is the last operator');
  const literals = segments.filter((segment) => /^[-\w.~%!$&'()+,;:@=]+$/.test(segment));
  return operators.length + literals.length === segments.length
    ? undefined
    : mustBe(text, 'a template of plain segments, {*} and {**}');
};

/** The syntax of each field's values. Its `not` form has the same. */
const SOURCE_FIELDS = {
  principals: notEmpty,
  requestPrincipals: notEmpty,
  namespaces: notEmpty,
  serviceAccounts: serviceAccount,
  ipBlocks: ipOrRange,
  remoteIpBlocks: ipOrRange,
};
const OPERATION_FIELDS = { hosts: notEmpty, ports: port, methods: notEmpty, paths: path };

const ATTRIBUTES = new Map<string, Syntax>([
  ['source.ip', ipOrRange],
  ['remote.ip', ipOrRange],
  ['destination.ip', ipOrRange],
  ['destination.port', port],
  ['source.namespace', notEmpty],
  ['source.principal', notEmpty],
  ['source.serviceAccount', serviceAccount],
  ['request.auth.principal', notEmpty],
  ['request.auth.audiences', notEmpty],
  ['request.auth.presenter', notEmpty],
  ['connection.sni', notEmpty],
]);
const INDEXED_ATTRIBUTE = /^(request\.headers|request\.auth\.claims|experimental\.envoy\.filters\.)[^[]*\[.+\]$/s;

export function checkAuthorizationPolicy(spec: SpecOf<'AuthorizationPolicy'>, report: Report): void {
  const { action = 'ALLOW', rules } = spec;
  checkPolicyTargets(spec, report);
  if (!rules && (action === 'DENY' || action === 'CUSTOM'))
    report.missing('rules', `for action ${action}; the rule {} matches every request`);
  if (action !== 'CUSTOM') report.forbid(spec, ['provider'], `for action ${action}, only for CUSTOM`);
  else if (!spec.provider?.name) report.at('provider').missing('name', 'for action CUSTOM');
  report.each('rules', rules, (rule, at) => {
    at.each('from', rule.from, ({ source }, from) => checkLists(source, SOURCE_FIELDS, from.at('source')));
    at.each('to', rule.to, ({ operation }, to) => checkLists(operation, OPERATION_FIELDS, to.at('operation')));
    at.each('when', rule.when, checkCondition);
    if (action === 'CUSTOM') checkBeforeAuthentication(rule, at);
    if (action === 'DENY' && isOnlyHttp(rule)) {
      at.warn('has only HTTP conditions, so on a TCP port it denies everything', {
        help: 'name the ports under to.operation',
      });
    }
  });
}

const positive = (name: string): string => name.replace(/^not(.)/, (_, first: string) => first.toLowerCase());

function checkLists(lists: object | undefined, syntaxes: Readonly<Record<string, Syntax>>, report: Report): void {
  const fields = { ...lists } as Record<string, readonly string[]>;
  const names = Object.keys(fields);
  if (!names.length) report.error(`needs one of ${Object.keys(syntaxes).join(', ')}`, { code: 'missing-field' });
  for (const name of names) report.fields(fields, [name], syntaxes[positive(name)] ?? notEmpty);
}

function checkCondition(condition: Istio<'istio.security.v1beta1.Condition'>, report: Report): void {
  const { key = '' } = condition;
  report.needsOne(condition, ['values', 'notValues']);
  const syntax = INDEXED_ATTRIBUTE.test(key) ? notEmpty : ATTRIBUTES.get(key);
  if (syntax) report.fields(condition, ['values', 'notValues'], syntax);
  else {
    const meant = nearest(key, ATTRIBUTES.keys());
    const help = meant
      ? `did you mean "${meant}"?`
      : `use request.headers[NAME], request.auth.claims[NAME], ${[...ATTRIBUTES.keys()].join(', ')}`;
    report.at('key').error(`is ${quote(key)}, which is not an attribute`, { help });
  }
  if (
    key === 'source.serviceAccount' &&
    [condition.values, condition.notValues].some((values) => values && values.length > 16)
  ) {
    report.error('may name at most 16 service accounts');
  }
}

function checkBeforeAuthentication({ from, when }: Rule, report: Report): void {
  const why = 'for action CUSTOM, which runs before the caller is known';
  report.each('from', from, ({ source = {} }, at) => {
    at.at('source').forbid(
      source as Record<string, unknown>,
      Object.keys(source).filter((name) => !/ipBlocks$/i.test(name)),
      why,
    );
  });
  report.each('when', when, ({ key = '' }, at) => {
    if (/^(source\.(namespace|serviceAccount|principal)$|request\.auth\.)/.test(key))
      at.at('key').error(`cannot be ${quote(key)} ${why}`);
  });
}

function isOnlyHttp({ from, to }: Rule): boolean {
  if (to) return !to.some(({ operation }) => operation?.ports || operation?.notPorts);
  return (
    from?.every(({ source = {} }) => Object.keys(source).every((name) => positive(name) === 'requestPrincipals')) ??
    false
  );
}
