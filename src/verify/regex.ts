import { RE2JSSyntaxException, RE2Set } from 're2js';
import { byIdentity, byText } from '../base/cached.ts';
import type { Envoy } from '../envoy/types.ts';
import { LIMITS } from '../resources/limits.ts';
import { NONE, type Problems, problem, quoted } from './problem.ts';

/** Istio's value of `re2.max_program_size.error_level`, which glassmesh's bootstrap sets too. */
const MAX_PROGRAM_SIZE = 32768;

export function checkRegexMatcher({ regex = '', googleRe2 }: Envoy<'envoy.type.matcher.v3.RegexMatcher'>): Problems {
  if (regex.length > LIMITS.envoyRegexLength)
    return problem(
      'regex-too-large',
      `the regex ${quoted(regex)} is past the limit of ${LIMITS.envoyRegexLength} characters`,
      'regex',
    );
  const { fault, leastSize } = analyse(regex);
  if (fault) return problem('bad-regex', `the regex ${quoted(regex)} is not valid RE2: ${fault}`, 'regex');
  const limit = googleRe2?.maxProgramSize ?? MAX_PROGRAM_SIZE;
  if (leastSize <= limit) return NONE;
  return problem(
    'regex-too-large',
    `the regex ${quoted(regex)} compiles to more than the limit of ${limit} instructions`,
    'regex',
  );
}

interface Analysis {
  readonly fault?: string;
  /** RE2's program has at least this many instructions. */
  readonly leastSize: number;
}

/** Envoy reads a pattern as bytes, and older releases read it as UTF-8. The kinder reading counts. */
const analyse = byText((regex): Analysis => {
  const asText = compile(regex);
  const bytes = Array.from(new TextEncoder().encode(regex), (byte) => String.fromCharCode(byte)).join('');
  if (bytes === regex) return asText;
  const asBytes = compile(bytes);
  return { fault: asBytes.fault && asText.fault, leastSize: Math.min(asText.leastSize, asBytes.leastSize) };
});

/** re2js lacks `\C` and refuses a group name that is used twice. The scan steps over quoted text and other escapes. */
function portable(regex: string): string {
  return regex.replace(/\\Q.*?(?:\\E|$)|\\.|\(\?P?<[\p{L}\p{M}\p{N}\p{Pc}]+>/gsu, (token) =>
    token === '\\C' ? 'C' : token.startsWith('(') ? '(' : token,
  );
}

function compile(pattern: string): Analysis {
  try {
    // RE2 keeps the literal start of an anchored pattern outside its program.
    const outside = /\^|\\A/.test(pattern) ? pattern.length : 0;
    return { leastSize: leastProgramSize(portable(pattern)) - outside };
  } catch (error) {
    // A pattern too deep for this engine may still suit RE2.
    const fault = error instanceof RE2JSSyntaxException ? error.getDescription() : undefined;
    return { fault: fault === 'expression nests too deeply' ? undefined : fault, leastSize: 0 };
  }
}

/** A node of re2js's parse tree. A repeat's copies are one shared node. */
interface Node {
  readonly op: number;
  readonly subs: readonly Node[];
  /** A literal's characters, or the two ends of each range of a class. */
  readonly runes: readonly number[];
}

const OP = { literal: 2, class: 3, anyButNewline: 4, any: 5, capture: 12 } as const;

/** RE2 drops all that surrounds a class which no byte is in, so nothing is known of the size. */
const UNKNOWN = Number.NaN;

function classSize(runes: readonly number[]): number {
  const starts = runes.slice(0, 256).filter((rune, at) => at % 2 === 0 && rune <= 0xff);
  if (!starts.length) return UNKNOWN;
  return Math.max(1, starts.filter((rune) => rune < 0x41 || (rune > 0x5a && rune < 0x80)).length);
}

function ownSize({ op, runes }: Node): number {
  if (op === OP.literal) return runes.every((rune) => rune <= 0xff) ? runes.length : UNKNOWN;
  if (op === OP.class) return runes.length && classSize(runes);
  if (op === OP.capture || op === OP.anyButNewline) return 2;
  return op === OP.any ? 1 : 0;
}

/**
 * RE2 has an instruction for each end of a group and for each range of bytes, with both cases of a letter as one.
 * A set parses without compiling, so this costs the pattern's length and not its program's.
 */
function leastProgramSize(pattern: string): number {
  const set = new RE2Set();
  set.add(pattern);
  const sizeOf = byIdentity((node: Node): number => node.subs.reduce((sum, sub) => sum + sizeOf(sub), ownSize(node)));
  return sizeOf(set.regexps[0] as Node) || 0;
}
