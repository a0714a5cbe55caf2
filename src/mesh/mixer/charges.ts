// QuotaSpecs and their bindings, as the conditions under which a quota is charged.
import type { Database } from '../../base/database.ts';
import { from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import { idOf, type ResourceOf } from '../../resources/kinds.ts';
import { call, type Expression, entryName, literal, read, TRUE } from '../../resources/mixer/expression/expression.ts';
import { parseExpression } from '../../resources/mixer/expression/parse.ts';
import type { BoundService, QuotaRule, StringMatch } from '../../resources/mixer/kinds.ts';
import { CLUSTER_DOMAIN } from '../host.ts';
import { objects } from '../objects.ts';
import { rootNamespace } from '../settings.ts';
import type { Charge } from './model.ts';
import { mayName, parseReference, type Reference } from './references.ts';

const all = (parts: Expression[]): Expression => call('&&', 'BOOL', ...parts);
const some = (parts: Expression[]): Expression => call('||', 'BOOL', ...parts);
const compare = (op: '==' | 'match', name: string, text: string): Expression =>
  call(op, 'BOOL', read(name), literal('STRING', text));

/** In the root namespace, a binding is for the whole mesh. Anywhere else it is for that namespace's workloads alone. */
function isService({ service, name = '', namespace, domain, labels = {} }: BoundService, owner?: string): Expression {
  const place = namespace ?? owner;
  const host = service ?? (place && `${name}.${place}.${domain ?? `svc.${CLUSTER_DOMAIN}`}`);
  return all([
    host ? compare('match', 'destination.service', host) : compare('==', 'destination.service.name', name),
    ...(owner ? [compare('==', 'destination.namespace', owner)] : []),
    ...Object.entries(labels).map(([key, value]) => compare('==', entryName('destination.labels', key), value)),
  ]);
}

function clauseTest([attribute, { exact, prefix, regex }]: [string, StringMatch]): Expression {
  const value = parseExpression(attribute, { type: 'STRING' });
  if (regex !== undefined) return call('matches', 'BOOL', literal('STRING', `^(?:${regex})$`), value);
  return call(exact === undefined ? 'startsWith' : '==', 'BOOL', value, literal('STRING', exact ?? prefix));
}

const matchOf = ({ match }: QuotaRule): Expression =>
  match?.length ? some(match.map(({ clause = {} }) => all(Object.entries(clause).map(clauseTest)))) : TRUE;

/** Proxies named a quota by its first word, in any case. */
export const quotaKey = (name: string): string => parseReference(name, 'instance', '').name.toLowerCase();

const specsCharging = objects('QuotaSpec').index(
  ({ spec }) => new Set(spec.rules?.flatMap(({ quotas = [] }) => quotas.map(({ quota }) => quotaKey(quota)))),
);

const bindingsByName = objects('QuotaSpecBinding').index(
  ({ metadata, spec }) =>
    new Set(spec.quotaSpecs?.map(({ name, namespace = metadata.namespace }) => `${namespace}/${name}`)),
);

export const bindingsOf = (db: Database, { metadata }: ResourceOf<'QuotaSpec'>): ResourceOf<'QuotaSpecBinding'>[] =>
  bindingsByName(db, `${metadata.namespace}/${metadata.name}`).filter((binding) =>
    mayName(db, binding.metadata.namespace, metadata.namespace),
  );

export const chargesFor = query('quota charges', (db, { name, namespace }: Reference): readonly Charge[] => {
  const root = rootNamespace(db);
  const specs = specsCharging(db, name).filter(({ metadata }) => mayName(db, metadata.namespace, namespace));
  const charges = specs.flatMap((quotaSpec) => {
    const bindings = bindingsOf(db, quotaSpec);
    const services = bindings.flatMap(({ metadata, spec }) =>
      (spec.services ?? []).map((each) =>
        isService(each, metadata.namespace === root ? undefined : metadata.namespace),
      ),
    );
    return (quotaSpec.spec.rules ?? []).flatMap((rule) =>
      (rule.quotas ?? [])
        .filter(({ quota }) => quotaKey(quota) === name)
        .map((each) =>
          from([each, bindings.map(({ spec }) => spec)], {
            when: all([some(services), matchOf(rule)]),
            amount: each.charge ?? 1,
            objects: [quotaSpec, ...bindings].map(idOf),
          }),
        ),
    );
  });
  // Before there were QuotaSpecs, every request cost one. Another namespace's QuotaSpec only adds to that.
  const isSpecified = specs.some(({ metadata }) => metadata.namespace === namespace || metadata.namespace === root);
  return isSpecified ? charges : [{ when: TRUE, amount: 1, objects: [] }, ...charges];
});
