import { ExpressionError } from './expression.ts';

export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Token extends Span {
  readonly kind: 'name' | 'number' | 'string' | 'sign' | 'end';
  /** For a string, its value. */
  readonly text: string;
}

const TOKEN =
  /\s*(?:([A-Za-z_]\w*)|(\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)|("(?:[^"\\\n]|\\.)*"|`[^`]*`)|(&&|\|\||[=!<>]=|[-+|<>()[\],.])|(\S)|$)/y;

const ESCAPE = /\\(?:x([\da-f]{2})|u([\da-f]{4})|(.))/gi;
const ESCAPED: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', '\\': '\\', '"': '"' };

const HINTS: Readonly<Record<string, string>> = {
  '=': 'compare with ==',
  '!': 'there is no negation; write (...) == false',
  '&': 'write &&',
  "'": 'strings take double quotes',
  '“': 'use straight quotes',
};

function unquote(written: string, start: number): string {
  const inner = written.slice(1, -1);
  if (written.startsWith('`')) return inner;
  return inner.replace(ESCAPE, (whole, byte, unit, letter, at) => {
    const meant = letter === undefined ? String.fromCharCode(Number.parseInt(byte ?? unit, 16)) : ESCAPED[letter];
    if (meant !== undefined) return meant;
    const span = { start: start + 1 + at, end: start + 3 + at };
    throw new ExpressionError(`${whole} is not an escape`, span, 'double the backslash, or use `back quotes`');
  });
}

/** The last token is the end. */
export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  TOKEN.lastIndex = 0;
  for (;;) {
    const [, name, number, quoted, sign, other] = TOKEN.exec(source) ?? [];
    const text = name ?? number ?? quoted ?? sign ?? other ?? '';
    const span = { start: TOKEN.lastIndex - text.length, end: TOKEN.lastIndex };
    if (other === '"' || other === '`') throw new ExpressionError('this string is never closed', span);
    if (other) throw new ExpressionError(`${JSON.stringify(other)} has no meaning here`, span, HINTS[other]);
    if (!text) return [...tokens, { kind: 'end', text, start: Math.max(0, source.trimEnd().length - 1), end: 0 }];
    const kind = name ? 'name' : number ? 'number' : quoted ? 'string' : 'sign';
    tokens.push({ kind, text: quoted ? unquote(quoted, span.start) : text, ...span });
  }
}
