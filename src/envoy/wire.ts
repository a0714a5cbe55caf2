import { WireType } from '@bufbuild/protobuf/wire';
import type { Field } from './schema.ts';

export function scalarWireType(type: string): WireType {
  if (type === 'string' || type === 'bytes') return WireType.LengthDelimited;
  if (type === 'double' || type.endsWith('fixed64')) return WireType.Bit64;
  return type === 'float' || type.endsWith('fixed32') ? WireType.Bit32 : WireType.Varint;
}

/** Of a field's value, or of each item of a list or map. */
export function wireTypeOf(field: Field): WireType {
  if (field.kind === 'scalar') return scalarWireType(field.type);
  return field.kind === 'enum' ? WireType.Varint : WireType.LengthDelimited;
}
