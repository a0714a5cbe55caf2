import type { JsonObject } from './json.ts';

/**
 * Descriptors as scripts/schemas writes them: each type is JSON text under its full name. Starting up then costs one
 * pass over some strings, and only the types in use are ever parsed.
 */
export interface Tables {
  /** Each is a `MessageRow`. */
  readonly messages: Readonly<Record<string, string>>;
  /** Each is an `EnumRow`. */
  readonly enums: Readonly<Record<string, string>>;
}

export interface FieldOptions {
  /** Given where it is not the name in camelCase. */
  readonly jsonName?: string;
  readonly list?: true;
  /** The scalar type of a map's keys. */
  readonly mapKey?: string;
  readonly oneof?: string;
  readonly optional?: true;
  /** Deprecated for so long that Envoy refuses it. */
  readonly disallowed?: true;
  /** istiod's copy of the API lacks it. */
  readonly newer?: true;
  /** `validate.FieldRules` of protoc-gen-validate, in canonical JSON. */
  readonly rules?: JsonObject;
}

/** The type is a scalar's name, such as `uint32`, or the full name of a message or enum; for a map, of its values. */
export type FieldRow = readonly [number: number, name: string, type: string, options?: FieldOptions];

export interface MessageRow {
  /** In the order of their declaration. */
  readonly fields: readonly FieldRow[];
  readonly requiredOneofs?: readonly string[];
  readonly deprecated?: true;
  readonly newer?: true;
}

export interface EnumRow {
  readonly values: Readonly<Record<string, number>>;
  readonly disallowed?: readonly string[];
  readonly newer?: readonly string[];
}
