// Conditions that Envoy's RBAC filter can test. Where it cannot test a part, they are bounded from both sides.
import type { Principal } from '../security/attributes.ts';

export type Test = boolean | Principal;

export interface Condition {
  /** Holds for every request for which the expression does, or fails. */
  readonly may: Test;
  /** Holds for no other. */
  readonly must: Test;
  /** What keeps the two apart, ending the sentence "the proxy cannot test ...". */
  readonly obstacle?: string;
  /** How many tests it is made of. */
  readonly size: number;
}

/** Envoy tries them one by one, for each request. */
const MOST_TESTS = 200;

export const exactly = (test: Test): Condition => ({ may: test, must: test, size: typeof test === 'boolean' ? 0 : 1 });

export const unknown = (obstacle: string): Condition => ({ may: true, must: false, obstacle, size: 0 });

function joined(tests: readonly Test[], settling: boolean): Test {
  if (tests.includes(settling)) return settling;
  const key = settling ? 'orIds' : 'andIds';
  const ids = tests.flatMap((test) => (typeof test === 'boolean' ? [] : (test[key]?.ids ?? test)));
  return ids.length > 1 ? { [key]: { ids } } : (ids[0] ?? !settling);
}

function join(parts: readonly Condition[], settling: boolean): Condition {
  const bound = (side: 'may' | 'must'): Test =>
    joined(
      parts.map((part) => part[side]),
      settling,
    );
  const [may, must] = [bound('may'), bound('must')];
  if (may === must && typeof may === 'boolean') return exactly(may);
  const size = parts.reduce((sum, part) => sum + part.size, 0);
  if (size > MOST_TESTS) return unknown(`more than ${MOST_TESTS} values`);
  return { may, must, size, obstacle: parts.find(({ obstacle }) => obstacle)?.obstacle };
}

export const allOf = (...parts: Condition[]): Condition => join(parts, false);
export const anyOf = (parts: readonly Condition[]): Condition => join(parts, true);

const negated = (test: Test): Test => (typeof test === 'boolean' ? !test : (test.notId ?? { notId: test }));

export const not = (condition: Condition): Condition => ({
  ...condition,
  may: negated(condition.must),
  must: negated(condition.may),
});

export function choose(test: Condition, then: Condition, otherwise: Condition): Condition {
  // A test that fails makes the whole fail, whatever the branches say.
  if (test.obstacle) return unknown(test.obstacle);
  if (then.must === true) return anyOf([test, otherwise]);
  if (otherwise.must === true) return anyOf([not(test), then]);
  return anyOf([allOf(test, then), allOf(not(test), otherwise)]);
}
