import type { Field, Schema } from './schema.ts';

/** The canonical zero of a scalar type. 64-bit integers and bytes are strings. */
export function scalarZero(type: string): boolean | number | string {
  if (type === 'bool') return false;
  if (type === 'string' || type === 'bytes') return '';
  return type.endsWith('64') ? '0' : 0;
}

/** What a scalar or enum field holds when it is not set. */
export function zeroOf(schema: Schema, field: Field): unknown {
  return field.kind === 'enum' ? enumJson(schema, field.type, 0) : scalarZero(field.type);
}

/** An enum's number stays a number if it has no name. */
export function enumJson(schema: Schema, typeName: string, number: number): string | number | null {
  return typeName === 'google.protobuf.NullValue' ? null : (schema.enum(typeName).names.get(number) ?? number);
}

/** Such a field is set even if its value is zero. */
export const hasPresence = ({ kind, oneof, optional }: Field): boolean =>
  kind === 'message' || oneof !== undefined || Boolean(optional);

/** Whether protobuf counts the field as set. Canonical JSON has no other fields. */
export function isPopulated(schema: Schema, field: Field, value: unknown): boolean {
  if (value === undefined) return false;
  if (field.list) return (value as readonly unknown[]).length > 0;
  if (field.mapKey) return Object.values(value as object).some((item) => item !== undefined);
  return hasPresence(field) || value !== zeroOf(schema, field);
}

/** A float or double in canonical JSON: the fewest digits that give the same value, and names for the rest. */
export function floatJson(type: string, value: number): number | string {
  if (!Number.isFinite(value)) return String(value);
  if (type === 'double') return value + 0;
  for (let digits = 1; ; digits++) {
    const shorter = Number(Math.fround(value).toPrecision(digits));
    if (Math.fround(shorter) === Math.fround(value)) return shorter + 0;
  }
}
