import { compareText, unique } from '../../base/collections.ts';
import { equal } from '../../base/equal.ts';
import { hash } from '../../base/hash.ts';
import { type Comparable, configChanges, type ResourceChange } from './config-changes.ts';

/** Each proxy's config, by its id. */
export type Configs = ReadonlyMap<string, Comparable>;

/** Proxies on which a change has the same effect. */
export interface Group {
  readonly proxies: readonly string[];
  readonly changes: readonly ResourceChange[];
}

const ADDED: readonly ResourceChange[] = [{ type: 'proxy', name: '', action: 'added' }];
const REMOVED: readonly ResourceChange[] = [{ type: 'proxy', name: '', action: 'removed' }];

/** The proxies whose config differs, grouped by equal effect, the largest group first. */
export function groupChanges(before: Configs, after: Configs): Group[] {
  const byHash = new Map<number, { proxies: string[]; changes: readonly ResourceChange[] }[]>();
  for (const id of unique([...before.keys(), ...after.keys()]).sort(compareText)) {
    const [old, now] = [before.get(id), after.get(id)];
    const changes = old && now ? configChanges(old, now) : old ? REMOVED : ADDED;
    if (!changes.length) continue;
    const similar = byHash.get(hash(changes)) ?? [];
    byHash.set(hash(changes), similar);
    const group = similar.find((each) => equal(each.changes, changes));
    if (group) group.proxies.push(id);
    else similar.push({ proxies: [id], changes });
  }
  return [...byHash.values()].flat().sort((a, b) => b.proxies.length - a.proxies.length);
}
