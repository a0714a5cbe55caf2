// Which way each of Mixer's rules runs.

import { unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { mixerPlansOf } from '../../generate/listeners.ts';
import type { Way } from '../../generate/mixer/plan.ts';
import { mixerProblems } from '../../mesh/mixer/problems.ts';
import { mixerRule } from '../../mesh/mixer/rules.ts';
import { objects } from '../../mesh/objects.ts';
import { rootNamespace } from '../../mesh/settings.ts';
import { idOf } from '../../resources/kinds.ts';
import type { MixerResource } from '../../resources/mixer/parts.ts';
import { type ResolvedProxy, resolveProxy } from '../../view/proxy.ts';
import { viewOf } from '../../view/view.ts';
import { descriptionOf } from '../find-object.ts';
import { type Inspection, positionOf } from '../inspection.ts';
import type { ExplainRow, Explanation } from './explanation.ts';
import { whyRefused } from './reach.ts';

function inWords({ part, whyRemote, isGated }: Way): string {
  if (!whyRemote) return `${part}: in the proxy`;
  return `${part}: in Mixer, for ${isGated ? 'the requests that may match' : 'every request'}, because ${whyRemote}`;
}

/** By rule, for those that can match there. */
export function waysOn(db: Database, proxy: ResolvedProxy): Map<ObjectId, string> {
  const ways = mixerPlansOf(db, viewOf(db, proxy).listeners).flatMap((plan) => plan.ways);
  const of = (rule: ObjectId): string => unique(ways.filter((way) => way.rule === rule).map(inWords)).join('; ');
  return new Map(unique(ways.map(({ rule }) => rule)).map((rule) => [rule, of(rule)]));
}

/** The rules through which an object acts. */
function rulesUsing(db: Database, resource: MixerResource): { id: ObjectId; namespace: string }[] {
  const id = idOf(resource);
  if (resource.kind === 'rule') return [{ id, namespace: resource.metadata.namespace }];
  return objects('rule')
    .all(db)
    .map((rule) => mixerRule(db, rule))
    .filter(({ actions }) =>
      actions.some(
        ({ handler, instance, charges = [] }) =>
          handler.id === id || instance.id === id || charges.some(({ objects: owners }) => owners.includes(id)),
      ),
    );
}

export function explainMixer(
  { source, proxies, place, locate }: Inspection,
  resources: readonly MixerResource[],
): Explanation {
  const { db } = source;
  const ways = new Map(resources.length ? proxies.map((each) => [each.id, waysOn(db, resolveProxy(db, each))]) : []);
  const explained = resources.map((resource) => {
    const object = idOf(resource);
    const rules = rulesUsing(db, resource);
    const refusal = whyRefused(db, resource);
    const position = positionOf(place, object);
    const reached = proxies.filter((proxy) =>
      rules.some(({ namespace }) => [proxy.namespace, rootNamespace(db)].includes(namespace)),
    );
    const rows = reached.map(({ id: proxy }): ExplainRow => {
      const about = { object, patch: null, proxy, ...position };
      const reasons = rules.flatMap(({ id }) => {
        const way = ways.get(proxy)?.get(id);
        return way ? (id === object ? way : `${id}, ${way}`) : [];
      });
      if (refusal) return { ...about, outcome: 'withheld', reason: refusal };
      return reasons.length
        ? { ...about, outcome: 'applied', reason: reasons.join('; ') }
        : { ...about, outcome: 'no-effect', reason: 'it can do nothing to a request here, so nothing is called' };
    });
    const why = refusal ?? (rules.length ? 'there is no proxy in its namespace' : 'no rule uses it');
    return {
      rows,
      head: { object, description: descriptionOf(resource), ...position, idle: rows.length ? undefined : why },
    };
  });
  const ids = new Set<ObjectId | undefined>(resources.map(idOf));
  return {
    objects: explained.map(({ head }) => head),
    rows: explained.flatMap(({ rows }) => rows),
    diagnostics: mixerProblems(db)
      .filter(({ object }) => ids.has(object))
      .map((each) => locate(each)),
  };
}
