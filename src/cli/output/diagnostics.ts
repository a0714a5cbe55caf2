import { styleText } from 'node:util';
import type { Diagnostic, Severity } from '../../base/diagnostic.ts';

type Style = 'red' | 'yellow' | 'cyan' | 'blue' | 'bold';

const COLORS: Readonly<Record<Severity, Style>> = { error: 'red', warning: 'yellow', info: 'cyan' };
const EXCERPT_WIDTH = 120;

/** The user's text must not drive the terminal. Each character stays one column wide, so the carets line up. */
const printable = (text: string): string =>
  text.replaceAll('\t', ' ').replace(/(?!\n)[\p{Cc}\p{Bidi_Control}]/gu, '\ufffd');

/** A finding in the style of rustc, without a final line break. */
export function formatDiagnostic(diagnostic: Diagnostic, { color = false }: { readonly color?: boolean } = {}): string {
  const { severity, code, message, object, file, line, column, source, note, help } = diagnostic;
  const paint = (style: Style, text: string): string =>
    color ? styleText(style, text, { validateStream: false }) : text;
  const margin = ' '.repeat(String(line ?? 0).length);
  const lines = [`${paint(COLORS[severity], `${severity}[${code}]`)}: ${paint('bold', printable(message))}`];

  const position = [file, line, column].filter((part) => part !== undefined).join(':');
  const where = position && object ? `${position} (${object})` : position || object;
  if (where) lines.push(`${margin}${paint('blue', '-->')} ${printable(where)}`);
  const excerpt = visiblePart(diagnostic);
  if (excerpt) {
    const bar = paint('blue', `${margin} |`);
    const carets = `${' '.repeat(excerpt.start)}${paint(COLORS[severity], '^'.repeat(excerpt.length))}`;
    lines.push(bar, `${paint('blue', `${line} |`)} ${printable(excerpt.text)}`, `${bar} ${carets}`);
  }
  for (const [label, text] of Object.entries({ source, note, help })) {
    if (text) lines.push(`${margin} ${paint('blue', '=')} ${paint('bold', label)}: ${printable(text)}`);
  }
  return lines.join('\n');
}

/** Of a long line, the part around the finding. */
function visiblePart({
  excerpt,
  column = 1,
  length = 1,
}: Diagnostic): { text: string; start: number; length: number } | undefined {
  if (!excerpt) return undefined;
  const from = Math.max(0, Math.min(column - 1 - EXCERPT_WIDTH / 3, excerpt.length - EXCERPT_WIDTH));
  const to = from + EXCERPT_WIDTH;
  const before = from ? '...' : '';
  const text = `${before}${excerpt.slice(from, to)}${to < excerpt.length ? '...' : ''}`;
  return { text, start: before.length + column - 1 - from, length: Math.max(1, Math.min(length, to - column + 1)) };
}

/** `hasColors` knows NO_COLOR and TERM=dumb. */
export const showsColor = (stream: NodeJS.WriteStream): boolean => Boolean(stream.isTTY) && stream.hasColors();

export function printDiagnostics(diagnostics: readonly Diagnostic[]): void {
  const color = showsColor(process.stderr);
  const blocks = diagnostics.map((diagnostic) => formatDiagnostic(diagnostic, { color }));
  if (blocks.length)
    process.stderr.write(blocks.map((block) => (block.includes('\n') ? `${block}\n\n` : `${block}\n`)).join(''));
}
