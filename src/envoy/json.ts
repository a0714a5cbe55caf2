export type JsonValue = null | boolean | number | string | readonly JsonValue[] | JsonObject;

export type JsonObject = { readonly [key: string]: JsonValue | undefined };

/** A message with its type, inline. A well-known type, such as StringValue, is under `value`. */
export type Any = { readonly '@type': string; readonly [field: string]: unknown };

/** A message whose type is known only at run time. */
export type Fields = { readonly [field: string]: unknown };

export const isObject = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** None for text that is not JSON, or that is some other value. */
export function parseJsonObject(text: string | undefined): JsonObject | undefined {
  try {
    const value: unknown = text && JSON.parse(text);
    return isObject(value) ? (value as JsonObject) : undefined;
  } catch {
    return undefined;
  }
}

/** The fields of a Struct that are strings. */
export function stringsOf(fields: unknown): Record<string, string> {
  const entries = isObject(fields) ? Object.entries(fields) : [];
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}
