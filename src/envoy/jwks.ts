import { createPublicKey, type JsonWebKey } from 'node:crypto';
import { isObject } from './json.ts';

/** The algorithms that Envoy checks with a key of each type. */
const ALGORITHMS = new Map<unknown, RegExp>([
  ['RSA', /^[RP]S\d/],
  ['EC', /^ES/],
  ['OKP', /^EdDSA$/],
  ['oct', /^HS(256|384|512)$/],
]);
const CURVES: readonly unknown[] = [undefined, 'P-256', 'P-384', 'P-521', 'Ed25519'];

function isUsable(key: unknown): key is JsonWebKey {
  if (!isObject(key) || !CURVES.includes(key.crv)) return false;
  const algorithms = ALGORITHMS.get(key.kty);
  if (!algorithms || (key.alg && !algorithms.test(String(key.alg)))) return false;
  if (key.kty === 'oct') return typeof key.k === 'string' && key.k !== '';
  try {
    return Boolean(createPublicKey({ key: key as JsonWebKey, format: 'jwk' }));
  } catch {
    return false;
  }
}

/** The keys of a JSON Web Key Set that Envoy can use. It rejects a set that has none. */
export function usableKeys(text: string): JsonWebKey[] {
  try {
    const { keys } = JSON.parse(text);
    return Array.isArray(keys) ? keys.filter(isUsable) : [];
  } catch {
    return [];
  }
}
