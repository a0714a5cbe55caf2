import type { Diagnostic } from '../base/diagnostic.ts';
import { GlassmeshError } from '../base/error.ts';
import { countOf } from './documents.ts';
import { firstDuplicateKey } from './json-duplicates.ts';
import { jsonExcess } from './json-size.ts';
import { CONFLICT, CURLY_QUOTE, FENCE, ODD_SPACE, TEMPLATE, UTF_16 } from './text-causes.ts';

/** Each matches only where it cannot be part of a string that an editor or a program wrote. */
const CAUSES = [
  [/\0/, UTF_16],
  [/^<{7} /m, CONFLICT],
  [/^```/m, FENCE],
  [/\{\{(?<=(?:^ {0,200}|": )..)/m, TEMPLATE],
  [/[“”„](?<=(?:^ {0,200}|": ).)/m, CURLY_QUOTE],
  [/[\u00a0\u200b](?<=(?:^ {0,200}|":).)/m, ODD_SPACE],
] as const;

interface JsonFile {
  readonly file: string;
  /** As a message calls it: `the baseline`. */
  readonly noun: string;
  readonly code: string;
  /** For an error whose cause is not known. */
  readonly help: string;
  /** Takes the warning of a duplicate key. Without it, that is an error. */
  readonly warn?: (diagnostic: Diagnostic) => void;
}

const placeAt = (text: string, offset: number): Pick<Diagnostic, 'line' | 'column'> => ({
  line: countOf('\n', text.slice(0, offset)) + 1,
  column: offset - text.lastIndexOf('\n', offset - 1),
});

/** The value of a file that must be JSON, or an error with the cause and the line. */
export function parseJsonFile(text: string, source: JsonFile): unknown {
  const value = parse(text, source);
  const duplicate = firstDuplicateKey(text);
  if (duplicate === undefined) return value;
  const { file, noun, warn } = source;
  const message = `${noun} ${file} has a duplicate key`;
  const details = { help: 'remove one of the two', file, ...placeAt(text, duplicate) };
  if (!warn) throw new GlassmeshError('duplicate-key', message, details);
  warn({ code: 'duplicate-key', severity: 'warning', message: `${message}; the later value counts`, ...details });
  return value;
}

function parse(text: string, { file, noun, code, help }: JsonFile): unknown {
  const excess = jsonExcess(text);
  if (excess) throw new GlassmeshError('input-limit', `${noun} ${file} ${excess}`, { file });
  try {
    return JSON.parse(text);
  } catch (error) {
    const [pattern, cause] = CAUSES.find(([each]) => each.test(text)) ?? [];
    // The parser's own message is not shown, because it quotes the text, which may hold a key.
    const position = /at position (\d+)/.exec((error as Error).message)?.[1];
    const offset = pattern ? text.search(pattern) : Number(position ?? text.length);
    const why = cause ? `is not JSON: ${cause.message}` : 'is not JSON, or is cut short';
    throw new GlassmeshError(code, `${noun} ${file} ${why}`, {
      help: cause?.help ?? help,
      file,
      ...placeAt(text, offset),
    });
  }
}
