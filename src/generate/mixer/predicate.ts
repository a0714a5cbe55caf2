// A question about one value, and how Envoy asks it of each attribute that it can see.
import { parseRange } from '../../mesh/cidr.ts';
import { splitEntry, type Value } from '../../resources/mixer/expression/expression.ts';
import { isAscii, lowerAscii } from '../../resources/mixer/expression/functions.ts';
import { matching, quoteRegex, type StringMatcher } from '../security/patterns.ts';
import { allOf, anyOf, type Condition, exactly, not, unknown } from './condition.ts';

export interface TextTest {
  readonly kind: 'exact' | 'prefix' | 'suffix' | 'search';
  readonly text: string;
  readonly ignoreCase?: true;
}

export interface Predicate {
  holds(value: Value): boolean;
  /** The same for Envoy: it holds if one of these does. */
  readonly texts?: readonly TextTest[];
  readonly ranges?: readonly string[];
}

/** The question about a text, that `predicate` is about that text in lower case. */
export function beforeLowering({ holds, texts }: Predicate): Predicate {
  const possible = texts?.filter(({ text, ignoreCase }) => ignoreCase || text === lowerAscii(text));
  return {
    holds: (value) => holds(lowerAscii(String(value))),
    texts: texts?.some(({ kind }) => kind === 'search')
      ? undefined
      : possible?.map((each) => ({ ...each, ignoreCase: true })),
  };
}

function matcherOf({ kind, text, ignoreCase }: TextTest): StringMatcher {
  // Envoy's patterns must match all of a value.
  return kind === 'search' ? matching(String.raw`\C*(?:${text})\C*`) : { [kind]: text, ignoreCase };
}

/** Envoy takes no empty prefix. */
const takesAll = ({ kind, text }: TextTest): boolean => !text && kind !== 'exact';

export function inRanges(field: 'directRemoteIp' | 'remoteIp', ranges: readonly string[]): Condition {
  return anyOf(
    ranges.flatMap((written) => {
      const range = parseRange(written);
      return range ? exactly({ [field]: { addressPrefix: range.address, prefixLen: range.length } }) : [];
    }),
  );
}

export const certified = (principalName: StringMatcher): Condition => exactly({ authenticated: { principalName } });

/** What stands around each part of an identity, and what its characters are. */
const IDENTITY_PARTS: Readonly<Record<string, readonly [before: string, character: string, after: string]>> = {
  'source.principal': ['spiffe://', '.', ''],
  'source.namespace': ['spiffe://[^/]+/ns/', '[^/]', '/sa/[^/]+'],
  'source.serviceAccount': ['spiffe://[^/]+/ns/[^/]+/sa/', '[^/]', ''],
};

function ofIdentity(name: string, { holds, texts = [] }: Predicate): Condition | undefined {
  const [before, character, after] = IDENTITY_PARTS[name] ?? [];
  if (!before || texts.some(({ kind }) => kind === 'search')) return undefined;
  const isWhole = character === '.';
  const tests = texts
    .filter(({ text }) => text && (isWhole || !text.includes('/')))
    .map(({ kind, text, ignoreCase }) => {
      if (isWhole && kind !== 'suffix' && !ignoreCase) return certified({ [kind]: before + text });
      const [start, end] = (['suffix', 'prefix'] as const).map((open) => (kind === open ? `${character}*` : ''));
      return certified(
        matching(`${before}${start}${ignoreCase ? `(?i:${quoteRegex(text)})` : quoteRegex(text)}${end}${after}`),
      );
    });
  const isThere = certified(isWhole ? { prefix: before } : matching(`${before}${character}+${after}`));
  return anyOf([...tests, allOf(exactly(holds('')), not(isThere))]);
}

export function askEnvoy(name: string, predicate: Predicate): Condition {
  const { texts, ranges } = predicate;
  if (ranges && (name === 'source.ip' || name === 'origin.ip'))
    return inRanges(name === 'source.ip' ? 'directRemoteIp' : 'remoteIp', ranges);
  // Releases of Envoy differ in how they read a pattern beyond ASCII, and an open \Q would swallow what is put around it.
  if (!texts || texts.some(({ kind, text }) => kind === 'search' && (!isAscii(text) || /\\[Qp]|\\x\{/i.test(text))))
    return unknown(`${name} in this way`);
  if (texts.some(takesAll)) return exactly(true);
  const [map, key] = splitEntry(name);
  if (name === 'request.url_path') return anyOf(texts.map((each) => exactly({ urlPath: { path: matcherOf(each) } })));
  if (map !== 'request.headers') return ofIdentity(name, predicate) ?? unknown(name);
  const treatMissingHeaderAsEmpty = predicate.holds('') || undefined;
  return anyOf(
    texts.map((each) => exactly({ header: { name: key, stringMatch: matcherOf(each), treatMissingHeaderAsEmpty } })),
  );
}

export function isPresent(name: string): Condition {
  if (name === 'source.ip' || name === 'origin.ip') return exactly(true);
  return not(askEnvoy(name, { holds: (value) => value === '', texts: [{ kind: 'exact', text: '' }] }));
}
