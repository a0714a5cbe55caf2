export type ValueType =
  | 'STRING'
  | 'INT64'
  | 'DOUBLE'
  | 'BOOL'
  | 'DURATION'
  | 'TIMESTAMP'
  | 'IP_ADDRESS'
  | 'DNS_NAME'
  | 'EMAIL_ADDRESS'
  | 'URI'
  | 'STRING_MAP';

/** A duration is in seconds, and a time in milliseconds since 1970. An address or a name has its canonical spelling. */
export type Value = string | number | boolean;

export type Operator =
  | '=='
  | '!='
  | '<'
  | '<='
  | '>'
  | '>='
  | '&&'
  | '||'
  | '+'
  | '|'
  | 'conditional'
  | 'match'
  | 'matches'
  | 'startsWith'
  | 'endsWith'
  | 'toLower'
  | 'size'
  | 'ip'
  | 'timestamp'
  | 'dnsName'
  | 'email'
  | 'uri';

/** Without a value, it stands for an attribute that is known to be absent. */
export interface Literal {
  readonly op: 'literal';
  readonly type: ValueType;
  readonly value?: Value;
}

/** An attribute, or one entry of a map, as `request.headers[cookie]`. */
export interface Read {
  readonly op: 'read';
  readonly type: ValueType;
  readonly name: string;
}

export interface Call {
  readonly op: Operator;
  readonly type: ValueType;
  readonly args: readonly Expression[];
}

/** Type-checked, and plain data. */
export type Expression = Literal | Read | Call;

export const literal = (type: ValueType, value?: Value): Literal => ({ op: 'literal', type, value });
export const read = (name: string, type: ValueType = 'STRING'): Read => ({ op: 'read', type, name });
export const call = (op: Operator, type: ValueType, ...args: Expression[]): Call => ({ op, type, args });

export const TRUE = literal('BOOL', true);

export const isLiteral = (expression: Expression): expression is Literal => expression.op === 'literal';

export const entryName = (map: string, key: string): string => `${map}[${key}]`;

export function splitEntry(name: string): readonly [map: string, key?: string] {
  const open = name.indexOf('[');
  return open < 0 ? [name] : [name.slice(0, open), name.slice(open + 1, -1)];
}

/** What an absent attribute counts as, everywhere but before a `|`. */
export function emptyValue(type: ValueType): Value {
  if (type === 'BOOL') return false;
  return type === 'INT64' || type === 'DOUBLE' || type === 'DURATION' || type === 'TIMESTAMP' ? 0 : '';
}

export function readsOf(expression: Expression): string[] {
  if (expression.op === 'literal') return [];
  return expression.op === 'read' ? [expression.name] : expression.args.flatMap(readsOf);
}

/** Text that is no expression, or a value that a function cannot take. */
export class ExpressionError extends Error {
  /** Where in the text, from 0. */
  readonly start: number;
  readonly length: number;
  readonly help: string | undefined;

  constructor(message: string, { start = 0, end = 0 } = {}, help?: string) {
    super(message);
    this.start = start;
    this.length = Math.max(1, end - start);
    this.help = help;
  }
}
