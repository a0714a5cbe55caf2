import { byText } from '../base/cached.ts';
import type { Any, Envoy, EnvoyTypeName } from './types.ts';

// Both are remembered, since a text that was just joined or cut is slow to compare and to look up.
export const typeUrl = byText((typeName) => `type.googleapis.com/${typeName}`);

/** Protobuf reads only what follows the last slash of a type URL. */
export const typeNameOf = byText((url) => url.slice(url.lastIndexOf('/') + 1));

export function any<Name extends EnvoyTypeName>(typeName: Name, value: Envoy<Name>): Any {
  return { '@type': typeUrl(typeName), ...value };
}

/** The same object, if it is of that type. It keeps its `@type`, so a changed copy is an Any again. */
export function unpack<Name extends EnvoyTypeName>(
  value: Any | undefined,
  typeName: Name,
): (Envoy<Name> & Pick<Any, '@type'>) | undefined {
  const url = value?.['@type'];
  return url !== undefined && typeNameOf(url) === typeName ? (value as Envoy<Name> & Any) : undefined;
}
