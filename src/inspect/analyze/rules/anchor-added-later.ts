import { objects } from '../../../mesh/objects.ts';
import { outcomeOf } from '../../../patch/outcome.ts';
import { atMiss } from '../misses.ts';
import type { Rule } from '../rule.ts';
import { samePatch } from '../survey.ts';
import { draftWith, withField } from '../trial.ts';
import { titleOf } from '../words.ts';

const ANCHOR = /(\.listenerFilter|[fF]ilter\.name|\.route\.name)$/;

export const anchorAddedLater: Rule = {
  code: 'anchor-added-later',
  severity: 'warning',
  explanation: `A patch is placed relative to a filter or route that another patch adds only afterwards, so its anchor is
    not there when its turn comes. Patches run in the order of their object's priority, then root namespace first, then
    creation time, then name. Give the object that needs the anchor the higher priority.`,
  *check({ db, runs }) {
    for (const { filter, patch, results } of runs) {
      if (patch.applyTo === 'HTTP_ROUTE' && !patch.operation.startsWith('INSERT_')) continue;
      for (const { view, miss } of results) {
        if (!miss || !ANCHOR.test(miss.condition)) continue;
        const { patches } = view.draft.selection;
        const maker = patches
          .slice(patches.findIndex((each) => samePatch(each, patch)) + 1)
          .find(
            (each) =>
              each.applyTo === patch.applyTo &&
              each.value.name === miss.wanted &&
              each.operation !== 'MERGE' &&
              outcomeOf(view.draft.trace, each).outcome === 'applied',
          );
        if (!maker) continue;
        const [own, other] = [filter, objects('EnvoyFilter').get(db, maker.object)].map(
          (each) => each?.spec.priority ?? 0,
        ) as [number, number];
        const isOwn = maker.object === patch.object;
        const reordered = isOwn
          ? undefined
          : outcomeOf(draftWith(db, view, withField(filter, ['spec', 'priority'], other + 1)).trace, patch);
        // The other patch may be for another listener, so that no order would help.
        if (reordered?.outcome === 'missed') continue;
        const order = isOwn
          ? 'it comes later in configPatches'
          : own === other
            ? `both have priority ${own}, so namespace, creation time and name decide`
            : `its priority is ${other}, against ${own} here`;
        yield {
          ...atMiss(patch, miss.condition),
          message: `${titleOf(patch)} matches nothing on ${view.proxy.id}: its anchor "${miss.wanted}" is added later, by ${titleOf(maker)} (${order})`,
          help: isOwn
            ? `move this patch after patch ${maker.index} in configPatches`
            : `set spec.priority: ${other + 1} on ${patch.object}, so that it runs after ${maker.object}`,
        };
        break;
      }
    }
  },
};
