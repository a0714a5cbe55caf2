import { byIdentity } from '../../base/cached.ts';
import { uniqueBy } from '../../base/collections.ts';
import { Database } from '../../base/database.ts';
import type { FieldPath } from '../../base/diagnostic.ts';
import { generateClusters } from '../../generate/clusters.ts';
import { generateListeners } from '../../generate/listeners.ts';
import { generateRoute } from '../../generate/routes.ts';
import { patchClusters, patchListeners } from '../../patch/batches.ts';
import { isListenerPatch, isRoutePatch } from '../../patch/kinds.ts';
import { outcomeOf } from '../../patch/outcome.ts';
import { patchRouteConfiguration } from '../../patch/routes.ts';
import { type Effect, joinTraces, type Trace } from '../../patch/trace.ts';
import { viewOf } from '../../view/view.ts';
import type { PatchRun, Survey } from './survey.ts';
import type { View } from './views.ts';

export interface SeenEffect extends Effect {
  readonly view: View;
}

/** The compiler keeps no effects, so the patch stage runs again, in a database that keeps them and holds nothing else. */
const replaysOf = byIdentity(({ db }: Survey) => {
  const recorder = new Database('explaining');
  return {
    listeners: byIdentity(
      ({ proxy, draft }: View): Trace =>
        patchListeners(recorder, generateListeners(db, viewOf(db, proxy).listeners), draft.selection.plan).trace,
    ),
    clusters: byIdentity(
      ({ proxy, draft }: View): Trace =>
        patchClusters(recorder, generateClusters(db, viewOf(db, proxy).clusters), draft.selection.plan.sides).trace,
    ),
    routes: byIdentity(({ proxy, draft }: View): Trace => {
      const traces = draft.config.routes.flat().flatMap(({ name = '' }) => {
        const { context, route, serverPorts } = generateRoute(db, viewOf(db, proxy).routes, name);
        if (!context) return [];
        return patchRouteConfiguration(recorder, route, draft.selection.plan.sides[context].routes, { serverPorts })
          .trace;
      });
      return joinTraces(traces);
    }),
  };
});

const effectsByRun = byIdentity((survey: Survey) =>
  byIdentity(({ patch, results }: PatchRun): readonly SeenEffect[] => {
    const { listeners, clusters, routes } = replaysOf(survey);
    const stages = isRoutePatch(patch) ? [routes] : patch.applyTo === 'CLUSTER' ? [clusters] : [];
    // A sidecar's inbound routes are inside its listeners.
    if (isListenerPatch(patch) || (isRoutePatch(patch) && patch.match.context !== 'SIDECAR_OUTBOUND'))
      stages.push(listeners);
    const matched = results.filter(({ outcome }) => outcome !== 'missed');
    const seen = matched.flatMap(({ view }) =>
      stages.flatMap((replay) => {
        const { effects = [], unchanged = [] } = outcomeOf(replay(view), patch);
        return [...effects, ...unchanged].map((effect) => ({ effect, view }));
      }),
    );
    return uniqueBy(seen, ({ effect }) => effect).map(({ effect, view }) => ({ ...effect, view }));
  }),
);

/** What a patch met and what it left, everywhere. For a merge these are the target; for a list edit, the list. */
export const effectsOf = (survey: Survey, run: PatchRun): readonly SeenEffect[] => effectsByRun(survey)(run);

export const valueAt = (root: unknown, path: FieldPath): unknown =>
  path.reduce((holder, step) => (holder as Record<string | number, unknown> | undefined)?.[step], root);
