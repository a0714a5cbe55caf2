// Only a server fetches token keys, so a compiler that is to agree with one borrows them.
import { createHash } from 'node:crypto';
import type { Database } from '../base/database.ts';
import type { Compiler } from '../compile/compiler.ts';
import { keySets, keySourceOf } from '../mesh/key-sets.ts';
import { objects } from '../mesh/objects.ts';

/** By a digest of the address, which may hold a password. */
export type FetchedKeys = Readonly<Record<string, string | undefined>>;

const digest = (url: string): string => createHash('sha256').update(url).digest('hex');

function addressesIn(db: Database): string[] {
  const rules = objects('RequestAuthentication')
    .all(db)
    .flatMap(({ spec }) => spec.jwtRules ?? []);
  return rules.flatMap((rule) => keySourceOf(rule)?.url ?? []);
}

export function fetchedKeys({ db }: Compiler): FetchedKeys {
  return Object.fromEntries(addressesIn(db).map((url) => [digest(url), keySets.get(db, url)]));
}

export function lendKeys(keys: FetchedKeys, to: Compiler): void {
  for (const url of addressesIn(to.db)) to.setKeySet(url, keys[digest(url)]);
}
