import { objects } from '../../../mesh/objects.ts';
import { outcomeOf } from '../../../patch/outcome.ts';
import type { EnvoyFilter, Patch } from '../../../view/patch.ts';
import { isGuard, kindOf, mayRefuse } from '../filter-kinds.ts';
import { headerUsesOf, sameHeader } from '../headers.ts';
import { addedFilters, managersOf } from '../managers.ts';
import type { Finding, Rule } from '../rule.ts';
import { atPatch, type Survey, samePatch } from '../survey.ts';
import { draftWith, withField } from '../trial.ts';
import type { View } from '../views.ts';
import { titleOf } from '../words.ts';

/** Whether it changes what a filter of another kind sees: the headers, or which requests get that far. */
const shapesRequests = (patch: Patch, other: Patch): boolean =>
  (mayRefuse(patch) && kindOf(patch) !== kindOf(other)) ||
  headerUsesOf(patch).some(({ phase, action }) => phase === 'request' && action !== 'read');

function whyItMatters(a: Patch, b: Patch): string | undefined {
  const shared = headerUsesOf(a).find((own) =>
    headerUsesOf(b).some((other) => sameHeader(own, other) && (own.action !== 'read' || other.action !== 'read')),
  );
  if (shared) return `both use the header "${shared.name}"`;
  const decider = [a, b].find((each) => isGuard(each) && shapesRequests(each === a ? b : a, each));
  return decider && `"${decider.value.name}" may refuse a request by what it sees, and the other changes that`;
}

const anchorOf = ({ applyTo, match: { listener, routeConfiguration } }: Patch): string | undefined =>
  ({
    HTTP_FILTER: listener?.filterChain?.filter?.subFilter?.name,
    NETWORK_FILTER: listener?.filterChain?.filter?.name,
    LISTENER_FILTER: listener?.listenerFilter,
    HTTP_ROUTE: routeConfiguration?.vhost?.route?.name,
  })[applyTo as string];

/** The two objects, if nothing but their age and name orders them. */
function tied({ db }: Survey, a: Patch, b: Patch): [EnvoyFilter, EnvoyFilter] | undefined {
  const [first, second] = [a, b].map(({ object }) => objects('EnvoyFilter').get(db, object));
  if (!first || !second || first === second || first.metadata.namespace !== second.metadata.namespace) return undefined;
  return (first.spec.priority ?? 0) === (second.spec.priority ?? 0) ? [first, second] : undefined;
}

const tie = ({ spec }: EnvoyFilter): string =>
  `both objects have priority ${spec.priority ?? 0}, so their creation time, and then their name, decides`;

const raise = ({ spec }: EnvoyFilter, { object }: Patch): string =>
  `set spec.priority: ${(spec.priority ?? 0) + 1} on ${object}`;

function* anchors(survey: Survey): Iterable<Finding> {
  for (const { patch, applied } of survey.runs) {
    const anchor = patch.operation === 'MERGE' ? undefined : anchorOf(patch);
    const makers = survey.runs.filter(
      (run) => anchor && run.patch.value.name === anchor && run.patch.applyTo === patch.applyTo,
    );
    for (const maker of makers) {
      const [own] = tied(survey, patch, maker.patch) ?? [];
      const view = applied.find((each) => maker.applied.includes(each));
      if (!own || !view) continue;
      const earlier = withField(own, ['spec', 'priority'], (own.spec.priority ?? 0) - 1);
      if (outcomeOf(draftWith(survey.db, view, earlier).trace, patch).outcome === 'applied') continue;
      yield {
        ...atPatch(patch),
        message: `${titleOf(patch)} finds its anchor "${anchor}" only because ${maker.patch.object} happens to run first: ${tie(own)}. Created in the other order, it matches nothing`,
        help: raise(own, patch),
      };
    }
  }
}

function* neighbours(survey: Survey, view: View): Iterable<Finding> {
  const { patches } = view.draft.selection;
  if (patches.filter(({ applyTo }) => applyTo === 'HTTP_FILTER').length < 2) return;
  const turnOf = (patch: Patch): number => patches.findIndex((each) => samePatch(each, patch));
  const slotOf = (patch: Patch): string =>
    patch.operation === 'INSERT_FIRST' || !anchorOf(patch) ? 'front' : `${patch.operation} ${anchorOf(patch)}`;
  for (const manager of managersOf(view)) {
    const added = addedFilters(view, manager).map(({ patch }) => patch);
    for (const [at, first] of added.entries()) {
      for (const second of added.slice(at + 1).filter((each) => slotOf(each) === slotOf(first))) {
        const [filter] = tied(survey, first, second) ?? [];
        if (!filter) continue;
        const later = turnOf(first) > turnOf(second) ? first : second;
        const why = whyItMatters(first, second);
        yield {
          ...atPatch(later),
          severity: why ? 'warning' : 'info',
          message: `"${first.value.name}" (${titleOf(first)}) runs before "${second.value.name}" (${titleOf(second)}) on ${view.proxy.id} only by chance: ${tie(filter)}, and creating one again can swap them${why ? `. That matters, since ${why}` : ''}`,
          help: `to keep this order, ${raise(filter, later)}; to swap it, on the other`,
        };
      }
    }
  }
}

export const orderByAge: Rule = {
  code: 'order-by-age',
  severity: 'warning',
  explanation: `The result of two EnvoyFilters depends on which was created first, since they have the same priority: one
    anchors on the other's filter, or both insert at the same place. Another cluster, or a restore from backup, can then
    give another order. Give them different priorities. It is only info when the two filters seem independent.`,
  check: (survey) => [
    ...anchors(survey),
    ...survey.views
      .flatMap((view) => [...neighbours(survey, view)])
      .sort((a, b) => Number(a.severity === 'info') - Number(b.severity === 'info')),
  ],
};
