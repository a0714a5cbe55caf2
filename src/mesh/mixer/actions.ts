// From the names in a rule's action to its handler and instances, or to what is wrong with them.
import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import type { Fields } from '../../envoy/json.ts';
import { idOf } from '../../resources/kinds.ts';
import { parseExpression } from '../../resources/mixer/expression/parse.ts';
import {
  ADAPTERS,
  isBuiltInAdapter,
  isTemplate,
  OTHER_DECIDERS,
  OTHER_OBSERVERS,
  TEMPLATES,
  type Template,
} from '../../resources/mixer/kinds.ts';
import type { PrometheusParams, QuotaParams } from '../../resources/mixer/params.ts';
import { expressionsIn, type MixerResource, parametersOf } from '../../resources/mixer/parts.ts';
import { chargesFor } from './charges.ts';
import type { MixerAction, MixerHandler, MixerInstance } from './model.ts';
import { findReferenced, fullName, mayName, parseReference, type Reference, type Role } from './references.ts';

export interface Flaw {
  readonly in: Role;
  /** Follows the name to make a sentence. */
  readonly text: string;
  readonly help: string;
  readonly mayBeCheck: boolean;
}

const nameOf = ({ kind, metadata }: MixerResource): string => fullName({ ...metadata, kind });

function withFullNames(adapter: string, params: Fields, namespace: string): Fields {
  const full = (text: string): string => fullName(parseReference(text, 'instance', namespace));
  const { quotas, metrics } = params as QuotaParams & PrometheusParams;
  if (!isBuiltInAdapter(adapter)) return params;
  if (quotas) return { ...params, quotas: quotas.map((each) => ({ ...each, name: full(each.name) })) };
  return metrics
    ? { ...params, metrics: metrics.map((each) => ({ ...each, instanceName: full(each.instanceName) })) }
    : params;
}

const handlerOf = query('mixer handler', (_db, resource: MixerResource): MixerHandler => {
  const { of: adapter, params } = parametersOf(resource);
  return from([params, field(resource, 'kind')], {
    id: idOf(resource),
    name: nameOf(resource),
    adapter,
    params: withFullNames(adapter, params, resource.metadata.namespace),
  });
});

const instanceOf = query('mixer instance', (_db, resource: MixerResource): MixerInstance => {
  const { of, params } = parametersOf(resource);
  return from([params, field(resource, 'kind')], {
    id: idOf(resource),
    name: nameOf(resource),
    template: of as Template,
    fields: expressionsIn(params).map(({ path, text, type }) => ({
      path,
      expression: parseExpression(text, { type }),
    })),
  });
});

/** Whether an adapter or a template is known never to refuse a request as a check does. */
const checksNothing = (name: string): boolean =>
  OTHER_OBSERVERS.includes(name) ||
  (isTemplate(name) ? [name] : isBuiltInAdapter(name) ? ADAPTERS[name] : ['checknothing' as const]).every(
    (template) => TEMPLATES[template] !== 'check',
  );

interface Found {
  readonly reference: Reference;
  readonly resource?: MixerResource;
  /** The adapter or the template, as far as can be told. */
  readonly of: string;
  readonly flaw?: Omit<Flaw, 'mayBeCheck'>;
}

function lookUp(db: Database, text: string, role: Role, namespace: string): Found {
  const reference = parseReference(text, role, namespace);
  const isAllowed = mayName(db, namespace, reference.namespace);
  const resource = isAllowed ? findReferenced(db, reference) : undefined;
  const of = resource ? parametersOf(resource).of : reference.kind;
  const flawed = (text: string, help: string): Found => ({ reference, of, flaw: { in: role, text, help } });
  if (OTHER_OBSERVERS.includes(of) || OTHER_DECIDERS.includes(of))
    return flawed(`needs ${of}, which is not implemented`, 'remove the action, or write a custom adapter');
  if (!isAllowed) return flawed('is in another namespace', `move it to ${namespace}, or to the root namespace`);
  if (resource) return { reference, resource, of };
  return flawed(
    `is no valid ${reference.kind} in ${reference.namespace}`,
    'correct the name, or add or mend the object',
  );
}

function misfit({ adapter, params, id }: MixerHandler, instance: MixerInstance): [string, string] | undefined {
  if (!isBuiltInAdapter(adapter)) return undefined;
  const templates: readonly Template[] = ADAPTERS[adapter];
  if (!templates.includes(instance.template))
    return [`is a ${instance.template}, which ${adapter} does not take`, `give it a ${templates.join(' or a ')}`];
  const { quotas = [], metrics = [] } = params as QuotaParams & PrometheusParams;
  const listed =
    adapter === 'prometheus' ? metrics.map(({ instanceName }) => instanceName) : quotas.map(({ name }) => name);
  if (/quota$|^prometheus$/.test(adapter) && !listed.includes(instance.name))
    return [`is not among those that ${id} lists: ${listed.join(', ') || 'none'}`, `list ${instance.name} there`];
  const type = instance.fields.find(({ path }) => path[0] === 'value')?.expression.type ?? '';
  if (adapter === 'prometheus' && !['INT64', 'DOUBLE', 'DURATION'].includes(type))
    return [`has a value of type ${type}, which Prometheus cannot count`, 'make it a number or a duration'];
  return undefined;
}

export function resolveAction(
  db: Database,
  namespace: string,
  names: { readonly handler: string; readonly instance: string },
): MixerAction | Flaw {
  const to = lookUp(db, names.handler, 'handler', namespace);
  const what = lookUp(db, names.instance, 'instance', namespace);
  const mayBeCheck = isTemplate(what.of) ? !checksNothing(what.of) : !checksNothing(to.of) && !checksNothing(what.of);
  if (!to.resource || !what.resource) return { ...((to.flaw ?? what.flaw) as Flaw), mayBeCheck };
  const [handler, instance] = [handlerOf(db, to.resource), instanceOf(db, what.resource)];
  const [text, help] = misfit(handler, instance) ?? [];
  if (text && help) return { in: 'instance', text, help, mayBeCheck };
  const phase = TEMPLATES[instance.template];
  return { phase, handler, instance, charges: phase === 'quota' ? chargesFor(db, what.reference) : undefined };
}

export const isFlaw = (resolved: MixerAction | Flaw): resolved is Flaw => 'mayBeCheck' in resolved;
