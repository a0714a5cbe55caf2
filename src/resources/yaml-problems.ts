import { EVENT_ID, SCALAR_STYLE, type YAMLException } from 'js-yaml';
import type { Severity } from '../base/diagnostic.ts';
import { LIMITS } from './limits.ts';
import { type Parsed, placeOf, UNCLOSED } from './yaml-events.ts';

/** A finding about a document's text. Its line and column count from 0, within the document. */
export interface TextProblem {
  readonly code: string;
  readonly severity: Severity;
  readonly message: string;
  readonly help?: string;
  readonly line: number;
  readonly column: number;
}

type Cause = Pick<TextProblem, 'code' | 'message' | 'help'>;

const TEMPLATE: Cause = {
  code: 'unrendered-template',
  message: 'this is a Helm template that has not been rendered',
  help: 'render it first: helm template CHART | glassmesh COMMAND -f -',
};
const TAB: Cause = {
  code: 'yaml-tab',
  message: 'this line is indented with a tab, which YAML does not allow',
  help: 'indent with spaces',
};
const CURLY_QUOTE: Cause = {
  code: 'typographic-quote',
  message: 'YAML reads this typographic quote as part of the text',
  help: `use a straight quote: " or '`,
};
const ODD_SPACE: Cause = {
  code: 'non-breaking-space',
  message: 'YAML reads this non-breaking or zero-width space as part of the text',
  help: 'replace it with an ordinary space',
};
const FENCE: Cause = {
  code: 'markdown-fence',
  message: 'this line is a Markdown code fence, not YAML',
  help: 'remove it',
};
const DASH: Cause = {
  code: 'typographic-quote',
  message: 'YAML reads this typographic dash as text',
  help: 'use "- " before an item, and "---" between documents',
};
const SEPARATOR: Cause = {
  code: 'yaml-syntax',
  message: 'this line does not separate two documents',
  help: 'write exactly "---", at the start of the line',
};
const CONFLICT: Cause = {
  code: 'yaml-syntax',
  message: 'this file has an unresolved merge conflict',
  help: 'keep one side, and remove the lines that git added',
};
const UTF_16: Cause = {
  code: 'file-encoding',
  message: 'this file has NUL bytes, so it is UTF-16 or no text at all',
  help: 'save it as UTF-8',
};
const NOT_UTF_8: Cause = {
  code: 'file-encoding',
  message: 'this character is not valid UTF-8, and was replaced',
  help: 'save the file as UTF-8',
};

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
  const help = reason === UNCLOSED ? 'close it, or check that the file was saved whole' : undefined;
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
