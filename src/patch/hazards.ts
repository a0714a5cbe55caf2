// istiod patches in place and recovers from panics, so some input gives it results that vary from run to run.
// Neither target copies those; the user is told instead.
import { groupBy } from '../base/collections.ts';
import { equal } from '../base/equal.ts';
import type { Patch } from '../view/patch.ts';
import { isRoutePatch } from './kinds.ts';
import type { Tracer } from './trace.ts';

export function warnOfPanic(tracer: Tracer, patch: Patch, cause: string): void {
  tracer.hazard(
    patch,
    'istiod-panics',
    `${cause}, so it is skipped there`,
    'istiod would panic here, and skip the remaining patches of these listeners or this cluster, other objects’ too',
  );
}

export function warnOfLeak(tracer: Tracer, patch: Patch, shared: string, result: string): void {
  tracer.hazard(
    patch,
    'istiod-leaks',
    `this patch changes ${shared}, which istiod keeps as one shared object, so with istiod ${result}`,
    'glassmesh changes only what the patch matches',
  );
}

/** istiod caches clusters and routes under the names of the objects that patch them, whichever patches matched. */
export function warnOfSharedCache(tracer: Tracer, patches: readonly Patch[]): void {
  const cachedPatches = patches.filter(
    (patch) => (patch.applyTo === 'CLUSTER' || isRoutePatch(patch)) && patch.match.context !== 'SIDECAR_INBOUND',
  );
  for (const group of groupBy(cachedPatches, (patch) => `${patch.object} ${patch.applyTo === 'CLUSTER'}`).values()) {
    for (const patch of group) {
      const metadata = patch.match.proxy?.metadata;
      if (!metadata || (patch.applyTo === 'CLUSTER' && patch.operation === 'ADD')) continue;
      if (group.every((other) => equal(other.match.proxy?.metadata, metadata))) continue;
      tracer.hazard(
        patch,
        'istiod-leaks',
        'this patch differs from another of its object by match.proxy.metadata, which istiod’s cache ignores, so with istiod each proxy gets the result built for whichever asked first',
        'glassmesh changes only what the patch matches; for istiod, put each in an EnvoyFilter of its own',
      );
    }
  }
}
