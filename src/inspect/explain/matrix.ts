import { groupBy } from '../../base/collections.ts';
import { rootNamespace } from '../../mesh/settings.ts';
import { inPatchOrder } from '../../view/patch-selection.ts';
import { scopeOf } from '../describe/mesh.ts';
import { writtenObjects } from '../find-object.ts';
import type { Inspection } from '../inspection.ts';
import type { ExplainedObject, ExplainRow } from './explanation.ts';
import { explainFilters } from './filters.ts';

/** An explanation of every EnvoyFilter that says each thing once, however many proxies it is true of. */
export interface FilterMatrix {
  /** In the order in which they apply. `scope` is what one selects. */
  readonly filters: readonly (ExplainedObject & { readonly scope: string })[];
  readonly outcomes: readonly Omit<ExplainRow, 'proxy'>[];
  /** Proxies on which every patch comes out the same, with those outcomes by number. Other filters do not select them. */
  readonly groups: readonly { readonly proxies: readonly string[]; readonly outcomes: readonly number[] }[];
}

export function filterMatrix(inspection: Inspection): FilterMatrix {
  const { db } = inspection.source;
  const written = writtenObjects(db, 'EnvoyFilter').sort(inPatchOrder(db));
  const { objects, rows } = explainFilters(inspection, written);
  const alike = [
    ...groupBy(rows, ({ object, patch, group, reason }) => `${object} ${patch} ${group} ${reason}`).values(),
  ];
  const changes = new Map(rows.flatMap((row) => (row.changes ? [[row.group, row.changes]] : [])));
  const numbers = new Map(inspection.proxies.map(({ id }): [string, number[]] => [id, []]));
  for (const [number, same] of alike.entries()) for (const { proxy } of same) numbers.get(proxy)?.push(number);
  const scopes = written.map((filter) => scopeOf(filter, rootNamespace(db)));
  return {
    filters: objects.map((object, at) => ({ ...object, scope: scopes[at] ?? '' })),
    outcomes: alike.map(([{ proxy: _proxy, ...row }]) => ({ ...row, changes: changes.get(row.group) })),
    groups: [...groupBy(numbers, ([, outcomes]) => outcomes.join()).values()].map((members) => ({
      proxies: members.map(([id]) => id),
      outcomes: members[0][1],
    })),
  };
}
