export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : plural}`;

/** The first few items, and how many more there are. `count` is for a list that was already cut. */
export function someOf(items: readonly string[], most: number, count = items.length): string {
  return items.slice(0, most).join(', ') + (count > most ? ` and ${count - most} more` : '');
}

/** A field's JSON name as Envoy's documentation spells it. */
export const snakeCase = (name: string): string =>
  name.replace(/(?<=[a-z\d])[A-Z]/g, (next) => `_${next.toLowerCase()}`);

export const indented = (text: string, spaces: number): string => text.replace(/^(?=.)/gm, ' '.repeat(spaces));
