// The steps after patching: stand-ins, and then Envoy's rules.
import { standInCluster, standInExtensionConfig, standInListener } from '../adapt/stand-ins.ts';
import { cached } from '../base/cached.ts';
import type { Database } from '../base/database.ts';
import { keepList } from '../patch/lists.ts';
import type { Problem } from '../verify/problem.ts';
import { verifyCluster, verifyExtensionConfig, verifyListener } from '../verify/verify.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { type Fault, faultsOf, type ResourceType } from './fault.ts';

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
  return cached(`finish ${type}`, (db, resources: readonly Resource[], build: Build) => {
    const results = resources.map((resource) => finishOne(db, resource, build));
    return {
      value: keepList(
        resources,
        results.map(({ value }) => value),
      ),
      faults: results.flatMap(({ faults }) => faults),
    };
  });
}

export const finishListeners = finisher('listeners', standInListener, verifyListener);
export const finishClusters = finisher('clusters', standInCluster, verifyCluster);
export const finishExtensionConfigs = finisher('extensionConfigs', standInExtensionConfig, verifyExtensionConfig);
