import type { Database } from '../base/database.ts';
import type { Resource } from '../resources/kinds.ts';
import { type Labels, selects } from './labels.ts';
import type { ObjectTable } from './objects.ts';
import { TOPOLOGY } from './workload.ts';

// Indexes for both directions of label selection, so that neither has to walk a namespace.
// An empty selector selects nothing here, as on a Service.

const DERIVED = new Set<string>(Object.values(TOPOLOGY));

/** The label that a selector is filed under: one that all that it selects must have been given. It may have none. */
const filingLabel = (selector: Labels): string =>
  Object.keys(selector)
    .sort()
    .findLast((each) => !DERIVED.has(each)) ?? '';

/** Without a label, the whole namespace is in question. */
const keyOf = (namespace: string, label: string, labels: Labels): string =>
  label ? `${namespace}/${label}=${labels[label]}` : namespace;

const selectorKey = (namespace: string, selector: Labels): string => keyOf(namespace, filingLabel(selector), selector);

const isEmpty = (selector: Labels | undefined): selector is undefined => !Object.keys(selector ?? {}).length;

/** Finds the objects that a selector may select. The caller tests them, since it knows their derived labels. */
export function indexByLabels<Value extends Resource>(
  table: ObjectTable<Value>,
  labelsOf: (value: Value) => Labels | undefined,
): (db: Database, namespace: string, selector: Labels | undefined) => readonly Value[] {
  const lookup = table.index((value) => {
    const namespace = value.metadata.namespace ?? '';
    const labels = labelsOf(value) ?? {};
    return [namespace, ...Object.keys(labels).map((label) => keyOf(namespace, label, labels))];
  });
  return (db, namespace, selector) => (isEmpty(selector) ? [] : lookup(db, selectorKey(namespace, selector)));
}

/** Finds the objects whose selector selects some labels. */
export function indexBySelector<Value extends Resource>(
  table: ObjectTable<Value>,
  selectorOf: (value: Value) => Labels | undefined,
): (db: Database, namespace: string, labels: Labels | undefined) => Value[] {
  const lookup = table.index((value) => {
    const selector = selectorOf(value);
    return isEmpty(selector) ? [] : [selectorKey(value.metadata.namespace ?? '', selector)];
  });
  // A workload has many labels, and the selectors of a namespace use few of them.
  const filingLabels = table.census((value) => {
    const selector = selectorOf(value);
    return isEmpty(selector) ? undefined : [value.metadata.namespace ?? '', filingLabel(selector)];
  });
  return (db, namespace, labels = {}) => {
    const used = filingLabels(db, namespace);
    if (!used) return [];
    return ['', ...Object.keys(labels)]
      .filter((label) => used.has(label))
      .flatMap((label) => lookup(db, keyOf(namespace, label, labels)))
      .filter((value) => selects(selectorOf(value), labels));
  };
}
