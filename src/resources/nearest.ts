import { distance } from 'fastest-levenshtein';

/** A name without its case, dashes and underscores. */
export const looseSpelling = (name: string): string => name.toLowerCase().replace(/[-_]/g, '');

/** Two letters that changed places are one slip. */
function editsBetween(a: string, b: string): number {
  const edits = distance(a, b);
  return edits === 2 && [...a].sort().join('') === [...b].sort().join('') ? 1 : edits;
}

/** The known name that `typed` is most likely a slip for. */
export function nearest(typed: string, names: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.min(3, Math.max(1, Math.ceil(typed.length / 4))) + 1;
  for (const name of names) {
    const edits = editsBetween(looseSpelling(typed.slice(0, 100)), looseSpelling(name));
    if (edits < least) [best, least] = [name, edits];
  }
  return best;
}
