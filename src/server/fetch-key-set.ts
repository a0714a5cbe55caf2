import { usableKeys } from '../envoy/jwks.ts';
import type { KeySource } from '../mesh/key-sets.ts';
import type { Dial } from './dial.ts';
import { download, onward, withDeadline } from './download.ts';

export const MOST_BYTES = 1 << 20;

// No message quotes an answer, which a policy's author may have no right to read.
function jwksUriIn(configuration: string): string {
  try {
    return new URL(JSON.parse(configuration).jwks_uri).href;
  } catch {
    throw new Error('the answer is not an OpenID configuration with a jwks_uri');
  }
}

async function keysOf({ url, isDiscovery }: KeySource, dial: Dial, signal: AbortSignal): Promise<string> {
  const given = new URL(url);
  const place = isDiscovery ? onward(given, jwksUriIn(await download(given, dial, signal, MOST_BYTES))) : given;
  const keys = usableKeys(await download(place, dial, signal, MOST_BYTES));
  if (!keys.length) throw new Error('the answer is not a key set with a key that Envoy can use');
  return JSON.stringify({ keys });
}

/** A key set that Envoy will take. `timeoutMs` is for all of it: lookups, redirects and discovery. */
export function fetchKeySet(source: KeySource, timeoutMs: number, dial: Dial, stop?: AbortSignal): Promise<string> {
  return withDeadline(timeoutMs, (signal) => keysOf(source, dial, signal), stop);
}
