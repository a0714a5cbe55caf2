// The type rules. Each function takes the operands that the parser has found, and gives the typed whole.
import { counted } from '../../../base/words.ts';
import { parseDuration } from '../../../envoy/duration.ts';
import { nearest } from '../../nearest.ts';
import { constantValue } from './evaluate.ts';
import {
  call,
  type Expression,
  ExpressionError,
  entryName,
  isLiteral,
  literal,
  type Operator,
  read,
  type ValueType,
} from './expression.ts';
import { lowerAscii, searchFor } from './functions.ts';
import type { Span } from './tokens.ts';

export interface Term extends Span {
  readonly expression: Expression;
  readonly depth: number;
  /** For a string literal: what it says. One that reads as a duration is a duration, unless a string is wanted. */
  readonly text?: string;
}

export function stringLiteral(text: string): Expression {
  const nanos = text === '0' ? undefined : parseDuration(text);
  return nanos === undefined ? literal('STRING', text) : literal('DURATION', Number(nanos) / 1e9);
}

function coerced({ expression, text }: Term, type: ValueType): Expression | undefined {
  if (expression.type === type) return expression;
  if (type === 'STRING' && text !== undefined) return literal(type, text);
  if (type === 'DURATION' && text === '0') return literal(type, 0);
  return type === 'DOUBLE' && expression.type === 'INT64' && isLiteral(expression)
    ? { ...expression, type }
    : undefined;
}

const CONVERSIONS: Partial<Record<ValueType, string>> = {
  IP_ADDRESS: 'write an address as ip("10.0.0.1")',
  TIMESTAMP: 'write a time as timestamp("2026-01-31T12:00:00Z")',
  STRING_MAP: 'take one entry of a map, as in source.labels["app"]',
};

export function expect(term: Term, type: ValueType): Expression {
  const found = coerced(term, type);
  if (found) return found;
  const help = CONVERSIONS[term.expression.type === 'STRING_MAP' ? 'STRING_MAP' : type];
  throw new ExpressionError(`this is ${term.expression.type}, where ${type} is needed`, term, help);
}

function alike(left: Term, right: Term): [Expression, Expression] {
  const adapted = coerced(right, left.expression.type) ? undefined : coerced(left, right.expression.type);
  return adapted ? [adapted, right.expression] : [left.expression, expect(right, left.expression.type)];
}

const ORDERED: readonly ValueType[] = ['STRING', 'INT64', 'DOUBLE', 'DURATION', 'TIMESTAMP'];

export function binary(op: Operator, sign: Span, left: Term, right: Term): Expression {
  if (op === '&&' || op === '||') {
    const operands = [left, right].map((term) => expect(term, 'BOOL'));
    return call(op, 'BOOL', ...operands.flatMap((each) => (each.op === op ? each.args : each)));
  }
  const [a, b] = alike(left, right);
  const { type } = a;
  if (op === '|') return call(op, type, a, b);
  const fits =
    op === '==' || op === '!=' ? type !== 'STRING_MAP' : ORDERED.includes(type) && (op !== '+' || type !== 'TIMESTAMP');
  if (!fits) throw new ExpressionError(`${op} does not apply to ${type}`, sign);
  return call(op, op === '+' ? type : 'BOOL', a, b);
}

/** No map is ever built: each entry is an attribute of its own, so that a proxy sends only those that are read. */
function entryOf(map: Expression, key: string): Expression {
  if (map.op === 'literal') return literal('STRING');
  if (map.op === 'read') return read(entryName(map.name, key));
  const [first, ...rest] = map.args as [Expression, ...Expression[]];
  if (map.op === '|') return entryOf(first, key);
  return call('conditional', 'STRING', first, ...rest.map((each) => entryOf(each, key)));
}

const readsHeaders = (map: Expression): boolean =>
  map.op === 'read' ? map.name.endsWith('.headers') : 'args' in map && map.args.some(readsHeaders);

export function indexed(map: Term, index: Term): Expression {
  const whole = expect(map, 'STRING_MAP');
  const { text } = index;
  if (!text) throw new ExpressionError('a key must be a string in quotes, and not empty', index);
  if (!readsHeaders(whole)) return entryOf(whole, text);
  if (!/^:?[\w!#$&*+.^|~-]+$/.test(text)) throw new ExpressionError('no header can have this name', index);
  return entryOf(whole, lowerAscii(text).replace(/^host$/, ':authority'));
}

/** The result, and how many strings it takes. A method's receiver is the first of them. */
type Signatures = ReadonlyMap<string, readonly [ValueType, number]>;

const FUNCTION_TYPES: Signatures = new Map([
  ['match', ['BOOL', 2]],
  ['toLower', ['STRING', 1]],
  ['size', ['INT64', 1]],
  ['ip', ['IP_ADDRESS', 1]],
  ['timestamp', ['TIMESTAMP', 1]],
  ['dnsName', ['DNS_NAME', 1]],
  ['email', ['EMAIL_ADDRESS', 1]],
  ['uri', ['URI', 1]],
  ['conditional', ['STRING', 3]],
  ['emptyStringMap', ['STRING_MAP', 0]],
]);
const METHOD_TYPES: Signatures = new Map(['matches', 'startsWith', 'endsWith'].map((name) => [name, ['BOOL', 2]]));

function unknownFunction(name: string, span: Span): ExpressionError {
  const meant = nearest(name, [...FUNCTION_TYPES.keys(), ...METHOD_TYPES.keys()]);
  const form = METHOD_TYPES.has(name) ? `write A.${name}(B)` : `write ${name}(...), with nothing before it`;
  const help = meant === name ? form : meant && `did you mean ${meant}?`;
  return new ExpressionError(`there is no such function as ${name}`, span, help);
}

export function applied(name: string, span: Span, terms: readonly Term[], isMethod: boolean): Expression {
  const [type, count] = (isMethod ? METHOD_TYPES : FUNCTION_TYPES).get(name) ?? [];
  if (!type || count === undefined) throw unknownFunction(name, span);
  const [wanted, given] = [count, terms.length].map((each) => each - Number(isMethod));
  if (wanted !== given)
    throw new ExpressionError(`${name} takes ${counted(Number(wanted), 'argument')}, not ${given}`, span);
  const [first, second, third] = terms as [Term, Term, Term];
  if (name === 'emptyStringMap') return literal(type);
  if (name === 'conditional') {
    const branches = alike(second, third);
    return call(name, branches[0].type, expect(first, 'BOOL'), ...branches);
  }
  const whole = call(name as Operator, type, ...terms.map((term) => expect(term, 'STRING')));
  try {
    if (name === 'matches' && first.text !== undefined) searchFor(first.text);
    return whole.args.every(isLiteral) ? literal(type, constantValue(whole)) : whole;
  } catch (error) {
    throw error instanceof ExpressionError ? new ExpressionError(error.message, first) : error;
  }
}
