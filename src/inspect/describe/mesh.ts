import { groupBy, unique } from '../../base/collections.ts';
import type { Diagnostic, ObjectId } from '../../base/diagnostic.ts';
import { rootNamespace } from '../../mesh/settings.ts';
import { idOf } from '../../resources/kinds.ts';
import type { EnvoyFilter } from '../../view/patch.ts';
import { attachmentOf, inPatchOrder } from '../../view/patch-selection.ts';
import { explainFilters } from '../explain/filters.ts';
import { writtenObjects } from '../find-object.ts';
import type { Inspection, Position } from '../inspection.ts';

interface FilterReach extends Position {
  readonly object: ObjectId;
  readonly priority: number;
  /** What it says that it is for. */
  readonly scope: string;
  readonly description?: string;
  /** `APPLY_TO OPERATION`, for each patch. */
  readonly patches: readonly string[];
  /** The proxies that it selects. */
  readonly selects: readonly string[];
  /** Those on which a patch of it applied. */
  readonly changes: readonly string[];
  readonly withheldFrom: readonly string[];
}

export interface MeshDescription {
  readonly sidecars: number;
  readonly gateways: number;
  /** In the order in which they apply to any proxy that has several. */
  readonly envoyFilters: readonly FilterReach[];
  readonly diagnostics: readonly Diagnostic[];
}

export function scopeOf(filter: EnvoyFilter, root: string): string {
  const { namespace, selector = {}, targetRefs } = attachmentOf(filter);
  if (targetRefs) return `${targetRefs.map(({ kind, name }) => `${kind} ${name}`).join(', ')} in ${namespace}`;
  const labels = Object.entries(selector).map((pair) => pair.join('='));
  return `${labels.join(',') || 'all'} in ${namespace === root ? 'the mesh' : namespace}`;
}

/** Every EnvoyFilter, or every one that can reach a namespace. */
export function describeMesh(inspection: Inspection, namespace: string | undefined): MeshDescription {
  const { db } = inspection.source;
  const root = rootNamespace(db);
  const proxies = inspection.proxies.filter((proxy) => proxy.namespace === (namespace ?? proxy.namespace));
  const filters = writtenObjects(db, 'EnvoyFilter')
    .filter(({ metadata }) => !namespace || [namespace, root].includes(metadata.namespace))
    .sort(inPatchOrder(db));
  const { objects, rows, diagnostics } = explainFilters({ ...inspection, proxies }, filters);
  const byObject = groupBy(rows, ({ object }) => object);
  const envoyFilters = filters.map((filter, at): FilterReach => {
    const { patches = [], description, file, line, column, source } = objects[at] ?? {};
    const having = (wanted?: string): string[] =>
      unique(
        (byObject.get(idOf(filter)) ?? []).flatMap(({ proxy, outcome }) =>
          outcome === (wanted ?? outcome) ? proxy : [],
        ),
      );
    return {
      object: idOf(filter),
      priority: filter.spec.priority ?? 0,
      scope: scopeOf(filter, root),
      description,
      patches: patches.map(({ applyTo, operation }) => `${applyTo} ${operation}`),
      selects: having(),
      changes: having('applied'),
      withheldFrom: having('withheld'),
      file,
      line,
      column,
      source,
    };
  });
  const gateways = proxies.filter(({ role }) => role === 'gateway').length;
  return { sidecars: proxies.length - gateways, gateways, envoyFilters, diagnostics };
}
