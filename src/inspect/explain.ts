import { compareText, uniqueBy } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import type { Diagnostic, FieldPath, ObjectId } from '../base/diagnostic.ts';
import { refusals } from '../compile/refusals.ts';
import { objects, targetOf } from '../mesh/objects.ts';
import { rootNamespace } from '../mesh/settings.ts';
import type { Miss } from '../patch/miss.ts';
import type { PatchOutcome } from '../patch/outcome.ts';
import { idOf } from '../resources/kinds.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { type EnvoyFilter, pathOfPatch } from '../view/patch.ts';
import { attaches, attachmentOf } from '../view/patch-selection.ts';
import { resolveProxy } from '../view/proxy.ts';
import type { ConfigSource } from './dump.ts';
import { findFilter } from './find-filter.ts';

export interface Position {
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
}

/** One patch on one proxy. The position is that of the condition that failed, or else of the patch. */
export interface ExplainRow extends Omit<PatchOutcome, 'effects'>, Position {
  readonly proxy: string;
}

export interface ExplainedFilter extends Position {
  readonly object: ObjectId;
  readonly patches: readonly (Position & { readonly applyTo?: string; readonly operation?: string })[];
  /** Why it has no rows. */
  readonly idle?: string;
}

export interface Explanation {
  readonly filters: readonly ExplainedFilter[];
  readonly rows: readonly ExplainRow[];
  /** What compiling found about these filters, located. */
  readonly diagnostics: readonly Diagnostic[];
}

export interface ExplainOptions {
  /** One EnvoyFilter; otherwise all. */
  readonly object?: string;
  readonly namespace?: string;
  readonly locate: (diagnostic: Diagnostic) => Diagnostic;
}

/** A mesh-wide miss would otherwise repeat every name in the mesh for every proxy. */
const MOST_FOUND = 20;

/** Every EnvoyFilter as last written, the refused ones too. */
function writtenFilters(db: Database): EnvoyFilter[] {
  const refused = refusals.all(db).flatMap(({ partial }) => (partial.kind === 'EnvoyFilter' ? [partial] : []));
  return uniqueBy([...refused, ...objects('EnvoyFilter').all(db)], idOf).sort((a, b) => compareText(idOf(a), idOf(b)));
}

function whyIdle(db: Database, filter: EnvoyFilter): string {
  const { namespace, selector, targetRefs } = attachmentOf(filter);
  if (!targetOf(db).withholdInvalid && refusals.get(db, idOf(filter))) return 'Istio would refuse it';
  if (!filter.spec.configPatches) return 'it has no patches';
  if (targetRefs) return `it selects no proxy: none in ${namespace} is behind its targetRefs`;
  const labels = Object.entries(selector ?? {}).map((pair) => pair.join('='));
  const root = rootNamespace(db);
  const where = namespace === root ? 'in the mesh' : `in ${namespace}`;
  const cause = labels.length ? `none ${where} has the labels ${labels.join(', ')}` : `there is none ${where}`;
  return `it selects no proxy: ${cause}${namespace === root ? '' : `, and only a filter in ${root} reaches other namespaces`}`;
}

const pathOfMiss = ({ condition }: Miss): FieldPath =>
  condition === 'applyTo' ? [condition] : ['match', ...condition.split('.')];

/** What each patch did on each proxy that its object selects. Only those proxies are compiled. */
export function explain(
  compiler: ConfigSource,
  proxies: readonly ProxyIdentity[],
  { object, namespace, locate }: ExplainOptions,
): Explanation {
  const { db } = compiler;
  const all = writtenFilters(db);
  const filters = object === undefined ? all : [findFilter(all, object, namespace)];
  const ids = new Set<string | undefined>(filters.map(idOf));
  const positions = new Map<string, Position>();
  const positionOf = (id: ObjectId, path: FieldPath): Position => {
    const key = `${id} ${path}`;
    if (!positions.has(key)) {
      const { file, line, column } = locate({ code: 'explain', severity: 'info', message: '', object: id, path });
      positions.set(key, { file, line, column });
    }
    return positions.get(key) as Position;
  };

  const rows: ExplainRow[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const identity of proxies) {
    if (
      object !== undefined &&
      !filters.some((filter) => attaches(db, attachmentOf(filter), resolveProxy(db, identity)))
    )
      continue;
    const compiled = compiler.compile(identity);
    diagnostics.push(...compiled.diagnostics.filter((each) => ids.has(each.object)));
    for (const { object: id, patch, outcome, reason, miss } of compiled.outcomes()) {
      if (!ids.has(id)) continue;
      const position = positionOf(id, pathOfPatch(patch, ...(miss ? pathOfMiss(miss) : [])));
      const shortened = miss && { ...miss, found: miss.found.slice(0, MOST_FOUND) };
      rows.push({ object: id, patch, proxy: identity.id, outcome, reason, miss: shortened, ...position });
    }
  }

  const active = new Set(rows.map((row) => row.object));
  return {
    filters: filters.map((filter) => {
      const id = idOf(filter);
      const patches = (filter.spec.configPatches ?? []).map(({ applyTo, patch }, at) => ({
        applyTo,
        operation: patch?.operation,
        ...positionOf(id, pathOfPatch(at)),
      }));
      return { object: id, ...positionOf(id, []), patches, idle: active.has(id) ? undefined : whyIdle(db, filter) };
    }),
    rows: rows.sort((a, b) => compareText(a.object, b.object) || a.patch - b.patch),
    diagnostics: uniqueBy(diagnostics, (each) => `${each.object} ${each.path} ${each.message}`).map((each) =>
      locate(each),
    ),
  };
}
