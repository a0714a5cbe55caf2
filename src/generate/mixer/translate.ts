// From Mixer's expressions to Envoy's tests.
import type { Database } from '../../base/database.ts';
import { isAboutCaller, overCallers, peersOf, type WorkloadFacts } from '../../mesh/mixer/peers.ts';
import {
  type Call,
  type Expression,
  ExpressionError,
  emptyValue,
  isLiteral,
  type Value,
} from '../../resources/mixer/expression/expression.ts';
import { FUNCTIONS, globOf, type StrictOperator } from '../../resources/mixer/expression/functions.ts';
import { allOf, anyOf, type Condition, choose, exactly, not, unknown } from './condition.ts';
import {
  askEnvoy,
  beforeLowering,
  certified,
  inRanges,
  isPresent,
  type Predicate,
  type TextTest,
} from './predicate.ts';

/** What depends only on who calls is worked out for each workload. Envoy then tells them apart by their certificates. */
function byCaller(db: Database, expression: Expression, holds: (value: Value | undefined) => boolean): Condition {
  const { keys, evaluate } = overCallers(expression);
  try {
    const usual = holds(evaluate({}));
    const differs = (facts: WorkloadFacts): boolean => holds(evaluate(facts)) !== usual;
    const exceptions = peersOf(db, keys).flatMap(({ subject, facts, variants = [] }) => {
      const others = variants.flatMap((each) => (differs(each.facts) === differs(facts) ? [] : each.ips));
      if (!differs(facts) && !others.length) return [];
      const isOther = inRanges('directRemoteIp', others);
      return allOf(certified({ exact: subject }), differs(facts) ? not(isOther) : isOther);
    });
    return usual ? not(anyOf(exceptions)) : anyOf(exceptions);
  } catch (error) {
    if (error instanceof ExpressionError) return unknown('a function that can fail');
    throw error;
  }
}

function isThere(db: Database, expression: Expression): Condition {
  if (isAboutCaller(expression)) return byCaller(db, expression, (value) => value !== undefined);
  if (expression.op === 'read') return isPresent(expression.name);
  const { op, args } = expression as Call;
  const [first, second, third] = args as [Expression, Expression, Expression];
  if (op === '|') return choose(isThere(db, first), exactly(true), isThere(db, second));
  if (op === 'conditional') return choose(conditionOf(db, first), isThere(db, second), isThere(db, third));
  return op === 'toLower' && first.op === 'read' ? exactly(true) : unknown(`${op} before a |`);
}

/** Where the value of an expression answers to a predicate. */
export function where(db: Database, expression: Expression, predicate: Predicate): Condition {
  if (isAboutCaller(expression))
    return byCaller(db, expression, (value) => predicate.holds(value ?? emptyValue(expression.type)));
  if (expression.op === 'read') return askEnvoy(expression.name, predicate);
  const { op, args, type } = expression as Call;
  const [first, second, third] = args as [Expression, Expression, Expression];
  if (op === 'toLower') return where(db, first, beforeLowering(predicate));
  if (op === '|') return choose(isThere(db, first), where(db, first, predicate), where(db, second, predicate));
  if (op === 'conditional')
    return choose(conditionOf(db, first), where(db, second, predicate), where(db, third, predicate));
  if (type !== 'BOOL') return unknown(op);
  const condition = ofOperator(db, expression as Call);
  if (predicate.holds(true) !== predicate.holds(false)) return predicate.holds(true) ? condition : not(condition);
  return condition.obstacle ? unknown(condition.obstacle) : exactly(predicate.holds(true));
}

const KINDS: Partial<Record<StrictOperator, TextTest['kind']>> = {
  '==': 'exact',
  startsWith: 'prefix',
  endsWith: 'suffix',
};

function ofOperator(db: Database, { op, args }: Call): Condition {
  if (op === '&&' || op === '||') {
    // Together they hold for fewer workloads than each does alone.
    const callers: Call = { op, type: 'BOOL', args: args.filter(isAboutCaller) };
    const parts = [callers, ...args.filter((each) => !isAboutCaller(each))].map((each) => conditionOf(db, each));
    return op === '&&' ? allOf(...parts) : anyOf(parts);
  }
  if (op === '!=') return not(ofOperator(db, { op: '==', type: 'BOOL', args }));
  const [left, right] = args as [Expression, Expression];
  const [subject, other] = op === 'matches' || (op === '==' && isLiteral(left)) ? [right, left] : [left, right];
  if (!isLiteral(other)) return unknown('one attribute against another');
  const constant = (other.value ?? emptyValue(other.type)) as string;
  const [test, text] = op === 'match' ? globOf(constant) : [op as StrictOperator, constant];
  const kind = op === 'matches' ? 'search' : KINDS[test];
  const operands = (value: Value): [string, string] =>
    op === 'matches' ? [text, value as string] : [value as string, text];
  const predicate: Predicate = {
    holds: (value) => FUNCTIONS[test](...operands(value)) === true,
    texts: kind && other.type === 'STRING' ? [{ kind, text }] : undefined,
    ranges: other.type === 'IP_ADDRESS' ? [text] : undefined,
  };
  try {
    predicate.holds(emptyValue(other.type));
  } catch {
    return unknown('a pattern that is not valid');
  }
  return where(db, subject, predicate);
}

export const conditionOf = (db: Database, expression: Expression): Condition =>
  where(db, expression, { holds: (value) => value === true });
