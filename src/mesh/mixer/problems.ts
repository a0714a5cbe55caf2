// What is wrong between Mixer's objects.

import { uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { query } from '../../base/query.ts';
import { idOf, type ResourceOf, SYSTEM_NAMESPACE } from '../../resources/kinds.ts';
import { isOutcome } from '../../resources/mixer/expression/attributes.ts';
import { readsOf } from '../../resources/mixer/expression/expression.ts';
import { isBuiltInAdapter } from '../../resources/mixer/kinds.ts';
import type { PrometheusParams, QuotaParams } from '../../resources/mixer/params.ts';
import { quote, Report } from '../../resources/report.ts';
import { objects } from '../objects.ts';
import { isFlaw } from './actions.ts';
import { MIXER_NAME, parseAddresses } from './address.ts';
import { bindingsOf, quotaKey } from './charges.ts';
import { expressionsOf, type MixerAction } from './model.ts';
import { isOptional, mixerRule, resolveActions } from './rules.ts';

const code = 'mixer-reference';

/** The dimensions that a handler counts on, and the instance lacks. */
function missingDimensions({ handler, instance }: MixerAction): string[] {
  const { quotas = [], metrics = [] } = (isBuiltInAdapter(handler.adapter) ? handler.params : {}) as QuotaParams &
    PrometheusParams;
  const overrides = quotas.find(({ name }) => name === instance.name)?.overrides ?? [];
  return [
    ...overrides.flatMap(({ dimensions = {} }) => Object.keys(dimensions)),
    ...metrics.flatMap(({ instanceName, labelNames = [] }) => (instanceName === instance.name ? labelNames : [])),
  ].filter((name) => !instance.fields.some(({ path }) => path[0] === 'dimensions' && path[1] === name));
}

const problemsOfRule = query('problems of a mixer rule', (db, resource: ResourceOf<'rule'>): readonly Diagnostic[] => {
  const report = new Report({ object: idOf(resource) });
  for (const { path, written, outcome } of resolveActions(db, resource)) {
    const at = report.at(...path);
    if (isFlaw(outcome)) {
      const refuses = outcome.mayBeCheck && !isOptional(resource);
      const effect = refuses ? 'the rule refuses what it matches' : 'the action does nothing';
      at.error(`${quote(written)} ${outcome.text}, so ${effect}`, { code, help: outcome.help });
      continue;
    }
    const [missing] = missingDimensions(outcome);
    if (missing) at.warn(`has no dimension ${quote(missing)}, which ${outcome.handler.id} reads`, { code });
  }
  const rule = mixerRule(db, resource);
  const early = { ...rule, actions: rule.actions.filter(({ phase }) => phase !== 'report') };
  const late = (early.actions.length || early.edits.length) && expressionsOf(early).flatMap(readsOf).find(isOutcome);
  if (late) {
    const help = 'only a metric or a logentry can read it';
    report.at('spec').warn(`reads ${late}, which is absent while a request is checked`, { code: 'no-effect', help });
  }
  return uniqueBy(report.diagnostics, ({ message }) => message);
});

function* problemsOfQuotaSpecs(db: Database): Generator<Diagnostic> {
  for (const quotaSpec of objects('QuotaSpec').all(db)) {
    const quotas = [...objects('quota').all(db), ...objects('instance').all(db)].map(({ metadata }) => metadata.name);
    const report = new Report({ object: idOf(quotaSpec) }).at('spec');
    if (!bindingsOf(db, quotaSpec).length)
      report.warn('charges nothing, since no binding names it', { code, help: 'add a QuotaSpecBinding' });
    report.each('rules', quotaSpec.spec.rules, (rule, ruleAt) =>
      ruleAt.each('quotas', rule.quotas, ({ quota }, at) => {
        if (!quotas.includes(quotaKey(quota))) at.at('quota').warn(`${quote(quota)} is no quota instance`, { code });
      }),
    );
    yield* report.diagnostics;
  }
  for (const binding of objects('QuotaSpecBinding').all(db)) {
    const report = new Report({ object: idOf(binding) }).at('spec');
    report.each('quotaSpecs', binding.spec.quotaSpecs, ({ name, namespace = binding.metadata.namespace }, at) => {
      const quotaSpec = objects('QuotaSpec').named(db, namespace, name);
      if (!quotaSpec || !bindingsOf(db, quotaSpec).includes(binding))
        at.warn(`names no QuotaSpec of its own namespace or the root namespace`, { code });
    });
    yield* report.diagnostics;
  }
}

function problemsOfAddresses(db: Database): Diagnostic[] {
  const settings = objects('ConfigMap').named(db, SYSTEM_NAMESPACE, MIXER_NAME);
  const addresses = parseAddresses(settings?.data?.addresses ?? '');
  if (!settings || (addresses.length && addresses.every(Boolean))) return [];
  const report = new Report({ object: idOf(settings) });
  report.at('data', 'addresses').error('must list each replica as HOST:PORT, with commas between them');
  return report.diagnostics;
}

export const mixerProblems = query('mixer problems', (db): readonly Diagnostic[] => [
  ...objects('rule')
    .all(db)
    .flatMap((rule) => problemsOfRule(db, rule)),
  ...problemsOfQuotaSpecs(db),
  ...problemsOfAddresses(db),
]);
