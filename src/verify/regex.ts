import { RE2JS, RE2JSSyntaxException } from 're2js';
import type { Envoy } from '../envoy/types.ts';
import { byText, NONE, type Problems, problem, quoted, under } from './problem.ts';

/** Istio's value of `re2.max_program_size.error_level`, which glassmesh's bootstrap sets too. */
const MAX_PROGRAM_SIZE = 32768;

export function checkRegexMatcher({ regex = '' }: Envoy<'envoy.type.matcher.v3.RegexMatcher'>): Problems {
  return under(checkRegex(regex), 'regex');
}

/** Envoy reads a pattern as bytes, and older releases read it as UTF-8. It is refused only if both would fail. */
const checkRegex = byText((regex) => {
  const problems = problemsOf(regex, regex);
  if (problems.length === 0) return NONE;
  const bytes = Array.from(new TextEncoder().encode(regex), (byte) => String.fromCharCode(byte)).join('');
  return bytes === regex || problemsOf(bytes, regex).length > 0 ? problems : NONE;
});

/** re2js lacks `\C` and refuses a group name that is used twice. The scan steps over quoted text and other escapes. */
function portable(regex: string): string {
  return regex.replace(/\\Q.*?(?:\\E|$)|\\.|\(\?P?<[\p{L}\p{M}\p{N}\p{Pc}]+>/gsu, (token) =>
    token === '\\C' ? 'C' : token.startsWith('(') ? '(' : token,
  );
}

function problemsOf(pattern: string, shown: string): Problems {
  try {
    const size = leastProgramSize(RE2JS.compile(portable(pattern))) - (pattern.includes('^') ? pattern.length : 0);
    if (size <= MAX_PROGRAM_SIZE) return NONE;
    return problem(
      'regex-too-large',
      `the regex ${quoted(shown)} compiles to more than Envoy's limit of ${MAX_PROGRAM_SIZE} instructions`,
    );
  } catch (error) {
    // A pattern too deep for this engine may still suit RE2.
    if (!(error instanceof RE2JSSyntaxException) || error.getDescription() === 'expression nests too deeply')
      return NONE;
    return problem('bad-regex', `the regex ${quoted(shown)} is not valid RE2: ${error.getDescription()}`);
  }
}

interface Instruction {
  readonly op: number;
  /** One character, or the two ends of each range. */
  readonly runes: readonly number[];
}

const CAPTURE = 3;

/**
 * RE2 has an instruction for each end of a group and for each range of bytes, with letters of both cases as one.
 * Its others are not counted, and it keeps the literal start of an anchored pattern outside the program.
 */
function leastProgramSize(regex: RE2JS): number {
  let size = 0;
  for (const { op, runes } of regex.re2().prog.inst as Instruction[]) {
    const starts = runes.filter((rune, at) => at % 2 === 0 && rune <= 0xff);
    // RE2 drops all that surrounds a class which no byte is in.
    if (runes.length > 0 && starts.length === 0) return 0;
    if (op === CAPTURE) size++;
    else if (runes.length > 0)
      size += Math.max(1, starts.filter((rune) => rune < 0x41 || (rune > 0x5a && rune < 0x80)).length);
  }
  return size;
}
