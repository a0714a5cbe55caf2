import { groupBy } from '../../../base/collections.ts';
import { equal } from '../../../base/equal.ts';
import { objects } from '../../../mesh/objects.ts';
import { isRoutePatch } from '../../../patch/kinds.ts';
import type { Patch } from '../../../view/patch.ts';
import { valueAt } from '../effects.ts';
import { type HeaderUse, headerUsesOf, sameHeader, writes } from '../headers.ts';
import { addedFilters, managersOf } from '../managers.ts';
import { changesTo, mergesOf } from '../merges.ts';
import { showValue } from '../redact.ts';
import type { Finding, Rule } from '../rule.ts';
import { atValue, type Survey } from '../survey.ts';
import type { View } from '../views.ts';
import { fieldName, titleOf } from '../words.ts';

/** A narrower object that is given a higher priority overrides a wider one on purpose. */
function isDeliberate({ db }: Survey, earlier: Patch, later: Patch, narrower: boolean): boolean {
  const [first, second] = [earlier, later].map(({ object }) => objects('EnvoyFilter').get(db, object));
  return (
    narrower &&
    ((first?.spec.priority ?? 0) < (second?.spec.priority ?? 0) ||
      first?.metadata.namespace !== second?.metadata.namespace)
  );
}

function* sameFields(survey: Survey): Iterable<Finding> {
  const setters = mergesOf(survey).flatMap(({ run, fields }) =>
    fields.flatMap(({ path, field, given }) => {
      if (field.list || path.join() === 'name') return [];
      return (field.mapKey ? Object.keys(given ?? {}).map((key) => [...path, key]) : [path]).map((own) => ({
        run,
        path: own,
      }));
    }),
  );
  for (const rivals of groupBy(setters, ({ run, path }) => `${run.patch.applyTo} ${path}`).values()) {
    for (const [{ run, path }, later] of rivals.flatMap((a) =>
      rivals.flatMap((b) => (a.run.filter === b.run.filter ? [] : [[a, b.run] as const])),
    )) {
      const value = valueAt(run.patch.value, path);
      const made = new Set(
        changesTo(survey, run, path).flatMap(({ before, after, resource, view }) =>
          before === after ? [] : `${view.proxy.id} ${resource}`,
        ),
      );
      const change = changesTo(survey, later, path).find(
        ({ old, now, resource, view }) =>
          value !== undefined && equal(old, value) && !equal(old, now) && made.has(`${view.proxy.id} ${resource}`),
      );
      if (!change) continue;
      const narrower = run.applied.some((view) => !later.applied.includes(view));
      yield {
        ...atValue(run.patch, path),
        severity: isDeliberate(survey, run.patch, later.patch, narrower) ? 'info' : 'warning',
        message: `${titleOf(run.patch)} sets ${fieldName(path)} to ${showValue(path, value)}, but ${titleOf(later.patch)} runs later and sets it to ${showValue(path, change.now)}, which wins in "${change.resource}" on ${change.view.proxy.id}`,
        help: `set the field in only one of ${run.patch.object} and ${later.patch.object}, or give them matches that do not overlap; the higher spec.priority wins`,
      };
    }
  }
}

function* clash(view: View, where: string, first: Patch, second: Patch, phase: HeaderUse['phase']): Iterable<Finding> {
  if (first.object === second.object) return;
  for (const own of headerUsesOf(first).filter((use) => use.phase === phase && writes(use))) {
    const uses = headerUsesOf(second).filter((use) => sameHeader(own, use));
    const other = uses.find(writes);
    // One that reads the header first builds on it, and some headers are lists by design.
    if (
      !other ||
      uses.some(({ action }) => action === 'read') ||
      (other.action === 'add' && /^(set-cookie|vary|link|via)$/.test(own.name))
    )
      continue;
    if (other.action === 'set' && own.value !== undefined && own.value === other.value) continue;
    yield {
      ...atValue(first, own.path),
      cause: `header ${first.index} ${own.phase} ${own.name}`,
      message: `${titleOf(first)} and ${titleOf(second)} both set the ${phase} header "${own.name}" in "${where}" on ${view.proxy.id}: ${other.action === 'add' ? 'it is sent twice' : `${second.object} runs later and overwrites it`}`,
      help: `set the header in only one of ${first.object} and ${second.object}, or give them matches that do not overlap`,
    };
  }
}

const pairsOf = <Item>(items: readonly Item[]): [Item, Item][] =>
  items.flatMap((first, at) => items.slice(at + 1).map((second): [Item, Item] => [first, second]));

/** A request passes the filters and then the routes' edits, from the route outwards. A response passes the filters in reverse. */
function* sameHeaders(survey: Survey): Iterable<Finding> {
  const writers = survey.runs.filter(({ patch, applied }) => applied.length && headerUsesOf(patch).some(writes));
  const contested = writers.filter((run) =>
    writers.some(
      (other) =>
        other.filter !== run.filter &&
        headerUsesOf(run.patch).some((a) => headerUsesOf(other.patch).some((b) => sameHeader(a, b))),
    ),
  );
  for (const view of new Set(contested.flatMap(({ applied }) => applied))) {
    const levels = ['HTTP_ROUTE', 'VIRTUAL_HOST', 'ROUTE_CONFIGURATION'];
    const inRoutes = view.draft.selection.patches
      .filter((patch) => isRoutePatch(patch) && contested.some((run) => run.patch === patch))
      .sort((a, b) => levels.indexOf(a.applyTo) - levels.indexOf(b.applyTo));
    // A merge appends the very entries of its value, so they show where it landed.
    const isIn = (patch: Patch, holders: readonly (object | undefined)[]): boolean =>
      (['requestHeadersToAdd', 'responseHeadersToAdd'] as const).some((list) =>
        holders.some((holder) =>
          (valueAt(holder, [list]) as unknown[] | undefined)?.some((entry) =>
            (patch.value[list] as unknown[] | undefined)?.includes(entry),
          ),
        ),
      );
    for (const manager of managersOf(view)) {
      const filters = addedFilters(view, manager).map(({ patch }) => patch);
      const places = (inRoutes.length ? (manager.routes?.virtualHosts ?? []) : []).flatMap((host) =>
        (host.routes ?? []).map((route) => ({
          where: host.name ?? '',
          edits: inRoutes.filter((patch) => isIn(patch, [route, host, manager.routes])),
        })),
      );
      for (const { where, edits } of [
        { where: manager.listener, edits: [] },
        ...places.filter((each) => each.edits.length),
      ]) {
        for (const [first, second] of pairsOf([...filters, ...edits]))
          yield* clash(view, where, first, second, 'request');
        for (const [first, second] of pairsOf([...edits, ...filters.toReversed()]))
          yield* clash(view, where, first, second, 'response');
      }
    }
  }
}

export const conflictingPatches: Rule = {
  code: 'conflicting-patches',
  severity: 'warning',
  explanation: `Two EnvoyFilters set the same field of one target to different values, or the same header on the same
    traffic. The later one wins, or the header is sent twice. The finding stands on the one that loses. It is only info
    when a narrower filter overrides a wider one by priority or by namespace.`,
  check: (survey) => [...sameFields(survey), ...sameHeaders(survey)],
};
