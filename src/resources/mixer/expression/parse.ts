import { nearest } from '../../nearest.ts';
import { ATTRIBUTE_NAMES, attributeNamed } from './attributes.ts';
import { type Expression, ExpressionError, literal, type Operator, read, type ValueType } from './expression.ts';
import { type Span, type Token, tokenize } from './tokens.ts';
import { applied, binary, expect, indexed, stringLiteral, type Term } from './typing.ts';

export const EXPRESSION_LIMITS = { length: 8192, nesting: 32 } as const;

/** Go's, from the loosest. */
const PRECEDENCE = [['||'], ['&&'], ['==', '!=', '<', '<=', '>', '>='], ['+', '|']];

export interface ParseOptions {
  /** Without one, any single value will do. */
  readonly type?: ValueType;
  /** The names of the actions whose `NAME.output.FIELD` can be read. */
  readonly actions?: readonly string[];
}

const isSign = (token: Token | undefined, sign: string): boolean => token?.kind === 'sign' && token.text === sign;

const tooDeep = (span: Span): ExpressionError =>
  new ExpressionError(`it is nested more than ${EXPRESSION_LIMITS.nesting} deep`, span);

function termOf(expression: Expression, start: number, end: number, parts: readonly Term[] = []): Term {
  const isFlattened = (part: Term): boolean =>
    /^(&&|\|\|)$/.test(expression.op) && part.expression.op === expression.op;
  const depth = Math.max(0, ...parts.map((part) => part.depth + Number(!isFlattened(part))));
  if (depth > EXPRESSION_LIMITS.nesting) throw tooDeep({ start, end });
  return { expression, start, end, depth };
}

class Parser {
  readonly #tokens: readonly Token[];
  readonly #actions: readonly string[];
  #at = 0;
  #open = 0;

  constructor(source: string, actions: readonly string[]) {
    this.#tokens = tokenize(source);
    this.#actions = actions;
  }

  whole(): Term {
    const term = this.#expression();
    if (this.#next.kind !== 'end') throw this.#unexpected('an operator');
    return term;
  }

  get #next(): Token {
    return this.#tokens[this.#at] as Token;
  }

  #take(sign: string): Token | undefined {
    return isSign(this.#next, sign) ? this.#tokens[this.#at++] : undefined;
  }

  #close(sign: string): number {
    const token = this.#take(sign);
    if (!token) throw this.#unexpected(`"${sign}"`);
    return token.end;
  }

  #unexpected(wanted: string): ExpressionError {
    const found = this.#next.kind === 'end' ? 'it ends' : 'something else stands';
    return new ExpressionError(`${found} where ${wanted} should be`, this.#next);
  }

  #expression(): Term {
    if (this.#open++ > EXPRESSION_LIMITS.nesting) throw tooDeep(this.#next);
    const term = this.#operands(0);
    this.#open--;
    return term;
  }

  #operands(level: number): Term {
    const signs = PRECEDENCE[level];
    if (!signs) return this.#suffixed(this.#primary());
    let left = this.#operands(level + 1);
    while (this.#next.kind === 'sign' && signs.includes(this.#next.text)) {
      const sign = this.#tokens[this.#at++] as Token;
      const right = this.#operands(level + 1);
      left = termOf(binary(sign.text as Operator, sign, left, right), left.start, right.end, [left, right]);
    }
    return left;
  }

  #suffixed(first: Term): Term {
    for (let term = first; ; ) {
      if (this.#take('[')) {
        const index = this.#expression();
        term = termOf(indexed(term, index), term.start, this.#close(']'), [term]);
      } else if (this.#take('.')) term = this.#call(term);
      else return term;
    }
  }

  #call(receiver?: Term): Term {
    const name = this.#next;
    if (name.kind !== 'name') throw this.#unexpected('a name');
    this.#at++;
    this.#close('(');
    const terms = receiver ? [receiver] : [];
    if (!isSign(this.#next, ')')) {
      do terms.push(this.#expression());
      while (this.#take(','));
    }
    const end = this.#close(')');
    return termOf(applied(name.text, name, terms, receiver !== undefined), (receiver ?? name).start, end, terms);
  }

  #primary(): Term {
    const { start } = this.#next;
    if (this.#take('(')) return { ...this.#expression(), start, end: this.#close(')') };
    const sign = this.#take('-') ? -1 : 1;
    const { kind, text, end } = this.#next;
    if (kind === 'number') {
      const [type, value] = [/^\d+$/.test(text) ? 'INT64' : 'DOUBLE', sign * Number(text) + 0] as const;
      if (!(type === 'INT64' ? Number.isSafeInteger(value) : Number.isFinite(value)))
        throw new ExpressionError('this number is too large', this.#next);
      this.#at++;
      return termOf(literal(type, value), start, end);
    }
    if (sign < 0) throw this.#unexpected('a number');
    if (kind === 'name') return isSign(this.#tokens[this.#at + 1], '(') ? this.#call() : this.#attribute();
    if (kind !== 'string') throw this.#unexpected('a value');
    this.#at++;
    return { ...termOf(stringLiteral(text), start, end), text };
  }

  /** A dotted name, up to the method that may follow it. */
  #attribute(): Term {
    let { text: name, start, end } = this.#tokens[this.#at++] as Token;
    for (;;) {
      const [dot, part, after] = this.#tokens.slice(this.#at, this.#at + 3);
      if (!isSign(dot, '.') || part?.kind !== 'name' || isSign(after, '(')) break;
      [name, end] = [`${name}.${part.text}`, part.end];
      this.#at += 2;
    }
    if (name === 'true' || name === 'false') return termOf(literal('BOOL', name === 'true'), start, end);
    const isOutput = this.#actions.some((action) => name.startsWith(`${action}.output.`));
    const found = attributeNamed(name) ?? (isOutput ? read(name) : undefined);
    if (found) return termOf(found, start, end);
    const meant = nearest(name, ATTRIBUTE_NAMES);
    const help = meant ? `did you mean ${meant}?` : `if it is a string, write '"${name}"', with both kinds of quotes`;
    throw new ExpressionError(`${name} is not an attribute`, { start, end }, help);
  }
}

/** Parses and type-checks. Throws an `ExpressionError`, and nothing else. */
export function parseExpression(source: string, { type, actions = [] }: ParseOptions = {}): Expression {
  if (source.length > EXPRESSION_LIMITS.length)
    throw new ExpressionError(`it is longer than ${EXPRESSION_LIMITS.length} characters`);
  const term = new Parser(source, actions).whole();
  return expect(term, type ?? (term.expression.type === 'STRING_MAP' ? 'STRING' : term.expression.type));
}
