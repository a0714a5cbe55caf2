// What can be found wrong with one of Mixer's objects, without looking at any other.

import type { Target } from '../../base/target.ts';
import { MIGRATE_HELP } from '../early/routing-rules.ts';
import { nearest } from '../nearest.ts';
import { quote, type Report } from '../report.ts';
import { differs } from '../target-differences.ts';
import { checkAdapterParams, checkPattern } from './check-params.ts';
import { type Expression, ExpressionError } from './expression/expression.ts';
import { type ParseOptions, parseExpression } from './expression/parse.ts';
import {
  ADAPTERS,
  HEADER_FIELDS,
  type HeaderOperationSpec,
  isBuiltInAdapter,
  isTemplate,
  OTHER_DECIDERS,
  OTHER_OBSERVERS,
  type QuotaRule,
  type RuleSpec,
  TEMPLATES,
  WAY_ANNOTATION,
} from './kinds.ts';
import { actionNames, expressionsIn, type MixerResource, parametersOf } from './parts.ts';

export function checkExpression(text: string, options: ParseOptions, report: Report): Expression | undefined {
  try {
    return parseExpression(text, options);
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    const { message, start, length, help } = error;
    const within = { upTo: text.slice(0, start + 1), length };
    report.error(`has an error at character ${start + 1}: ${message}`, { code: 'bad-expression', help, within });
    return undefined;
  }
}

function checkHeaderOperation(
  { name, operation, values }: HeaderOperationSpec,
  actions: string[],
  report: Report,
): void {
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /^(host|content-length|transfer-encoding)$/i.test(name))
    report.at('name').error(`is ${quote(name)}, which is not a header that a rule can change`);
  if (operation === 'REMOVE') report.forbid({ values }, ['values'], 'with REMOVE');
  else if (!values?.length) report.missing('values', `for ${operation ?? 'REPLACE'}`);
  report.each('values', values, (text, at) => checkExpression(text, { type: 'STRING', actions }, at));
}

function checkRule(spec: RuleSpec, report: Report): void {
  if (spec.match?.trim()) checkExpression(spec.match, { type: 'BOOL' }, report.at('match'));
  report.needsOne(spec, ['actions', ...HEADER_FIELDS]);
  report.each('actions', spec.actions, ({ instances }, at) => instances?.length || at.missing('instances'));
  for (const name of HEADER_FIELDS)
    report.each(name, spec[name], (operation, at) => checkHeaderOperation(operation, actionNames(spec), at));
  if (spec.sampling) unimplemented(report.at('sampling'), '', 'every request counts, as it did in Istio');
}

function checkQuotaRule({ match }: QuotaRule, report: Report): void {
  report.each('match', match, ({ clause = {} }, matchAt) => {
    for (const [attribute, test] of Object.entries(clause)) {
      const at = matchAt.at('clause', attribute);
      checkExpression(attribute, { type: 'STRING' }, at);
      if (Object.keys(test).length !== 1) at.error('needs exactly one of exact, prefix and regex');
      if (test.regex !== undefined) checkPattern(test.regex, at.at('regex'));
    }
  });
}

function unimplemented(report: Report, value: string, note: string): void {
  report.warn(`${value && `${value} `}is not implemented`, { code: 'not-implemented', note });
}

const consequence = (name: string): string =>
  OTHER_OBSERVERS.includes(name) ? 'nothing is reported to it' : 'the requests that it would check are refused';

function checkImplementation(resource: MixerResource, report: Report): void {
  const [compiled, external] =
    resource.kind === 'handler' ? ['compiledAdapter', 'adapter'] : ['compiledTemplate', 'template'];
  const spec = resource.spec as Readonly<Record<string, unknown>>;
  const { of } = parametersOf(resource);
  const known = Object.keys(resource.kind === 'handler' ? ADAPTERS : TEMPLATES);
  report.needsOne(spec, [compiled, external]);
  for (const name of ['connection', 'attributeBindings'])
    if (spec[name]) unimplemented(report.at(name), '', 'adapters run in Mixer itself, and make no attributes');
  if (spec[external] !== undefined) report.at(external).error(`is not implemented; name it in ${compiled}`);
  if (known.includes(of) || report.failed) return;
  const at = report.at(compiled);
  const meant = nearest(of, known);
  if ([...OTHER_OBSERVERS, ...OTHER_DECIDERS].includes(of)) unimplemented(at, of, consequence(of));
  else if (resource.kind === 'instance')
    at.error(`is ${quote(of)}, which is no template`, { help: `use one of ${known.join(', ')}` });
  else {
    at.add(meant ? 'warning' : 'info', `is ${quote(of)}, which is not built in`, {
      code: 'custom-adapter',
      note: 'without it, the requests that it would check are refused',
      help: meant ? `did you mean "${meant}"?` : 'load it with --adapter',
    });
  }
}

export function checkMixerObject(resource: MixerResource, target: Target, report: Report): void {
  const { kind, spec, metadata } = resource;
  // Nothing has an effect without a rule, so one warning stands for all that it names.
  if (kind === 'rule' || !target.earlyIstio)
    differs(
      report.at('kind'),
      target.earlyIstio,
      kind,
      'Istio dropped Mixer in 1.8',
      `${MIGRATE_HELP}, where they can say it`,
    );
  if (kind === 'rule') {
    const way = metadata.annotations?.[WAY_ANNOTATION];
    if (way !== undefined && way !== 'remote')
      report.at('metadata', 'annotations', WAY_ANNOTATION).error(`is ${quote(way)}, but can only be "remote"`);
    checkRule(spec, report.at('spec'));
  } else if (kind === 'QuotaSpec') report.at('spec').each('rules', spec.rules, checkQuotaRule);
  else if (kind === 'QuotaSpecBinding')
    report.at('spec').each('services', spec.services, (service, at) => at.needsOne(service, ['name', 'service']));
  else {
    if (kind === 'handler' || kind === 'instance') checkImplementation(resource, report.at('spec'));
    const { of, params, path } = parametersOf(resource);
    if (report.failed) return;
    if (kind !== 'instance' && isBuiltInAdapter(of)) checkAdapterParams(of, params, report.at(...path));
    for (const each of kind !== 'handler' && isTemplate(of) ? expressionsIn(params) : [])
      checkExpression(each.text, each, report.at(...path, ...each.path));
  }
}
