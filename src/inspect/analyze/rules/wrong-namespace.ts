import { unique } from '../../../base/collections.ts';
import { objects } from '../../../mesh/objects.ts';
import { rootNamespace } from '../../../mesh/settings.ts';
import { idOf } from '../../../resources/kinds.ts';
import type { EnvoyFilter } from '../../../view/patch.ts';
import { attaches, attachmentOf } from '../../../view/patch-selection.ts';
import type { ResolvedProxy } from '../../../view/proxy.ts';
import { formatLabels } from '../../names.ts';
import { atMiss, MISS, totalMisses } from '../misses.ts';
import type { Finding, Rule } from '../rule.ts';
import type { Survey } from '../survey.ts';
import { listIds, listOf, proxiesOf, titleOf } from '../words.ts';

/** The proxies that a filter would select if it were in their namespace. */
function wouldSelect({ db, proxies }: Survey, filter: EnvoyFilter): ResolvedProxy[] {
  return proxies.filter((proxy) => attaches(db, { ...attachmentOf(filter), namespace: proxy.namespace }, proxy));
}

function move({ db }: Survey, { spec }: EnvoyFilter, meant: readonly ResolvedProxy[]): string {
  const root = rootNamespace(db);
  const homes = unique(meant.map(({ namespace }) => namespace));
  const everywhere =
    spec.targetRefs || homes.includes(root) ? '' : `, or to the root namespace ${root} to reach every namespace`;
  return `move it: set metadata.namespace to ${homes.length > 1 ? 'one of ' : ''}${listOf(homes)}${everywhere}`;
}

function* unselected(survey: Survey): Iterable<Finding> {
  const selected = new Set(survey.views.flatMap(({ draft }) => draft.selection.filters));
  const root = rootNamespace(survey.db);
  for (const filter of objects('EnvoyFilter').all(survey.db)) {
    const meant = selected.has(filter) ? [] : wouldSelect(survey, filter);
    if (!meant.length) continue;
    const { namespace, selector, targetRefs } = attachmentOf(filter);
    const there = `${listIds(meant)} in ${listOf(meant.map((proxy) => proxy.namespace))}`;
    const why = targetRefs
      ? `its targetRefs name what is behind ${there}, but targetRefs reach only the object's own namespace`
      : `${selector ? `its labels ${formatLabels(selector)} match ${there}` : `${namespace} has no proxies`}, but a filter outside the root namespace ${root} reaches only its own namespace`;
    yield {
      object: idOf(filter),
      path: ['metadata', 'namespace'],
      cause: MISS,
      message: `${idOf(filter)} selects 0 pods in ${namespace}: ${why}`,
      help: move(survey, filter, meant),
    };
  }
}

/** A filter without a selector may select the wrong kind of proxy, because the right kind is elsewhere. */
function* wrongKind(survey: Survey): Iterable<Finding> {
  for (const { run, patch, condition, wanted, views } of totalMisses(survey)) {
    if (condition !== 'context' || wanted === 'WAYPOINT') continue;
    const role = wanted === 'GATEWAY' ? 'gateway' : 'sidecar';
    const meant = wouldSelect(survey, run.filter).filter((proxy) => proxy.role === role);
    if (!meant.length) continue;
    const { namespace } = run.filter.metadata;
    yield {
      ...atMiss(patch, condition),
      message: `${titleOf(patch)} matches nothing: it is for ${wanted}, but outside the root namespace ${rootNamespace(survey.db)} it reaches only its own namespace ${namespace}, which has no ${role} that it selects (only ${proxiesOf(views)}). ${listIds(meant)} would match`,
      help: `${move(survey, run.filter, meant)}; or, if the proxies of ${namespace} are meant, change match.context`,
    };
  }
}

export const wrongNamespace: Rule = {
  code: 'wrong-namespace',
  severity: 'warning',
  explanation: `An EnvoyFilter is in a namespace from which it cannot reach its proxies. It reaches only its own
    namespace, unless that is the root namespace; targetRefs never reach further. A gateway's pods are often in another
    namespace than its Gateway. Move the filter to the namespace of the pods.`,
  check: (survey) => [...unselected(survey), ...wrongKind(survey)],
};
