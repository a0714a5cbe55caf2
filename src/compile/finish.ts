// The steps after patching: stand-ins, and then Envoy's rules.

import { standInCluster, standInExtensionConfig, standInListener } from '../adapt/stand-ins.ts';
import { cached } from '../base/cached.ts';
import { cachedByChunk, joined } from '../base/chunks.ts';
import { keepList } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import type { Problem } from '../verify/problem.ts';
import { verifyCluster, verifyExtensionConfig, verifyListener } from '../verify/verify.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { type Fault, faultsOf, NO_FAULTS, type ResourceType } from './fault.ts';

/** What kind of Envoy a proxy is. Interned, since caches go by its identity. */
export interface Build {
  readonly standIns: boolean;
  readonly extensions: ProxyIdentity['extensions'];
}

export interface Finished<Value> {
  readonly value: Value;
  readonly faults: readonly Fault[];
}

type Finish<Resource> = (db: Database, resources: readonly Resource[], build: Build) => Finished<readonly Resource[]>;

function finisher<Resource extends object>(
  type: ResourceType,
  standIn: (resource: Resource, extensions: Build['extensions']) => Resource,
  verify: (resource: Resource, extensions: Build['extensions']) => readonly Problem[],
): Finish<Resource> {
  const finishOne = cached(
    `finish one of ${type}`,
    (_db, patched: Resource, { standIns, extensions }: Build): Finished<Resource> => {
      const value = standIns ? standIn(patched, extensions) : patched;
      return { value, faults: faultsOf(type, value, verify(value, extensions)) };
    },
  );
  return cachedByChunk(
    `finish ${type}`,
    (db, resources: readonly Resource[], build: Build): Finished<readonly Resource[]> => {
      const { value, faults } = gather(resources.map((resource) => finishOne(db, resource, build)));
      return { value: keepList(resources, value), faults };
    },
    (chunks, resources) => {
      const { value, faults } = gather(chunks);
      return { value: keepList(resources, joined(value)), faults };
    },
  );
}

/** Nearly always there are none, which then costs no list. */
export function faultsIn(results: readonly Pick<Finished<unknown>, 'faults'>[]): readonly Fault[] {
  for (const { faults } of results) if (faults.length) return results.flatMap((each) => each.faults);
  return NO_FAULTS;
}

export const gather = <Value>(results: readonly Finished<Value>[]): Finished<readonly Value[]> => ({
  value: results.map(({ value }) => value),
  faults: faultsIn(results),
});

export const finishListeners = finisher('listeners', standInListener, verifyListener);
export const finishClusters = finisher('clusters', standInCluster, verifyCluster);
export const finishExtensionConfigs = finisher('extensionConfigs', standInExtensionConfig, verifyExtensionConfig);
