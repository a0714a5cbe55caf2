// One rule of an AuthorizationPolicy as one policy of Envoy's RBAC.
import { groupBy, uniqueBy } from '../../base/collections.ts';
import { field, from, type Source } from '../../base/origin.ts';
import type { Envoy } from '../../envoy/types.ts';
import type { AccessPolicy, AccessRule, Reading } from '../../view/security/authorization.ts';
import {
  type Attribute,
  callerAttribute,
  destinationAttribute,
  OPERATION,
  type Permission,
  type Principal,
  SOURCE,
} from './attributes.ts';
import { inEveryDomain } from './identities.ts';
import type { Match } from './request-line.ts';

export type RbacPolicy = Envoy<'envoy.config.rbac.v3.Policy'>;
export type Layer = 'http' | 'tcp';

/** Envoy has the same logic under two sets of names. */
interface Logic<Test> {
  readonly always: Test;
  all(tests: readonly Test[]): Test;
  some(tests: readonly Test[]): Test;
  not(test: Test): Test;
}

const PERMISSIONS: Logic<Permission> = {
  always: { any: true },
  all: (rules) => ({ andRules: { rules } }),
  some: (rules) => ({ orRules: { rules } }),
  not: (notRule) => ({ notRule }),
};

const PRINCIPALS: Logic<Principal> = {
  always: { any: true },
  all: (ids) => ({ andIds: { ids } }),
  some: (ids) => ({ orIds: { ids } }),
  not: (notId) => ({ notId }),
};

export const MATCHES_NOTHING: RbacPolicy = {
  permissions: [PERMISSIONS.not(PERMISSIONS.always)],
  principals: [PRINCIPALS.not(PRINCIPALS.always)],
};

/** An attribute must have one of some values, or none of them. */
interface Condition<Test> {
  readonly attribute: Attribute<Test>;
  readonly values: readonly string[];
  readonly isNegated: boolean;
  readonly source: Source;
}

type Lists = Readonly<Record<string, readonly string[] | undefined>>;

/** The conditions of a field such as `paths` and of its opposite, `notPaths`. */
function pairOf<Test>(attribute: Attribute<Test>, holder: object, name: string, whole?: Source): Condition<Test>[] {
  const lists = holder as Lists;
  return [name, `not${name.charAt(0).toUpperCase()}${name.slice(1)}`].flatMap((key) => {
    const values = lists[key];
    return values ? [{ attribute, values, isNegated: key !== name, source: [field(lists, key), whole] }] : [];
  });
}

const fieldsOf = <Test>(
  attributes: Readonly<Record<string, Attribute<Test>>>,
  holder: object = {},
): Condition<Test>[] => Object.entries(attributes).flatMap(([name, attribute]) => pairOf(attribute, holder, name));

const MOST_REPEATED_PRINCIPALS = 256;

/** istiod adds the aliases to a `when` on the principal once for each entry of `from`. The repeats mean nothing. */
function withRepeats(
  condition: Condition<Principal>,
  rule: AccessRule,
  { trustDomains }: Reading,
): Condition<Principal> {
  if (condition.attribute !== SOURCE.principals) return condition;
  let { values } = condition;
  for (let left = (rule.from?.length ?? 0) - 1; left > 0 && values.length < MOST_REPEATED_PRINCIPALS; left--) {
    values = values.flatMap((value) => inEveryDomain(value, trustDomains));
  }
  return { ...condition, values };
}

/** The tests of which one must hold, with other spellings taken in or deceptive ones left out. */
function withSpellings<Test>(logic: Logic<Test>, matches: readonly Match<Test>[], denies: boolean): Test[] {
  const json = (test: Test | undefined): string => JSON.stringify(test);
  if (denies)
    return uniqueBy([...matches.map(({ test }) => test), ...matches.flatMap(({ alike = [] }) => alike)], json);
  return [...groupBy(matches, ({ deceptive }) => json(deceptive)).values()].flatMap((group) => {
    const [tests, { deceptive }] = [group.map(({ test }) => test), group[0]];
    return deceptive ? [logic.all([logic.some(tests), logic.not(deceptive)])] : tests;
  });
}

/**
 * A condition that cannot be read on this layer errs on the safe side: an ALLOW rule that has one is dropped, and any
 * other rule holds without it.
 */
export function rbacPolicy(
  rule: AccessRule,
  policy: AccessPolicy,
  reading: Reading,
  layer: Layer,
): RbacPolicy | undefined {
  const allows = policy.action === 'ALLOW';
  const setting = { namespace: policy.namespace, trustDomains: reading.trustDomains };
  const isReadable = <Test>({ attribute: { known } }: Condition<Test>): boolean =>
    known === undefined || (known === 'in HTTP' && layer === 'http');

  function testOf<Test extends object>(logic: Logic<Test>, { attribute, values, isNegated }: Condition<Test>): Test {
    if ('whole' in attribute) return attribute.whole(values);
    const matches = values.flatMap((value) => attribute.each(value, setting));
    const isSpelt = reading.everySpelling && matches.some(({ alike, deceptive }) => alike?.length || deceptive);
    const tests = isSpelt ? withSpellings(logic, matches, allows === isNegated) : matches.map(({ test }) => test);
    return from(
      Object.is(attribute, SOURCE.principals) ? field(reading, 'trustDomains') : undefined,
      logic.some(tests),
    );
  }

  function alternatives<Test extends object>(
    logic: Logic<Test>,
    lists: readonly Condition<Test>[][],
  ): Test[] | undefined {
    if (allows && !lists.flat().every(isReadable)) return undefined;
    return lists.map((conditions) => {
      const tests = conditions.filter(isReadable).map((condition) => {
        const test = testOf(logic, condition);
        return from(condition.source, condition.isNegated ? logic.not(test) : test);
      });
      return logic.all(tests.length ? tests : [logic.always]);
    });
  }

  const when = (rule.when ?? []).map((written) => ({
    written,
    onDestination: destinationAttribute(written.key ?? ''),
  }));
  const onDestination = when.flatMap(({ written, onDestination }) =>
    onDestination ? pairOf(onDestination, written, 'values', field(written, 'key')) : [],
  );
  const onCaller = when.flatMap(({ written, onDestination }) =>
    onDestination ? [] : pairOf(callerAttribute(written.key ?? ''), written, 'values', field(written, 'key')),
  );
  const permissions = alternatives(
    PERMISSIONS,
    (rule.to ?? [{}]).map(({ operation }) => [...fieldsOf<Permission>(OPERATION, operation), ...onDestination]),
  );
  const principals = alternatives(
    PRINCIPALS,
    (rule.from ?? [{}]).map(({ source }) => [
      ...fieldsOf<Principal>(SOURCE, source),
      ...onCaller.map((each) => withRepeats(each, rule, reading)),
    ]),
  );
  return permissions && principals && from(rule, { permissions, principals });
}
