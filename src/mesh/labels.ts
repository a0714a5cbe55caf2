export type Labels = Readonly<Record<string, string>>;

/** Whether `labels` has every pair of `selector`. An empty selector selects everything. */
export function selects(selector: Labels | undefined, labels: Labels | undefined): boolean {
  for (const key in selector) if (labels?.[key] !== selector[key]) return false;
  return true;
}

/** Only the labels that matter to some choice, so that proxies which differ in others share its result. */
export function pickLabels(labels: Labels, keys: Iterable<string>): Labels {
  return Object.fromEntries([...keys].flatMap((key) => (Object.hasOwn(labels, key) ? [[key, labels[key] ?? '']] : [])));
}
