import type { Database } from '../base/database.ts';
import type { Resource } from '../resources/kinds.ts';
import { type Labels, selects } from './labels.ts';
import type { ObjectTable } from './objects.ts';
import { TOPOLOGY } from './workload.ts';

// Indexes for both directions of label selection, so that neither has to walk a namespace.
// An empty selector selects nothing here, as on a Service.

const DERIVED = new Set<string>(Object.values(TOPOLOGY));

const pairKeys = (namespace: string, labels: Labels | undefined): string[] =>
  Object.entries(labels ?? {}).map(([key, value]) => `${namespace}/${key}=${value}`);

/** One pair that all that a selector selects must have been given. Without one, the whole namespace is in question. */
function selectorKey(namespace: string, selector: Labels): string {
  const key = Object.keys(selector)
    .sort()
    .findLast((each) => !DERIVED.has(each));
  return key === undefined ? namespace : `${namespace}/${key}=${selector[key]}`;
}

const isEmpty = (selector: Labels | undefined): selector is undefined => !Object.keys(selector ?? {}).length;

/** Finds the objects that a selector may select. The caller tests them, since it knows their derived labels. */
export function indexByLabels<Value extends Resource>(
  table: ObjectTable<Value>,
  labelsOf: (value: Value) => Labels | undefined,
): (db: Database, namespace: string, selector: Labels | undefined) => readonly Value[] {
  const lookup = table.index((value) => {
    const namespace = value.metadata.namespace ?? '';
    return [namespace, ...pairKeys(namespace, labelsOf(value))];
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
  return (db, namespace, labels) =>
    [namespace, ...pairKeys(namespace, labels)]
      .flatMap((key) => lookup(db, key))
      .filter((value) => selects(selectorOf(value), labels));
}
