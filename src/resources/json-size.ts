import { LIMITS } from './limits.ts';

/** The limit that a JSON text is past, as the end of a sentence. It is told without building anything. */
export function jsonExcess(text: string): string | undefined {
  const outerKeys: number[] = [];
  let keys = 0;
  let collections = 0;
  for (let at = 0; at < text.length; at++) {
    const sign = text[at];
    if (sign === '"') at = endOfString(text, at);
    else if (sign === '}' || sign === ']') keys = outerKeys.pop() ?? 0;
    else if (sign === ':' && ++keys > LIMITS.jsonKeys) return pastLimit(`${LIMITS.jsonKeys} keys in one mapping`);
    else if (sign === '{' || sign === '[') {
      if (++collections > LIMITS.jsonCollections) return pastLimit(`${LIMITS.jsonCollections} mappings and lists`);
      if (outerKeys.push(keys) > LIMITS.nesting) return pastLimit(`${LIMITS.nesting} levels of nesting`);
      keys = 0;
    }
  }
  return undefined;
}

const pastLimit = (limit: string): string => `is past the limit of ${limit}`;

export function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at;
}
