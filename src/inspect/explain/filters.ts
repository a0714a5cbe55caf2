import { compareText, groupBy, unique, uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { Diagnostic, FieldPath, ObjectId } from '../../base/diagnostic.ts';
import { redact } from '../../envoy/redact.ts';
import { rootNamespace } from '../../mesh/settings.ts';
import { describeMiss, type Miss } from '../../patch/miss.ts';
import type { PatchOutcome } from '../../patch/outcome.ts';
import { idOf } from '../../resources/kinds.ts';
import type { ApplyTo } from '../../resources/patch-types.ts';
import { type EnvoyFilter, pathOfPatch } from '../../view/patch.ts';
import { attaches, attachmentOf } from '../../view/patch-selection.ts';
import { type ResolvedProxy, resolveProxy } from '../../view/proxy.ts';
import { keyOfChange, type OneChange, summarize } from '../change-summary.ts';
import { descriptionOf } from '../find-object.ts';
import { type Inspection, type Position, positionOf } from '../inspection.ts';
import type { ExplainRow, Explanation } from './explanation.ts';
import { nearestValue } from './nearest-value.ts';
import { changeOf } from './patch-changes.ts';
import { whyRefused, whyUnattached } from './reach.ts';
import { representatives } from './representatives.ts';

/** A mesh-wide miss would otherwise repeat every name in the mesh for every proxy. */
const MOST_FOUND = 20;

function whyIdle(db: Database, filter: EnvoyFilter): string {
  const empty = filter.spec.configPatches ? undefined : 'it has no patches';
  return whyRefused(db, filter) ?? empty ?? whyUnattached(db, attachmentOf(filter), 'a filter');
}

const pathOfMiss = ({ condition }: Miss): FieldPath =>
  condition === 'applyTo' ? [condition] : ['match', ...condition.split('.')];

function inWords({ reason, miss }: PatchOutcome, proxy: ResolvedProxy): Pick<ExplainRow, 'reason' | 'miss'> {
  if (!miss) return { reason };
  const nearest = nearestValue(miss, proxy);
  const found = nearest === undefined ? [] : unique([nearest, ...miss.found.slice(0, MOST_FOUND)]);
  const hint = miss.found.length > 1 ? `; the nearest is ${JSON.stringify(nearest)}` : '';
  return { reason: describeMiss(miss) + hint, miss: { ...miss, found: found.slice(0, MOST_FOUND), nearest } };
}

/** Numbers the rows by what their patch changed, whichever resources that was in. */
function withChanges(
  rows: readonly ExplainRow[],
  changes: ReadonlyMap<ExplainRow, readonly OneChange[]>,
): ExplainRow[] {
  const numbers = new Map<string, number>();
  const numberOf = (change: OneChange): number => {
    const key = keyOfChange(change);
    if (!numbers.has(key)) numbers.set(key, numbers.size);
    return numbers.get(key) as number;
  };
  const keyOf = (row: ExplainRow): string =>
    `${row.object} ${row.patch} ${unique(changes.get(row)?.map(numberOf) ?? []).sort()}`;
  const groups = [
    ...groupBy(
      rows.filter((row) => changes.has(row)),
      keyOf,
    ).values(),
  ];
  const numbered = new Map(
    groups.flatMap((alike, group) => {
      const all = summarize(new Set(unique(alike.map((row) => changes.get(row) ?? [])).flat()));
      return alike.map((row, at): [ExplainRow, ExplainRow] => [row, { ...row, group, changes: at ? undefined : all }]);
    }),
  );
  return rows.map((row) => numbered.get(row) ?? row);
}

/** What each patch did on each proxy that its object selects. Only those proxies are compiled. */
export function explainFilters(inspection: Inspection, filters: readonly EnvoyFilter[]): Explanation {
  const { source, proxies, place, locate } = inspection;
  const { db } = source;
  const byId = new Map<string | undefined, EnvoyFilter>(filters.map((filter) => [idOf(filter), filter]));
  const byNamespace = groupBy(filters.map(attachmentOf), ({ namespace }) => namespace);
  const positions = new Map<string, Position>();
  const at = (id: ObjectId, path: FieldPath): Position => {
    const key = `${id} ${path}`;
    if (!positions.has(key)) positions.set(key, positionOf(place, id, path));
    return positions.get(key) as Position;
  };

  const rows: ExplainRow[] = [];
  const changes = new Map<ExplainRow, readonly OneChange[]>();
  const diagnostics: Diagnostic[] = [];
  const selected = proxies.filter((identity) => {
    const near = [identity.namespace, rootNamespace(db)].flatMap((namespace) => byNamespace.get(namespace) ?? []);
    return near.some((attachment) => attaches(db, attachment, resolveProxy(db, identity)));
  });
  for (const [identity, alike] of representatives(inspection, selected)) {
    const compiled = source.compile(identity);
    diagnostics.push(...compiled.diagnostics.filter((each) => byId.has(each.object)));
    for (const each of compiled.outcomes()) {
      const { object, patch, outcome, miss, effects } = each;
      const filter = byId.get(object);
      if (!filter) continue;
      const position = at(object, pathOfPatch(patch, ...(miss ? pathOfMiss(miss) : [])));
      const words = redact(inWords(each, resolveProxy(db, identity)));
      const own = alike.map((proxy) => ({ object, patch, proxy, outcome, ...words, ...position }));
      rows.push(...own);
      const applyTo = filter.spec.configPatches?.[patch]?.applyTo as ApplyTo;
      if (outcome !== 'applied' || !effects?.length) continue;
      const made = effects.map((effect) => changeOf(effect, applyTo));
      for (const row of own) changes.set(row, made);
    }
  }

  const active = new Set(rows.map(({ object }) => object));
  rows.sort(
    (a, b) => compareText(a.object, b.object) || (a.patch ?? 0) - (b.patch ?? 0) || compareText(a.proxy, b.proxy),
  );
  return {
    objects: filters.map((filter) => {
      const object = idOf(filter);
      const patches = (filter.spec.configPatches ?? []).map(({ applyTo, patch }, index) => ({
        applyTo,
        operation: patch?.operation,
        ...at(object, pathOfPatch(index)),
      }));
      const idle = active.has(object) ? undefined : whyIdle(db, filter);
      return { object, description: descriptionOf(filter), ...at(object, []), patches, idle };
    }),
    rows: withChanges(rows, changes),
    diagnostics: uniqueBy(diagnostics, (each) => `${each.object} ${each.path} ${each.message}`).map((each) =>
      locate(each),
    ),
  };
}
