import {
  type Call,
  type Expression,
  ExpressionError,
  emptyValue,
  isLiteral,
  literal,
  type Read,
  type Value,
} from './expression.ts';
import { FUNCTIONS } from './functions.ts';

/** Gives undefined for what is absent, and throws an `ExpressionError` if a function cannot take its argument. */
export type Evaluator<Input> = (input: Input) => Value | undefined;

type Reader<Input> = (read: Read) => Evaluator<Input>;

/** The same, with what is absent as the empty value of its type. */
export function valueEvaluator<Input>(expression: Expression, reader: Reader<Input>): (input: Input) => Value {
  const evaluate = evaluator(expression, reader);
  const empty = emptyValue(expression.type);
  return (input) => evaluate(input) ?? empty;
}

/** An operand that settles the result outweighs one that fails, in either order. So a proxy may test any of them first. */
function logical<Input>(operands: readonly Evaluator<Input>[], settling: boolean): Evaluator<Input> {
  return (input) => {
    let failure: unknown;
    for (const operand of operands) {
      try {
        if (operand(input) === settling) return settling;
      } catch (error) {
        failure ??= error;
      }
    }
    if (failure) throw failure;
    return !settling;
  };
}

export function evaluator<Input>(expression: Expression, reader: Reader<Input>): Evaluator<Input> {
  if (expression.op === 'literal') return () => expression.value;
  if (expression.op === 'read') return reader(expression);
  const { op, args } = expression;
  const compile = op === '|' || op === 'conditional' ? evaluator : valueEvaluator;
  const operands = args.map((each): Evaluator<Input> => compile(each, reader));
  const [first, second, third] = operands as [Evaluator<Input>, Evaluator<Input>?, Evaluator<Input>?];
  if (op === '&&' || op === '||') return logical(operands, op === '||');
  if (op === '|') return (input) => first(input) ?? second?.(input);
  if (op === 'conditional') return (input) => (first(input) ? second : third)?.(input);
  const apply = FUNCTIONS[op];
  return (input) => apply(first(input) as string, second?.(input) as string);
}

/** Of an expression that reads nothing. */
export const constantValue = (expression: Expression): Value | undefined =>
  evaluator(expression, () => () => undefined)(undefined);

/** Works out what its literal arguments settle. A call that fails stays, and fails for each request. */
function simplify(expression: Call): Expression {
  const { op, type, args } = expression;
  const [first, second, third] = args as [Expression, Expression, Expression];
  if (op === '&&' || op === '||') {
    const settling = op === '||';
    if (args.some((each) => isLiteral(each) && Boolean(each.value) === settling)) return literal(type, settling);
    const open = args.filter((each) => !isLiteral(each));
    // An attribute alone could be absent, which the result of these operators never is.
    if (open.length === 1 && open[0]?.op !== 'read' && open[0]?.op !== '|' && open[0]?.op !== 'conditional')
      return open[0] as Expression;
    return open.length ? { ...expression, args: open } : literal(type, !settling);
  }
  if (op === '|') return isLiteral(first) ? (first.value === undefined ? second : first) : expression;
  if (op === 'conditional') return isLiteral(first) ? (first.value ? second : third) : expression;
  try {
    return args.every(isLiteral) ? literal(type, constantValue(expression)) : expression;
  } catch (error) {
    if (error instanceof ExpressionError) return expression;
    throw error;
  }
}

/** Replaces the attributes that `known` knows, and simplifies. */
export function substitute(expression: Expression, known: (read: Read) => Expression | undefined): Expression {
  if (expression.op === 'literal') return expression;
  if (expression.op === 'read') return known(expression) ?? expression;
  return simplify({ ...expression, args: expression.args.map((each) => substitute(each, known)) });
}
