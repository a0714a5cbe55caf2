import { endOfString } from './json-size.ts';

/** The offset of the first key that its mapping has already, in valid JSON. `JSON.parse` keeps the later in silence. */
export function firstDuplicateKey(text: string): number | undefined {
  const mappings: Set<string>[] = [];
  let start = 0;
  let end = 0;
  for (let at = 0; at < text.length; at++) {
    const sign = text[at];
    if (sign === '"') {
      start = at;
      at = end = endOfString(text, at);
    } else if (sign === '{') mappings.push(new Set());
    else if (sign === '}') mappings.pop();
    else if (sign === ':') {
      const written = text.slice(start + 1, end);
      const key: string = written.includes('\\') ? JSON.parse(`"${written}"`) : written;
      if (mappings.at(-1)?.has(key)) return start;
      mappings.at(-1)?.add(key);
    }
  }
  return undefined;
}
