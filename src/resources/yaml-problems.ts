import { EVENT_ID, SCALAR_STYLE, type YAMLException } from 'js-yaml';
import type { Severity } from '../base/diagnostic.ts';
import { LIMITS } from './limits.ts';
import {
  type Cause,
  CONFLICT,
  CURLY_QUOTE,
  DASH,
  FENCE,
  NOT_UTF_8,
  ODD_SPACE,
  SEPARATOR,
  TAB,
  TEMPLATE,
  UTF_16,
} from './text-causes.ts';
import { type Parsed, type Place, placeOf, UNCLOSED } from './yaml-events.ts';

/** A finding about a document's text. Its line and column count from 0, within the document. */
export interface TextProblem extends Cause, Place {
  readonly severity: Severity;
}

const TEMPLATE_START = /\{\{(?<=^[^"'#\n]{0,200}\{\{)/m;

/** What makes the parser fail, often some lines further on. */
const FATAL: readonly (readonly [RegExp, Cause])[] = [
  [/^```/m, FENCE],
  [TEMPLATE_START, TEMPLATE],
  [/^(?: {1,200}---|----{1,200}) {0,200}$/m, SEPARATOR],
  [/[–—](?<=^ {0,200}.)/m, DASH],
  [/\t(?<=^ *\t)(?=[ \t]{0,200}[^\s#])/m, TAB],
  [/[“”‘’„](?<=^[^"'#\n]{0,200}.)/m, CURLY_QUOTE],
  [/[\u00a0\u200b](?<=^[^"'#\n]{0,200}.)/m, ODD_SPACE],
];

/** These are the cause however far away the parser fails. */
const ANYWHERE: readonly (readonly [RegExp, Cause])[] = [
  [/\0/, UTF_16],
  [/^<{7} /m, CONFLICT],
  [/^\{\{-? ?\/\*/m, TEMPLATE],
];

/** js-yaml's words, and ours for the same. The words that it quotes from the input could be part of a key. */
const REWORDED: readonly (readonly [RegExp, Cause])[] = [
  [/^nesting exceeded/, { code: 'input-limit', message: `the nesting is past the limit of ${LIMITS.nesting} levels` }],
  [/^tab characters/, TAB],
  [/tag/, { code: 'yaml-syntax', message: 'invalid YAML: unknown tag', help: 'quote a text that starts with !' }],
  [
    /^bad indentation/,
    {
      code: 'yaml-syntax',
      message: 'invalid YAML: this does not line up with the entries around it',
      help: 'check the indentation, and quote a value that holds ": "',
    },
  ],
];

export function explainSyntaxError(text: string, { reason, mark }: YAMLException): TextProblem {
  const place = placeOf(text, mark?.buffer ?? text, mark?.position ?? 0);
  if (reason.startsWith('aliases ')) return { code: 'input-limit', severity: 'error', message: reason, ...place };
  // `{{ x }}` parses, as a mapping whose key is a mapping. That fails only later, without a place.
  const sure = reason.includes('complex keys') ? [[TEMPLATE_START, TEMPLATE] as const] : ANYWHERE;
  for (const [pattern, cause] of sure) {
    const at = text.search(pattern);
    if (at >= 0) return { ...cause, severity: 'error', ...placeOf(text, text, at) };
  }
  // Further away, the same characters may be the content of a block of text.
  const first = Math.max(0, place.line - 1);
  const near = text
    .split('\n', place.line + 2)
    .slice(first)
    .join('\n');
  const unclosed = reason === UNCLOSED ? [[/[“”‘’„]/, CURLY_QUOTE] as const] : [];
  for (const [pattern, cause] of [...FATAL, ...unclosed]) {
    const at = near.search(pattern);
    if (at < 0) continue;
    const { line, column } = placeOf(near, near, at);
    return { ...cause, severity: 'error', line: first + line, column };
  }
  const [, cause] = REWORDED.find(([pattern]) => pattern.test(reason)) ?? [];
  const help =
    reason === UNCLOSED ? 'close it and indent the lines inside it, or check that the file was saved whole' : undefined;
  return {
    ...(cause ?? { code: 'yaml-syntax', message: `invalid YAML: ${reason}`, help }),
    severity: 'error',
    ...place,
  };
}

const SUSPECT = /[“”‘’„\u00a0\u200b\ufffd]|\{\{/;
const HELM_ACTION = /\{\{-? *(\.Values|\.Release|\.Chart|include |template )/;

/** The first scalar of each sort that is valid YAML, but not what its author meant. */
export function findLookalikes(text: string, { source, events }: Parsed): TextProblem[] {
  if (!SUSPECT.test(text)) return [];
  const found = new Map<Cause, number>();
  for (const event of events) {
    if (event.type !== EVENT_ID.SCALAR) continue;
    const cause = lookalikeIn(source.slice(event.valueStart, event.valueEnd), event.style);
    if (cause && !found.has(cause)) found.set(cause, event.valueStart);
  }
  return [...found].map(([cause, offset]) => ({ ...cause, severity: 'warning', ...placeOf(text, source, offset) }));
}

function lookalikeIn(scalar: string, style: number): Cause | undefined {
  if (scalar.includes('\ufffd')) return NOT_UTF_8;
  if (style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK) return undefined;
  if (HELM_ACTION.test(scalar)) return TEMPLATE;
  if (style !== SCALAR_STYLE.PLAIN) return undefined;
  if (/\{\{-? *[$.]/.test(scalar)) return TEMPLATE;
  if (/^[“”‘’„]/.test(scalar)) return CURLY_QUOTE;
  return /(^|:|^-)[\u00a0\u200b]|[\u00a0\u200b]$/.test(scalar) ? ODD_SPACE : undefined;
}
