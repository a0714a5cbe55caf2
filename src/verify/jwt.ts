import { isObject } from '../envoy/json.ts';
import type { Envoy } from '../envoy/types.ts';
import { NONE, type Problems, problem } from './problem.ts';

function listsKeys(text: string): boolean {
  try {
    const { keys } = JSON.parse(text);
    return Array.isArray(keys) && keys.some(isObject);
  } catch {
    // Envoy's parser is more lenient than this one.
    return text.trimStart().startsWith('{');
  }
}

/** Istio's webhook also takes an empty set, and a key by itself. */
export function checkJwtProvider({
  localJwks,
}: Envoy<'envoy.extensions.filters.http.jwt_authn.v3.JwtProvider'>): Problems {
  if (!localJwks?.inlineString || listsKeys(localJwks.inlineString)) return NONE;
  return problem('bad-jwks', 'a key set must be {"keys": [...]} with at least one key', 'localJwks', 'inlineString');
}
