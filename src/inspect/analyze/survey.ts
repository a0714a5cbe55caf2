import { groupBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { Diagnostic, FieldPath, ObjectId } from '../../base/diagnostic.ts';
import { objects } from '../../mesh/objects.ts';
import { outcomeOf, type PatchOutcome } from '../../patch/outcome.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { type EnvoyFilter, type Patch, patchesOf, pathOfPatch } from '../../view/patch.ts';
import type { ResolvedProxy } from '../../view/proxy.ts';
import type { View } from './views.ts';

export interface AnalyzeOptions {
  /** Analyze as if every proxy ran this version of Istio. */
  readonly proxyVersion?: string;
  /** `REGEX` for EnvoyFilters, or `KIND=REGEX`. */
  readonly namePatterns?: readonly string[];
}

interface Result extends PatchOutcome {
  readonly view: View;
}

/** One patch, with what it did in each view that its object selects. */
export interface PatchRun {
  readonly filter: EnvoyFilter;
  readonly patch: Patch;
  readonly results: readonly Result[];
  /** The views in which it changed something. */
  readonly applied: readonly View[];
}

/** The compiled mesh, as rules read it. What several rules derive from it is cached by its identity. */
export interface Survey {
  readonly db: Database;
  readonly options: AnalyzeOptions;
  /** As they are today, whatever `options.proxyVersion` says. */
  readonly identities: readonly ProxyIdentity[];
  readonly proxies: readonly ResolvedProxy[];
  readonly views: readonly View[];
  readonly runs: readonly PatchRun[];
  /** What reading and compiling found. */
  readonly diagnostics: readonly Diagnostic[];
}

export function runsOf(db: Database, views: readonly View[]): PatchRun[] {
  const selections = views.flatMap((view) => view.draft.selection.filters.map((filter) => ({ filter, view })));
  const selected = groupBy(selections, ({ filter }) => filter);
  return objects('EnvoyFilter')
    .all(db)
    .flatMap((filter) =>
      patchesOf(db, filter).map((patch) => {
        const results = (selected.get(filter) ?? []).map(({ view }) => ({
          ...outcomeOf(view.draft.trace, patch),
          view,
        }));
        const applied = results.flatMap(({ outcome, view }) => (outcome === 'applied' ? [view] : []));
        return { filter, patch, results, applied };
      }),
    );
}

export const samePatch = (a: Patch, b: Patch): boolean => a.object === b.object && a.index === b.index;

/** Where a finding about a field of a patch stands. */
export const atPatch = ({ object, index }: Patch, ...path: FieldPath): { object: ObjectId; path: FieldPath } => ({
  object,
  path: pathOfPatch(index, ...path),
});

export const atValue = (patch: Patch, path: FieldPath): ReturnType<typeof atPatch> =>
  atPatch(patch, 'patch', 'value', ...path);
