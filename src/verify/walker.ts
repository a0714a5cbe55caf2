import { byIdentity } from '../base/cached.ts';
import { envoySchema } from '../envoy/envoy-schema.ts';
import { type FieldRules, type Rule, rulesOf } from '../envoy/field-rules.ts';
import type { Fields } from '../envoy/json.ts';
import { zeroOf } from '../envoy/scalar.ts';
import type { Field, MessageType } from '../envoy/schema.ts';
import { isWellKnown } from '../envoy/well-known.ts';
import { both, each, eachByChunk, NONE, type Problems, problem, shortName, under } from './problem.ts';

/** An item of a map comes with its key. */
export type Check = (value: never, key?: string) => Problems;

export type MessageHook = (value: never, found: Problems) => Problems;

/** What is checked beyond the field rules. */
export interface Hooks {
  /** Has the last word on each message of a type, given what was found in its fields. */
  readonly message?: (typeName: string) => MessageHook | undefined;
  /** For a field's value, or each of its items, in place of the walk into it. */
  readonly field?: (typeName: string, field: Field) => Check | undefined;
}

/** The parts of a resource that usually outlive a change to it, or that many resources share. */
const CACHED_PARTS = new Set([
  'envoy.config.route.v3.VirtualHost',
  'envoy.config.listener.v3.FilterChain',
  'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager.Tracing',
]);

/** Their lists are checked in chunks. */
const IN_LONG_LISTS = new Set([...CACHED_PARTS, 'envoy.config.endpoint.v3.LbEndpoint']);

/** The lists that many resources share. */
const CACHED_LISTS = new Set(['http_filters']);

/** Applies the field rules to a message and all that it holds. Like Envoy, it does not look into an Any by itself. */
export class Walker {
  readonly #hooks: Hooks;
  readonly #checks = new Map<string, Check>();
  readonly #cachedChecks = new Map<string, Check>();

  constructor(hooks: Hooks = {}) {
    this.#hooks = hooks;
  }

  checkOf(typeName: string): Check {
    let check = this.#checks.get(typeName);
    if (!check) {
      check = this.#messageCheck(envoySchema.message(typeName));
      this.#checks.set(typeName, check);
    }
    return check;
  }

  /** The same check, which looks at each object once. */
  cachedCheckOf(typeName: string): Check {
    let check = this.#cachedChecks.get(typeName);
    if (!check) {
      check = byIdentity(this.checkOf(typeName));
      this.#cachedChecks.set(typeName, check);
    }
    return check;
  }

  #messageCheck(type: MessageType): Check {
    const missing = absenceCheck(type);
    const hook = this.#hooks.message?.(type.name);
    const fieldChecks = new Map<string, Check | null>();
    return (value: Fields) => {
      let found = missing ? missing(value as never) : NONE;
      for (const key in value) {
        let check = fieldChecks.get(key);
        if (check === undefined) {
          const field = type.byName.get(key);
          check = (field && this.#fieldCheck(type, field)) ?? null;
          fieldChecks.set(key, check);
        }
        if (check === null || value[key] === undefined) continue;
        const problems = check(value[key] as never);
        if (problems.length > 0) found = both(found, under(problems, key));
      }
      return hook ? hook(value as never, found) : found;
    };
  }

  #fieldCheck(type: MessageType, field: Field): Check | undefined {
    const rules = rulesOf(field);
    const subject = subjectOf(type, field);
    if (field.disallowed) return () => problem('removed-field', `Envoy no longer allows ${subject}`);
    const isSeveral = field.list || field.mapKey;
    const item = join(
      ruleCheck(rules.item, isSeveral ? `each item of ${subject}` : subject),
      this.#inner(type, field, rules),
    );
    if (!isSeveral) return item;
    const whole = ruleCheck(rules.whole, subject);
    if (field.list) {
      const list = join(whole, item && (IN_LONG_LISTS.has(field.type) ? eachByChunk(item) : everyItem(item)));
      return list && CACHED_LISTS.has(field.name) ? byIdentity(list) : list;
    }
    const key = ruleCheck(rules.key, `each key of ${subject}`);
    return join(whole, (key || item) && ((map: Fields) => entryProblems(map, key, item)));
  }

  #inner(type: MessageType, field: Field, rules: FieldRules): Check | undefined {
    const hook = this.#hooks.field?.(type.name, field);
    if (hook) return hook;
    if (field.kind === 'enum') {
      const { disallowed } = envoySchema.enum(field.type);
      const refuse = (name: string): Problems =>
        problem('removed-field', `Envoy no longer allows ${name} in ${subjectOf(type, field)}`);
      return disallowed && ((name: string) => (disallowed.includes(name) ? refuse(name) : NONE));
    }
    if (field.kind !== 'message' || rules.skipsMessage || isWellKnown(field.type)) return undefined;
    return CACHED_PARTS.has(field.type) ? this.cachedCheckOf(field.type) : this.checkOf(field.type);
  }
}

const subjectOf = (type: MessageType, field: Field): string => `${field.name} of ${shortName(type.name)}`;

const everyItem =
  (check: Check): Check =>
  (items: never[]) =>
    each(items, (one) => check(one));

function join(first: Check | undefined, second: Check | undefined): Check | undefined {
  return first && second ? (value, key) => both(first(value), second(value, key)) : (first ?? second);
}

function ruleCheck(rule: Rule | undefined, subject: string): Check | undefined {
  if (!rule) return undefined;
  return (value: unknown) => {
    const broken = rule(value as never);
    if (!broken) return NONE;
    // Other text is left out, since it could be a key.
    const isShown = typeof value === 'number' || (typeof value === 'string' && /^-?[\d.]{1,30}s?$/.test(value));
    return problem('field-rule', `${subject} ${broken}${isShown ? `, and is ${value}` : ''}`);
  };
}

function entryProblems(map: Fields, checkKey: Check | undefined, checkItem: Check | undefined): Problems {
  let found = NONE;
  for (const key in map) {
    if (map[key] === undefined) continue;
    found = both(
      found,
      under(both(checkKey?.(key as never) ?? NONE, checkItem?.(map[key] as never, key) ?? NONE), key),
    );
  }
  return found;
}

function disallowedDefault(field: Field): string | undefined {
  const isDisallowed =
    field.kind === 'enum' && envoySchema.enum(field.type).disallowed?.includes(zeroOf(envoySchema, field) as string);
  return isDisallowed ? 'is required, since Envoy no longer allows its default' : undefined;
}

/** Finds the fields and oneofs that a message must set and does not. */
function absenceCheck(type: MessageType): Check | undefined {
  const needs: { readonly anyOf: readonly Field[]; readonly problems: Problems }[] = [];
  for (const field of type.fields) {
    const absent = (field.rules && rulesOf(field).absent) ?? disallowedDefault(field);
    if (absent)
      needs.push({
        anyOf: [field],
        problems: problem('field-rule', `${subjectOf(type, field)} ${absent}`, field.jsonName),
      });
  }
  for (const oneof of type.requiredOneofs ?? []) {
    const anyOf = type.fields.filter((field) => field.oneof === oneof);
    const names = anyOf.map(({ name }) => name).join(', ');
    needs.push({
      anyOf,
      problems: problem('field-rule', `${shortName(type.name)} needs ${anyOf.length > 1 ? 'one of ' : ''}${names}`),
    });
  }
  if (needs.length === 0) return undefined;
  return (value: Fields) => {
    let found = NONE;
    for (const { anyOf, problems } of needs) {
      if (!anyOf.some(({ jsonName }) => value[jsonName] !== undefined)) found = both(found, problems);
    }
    return found;
  };
}
