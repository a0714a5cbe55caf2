import { present } from '../base/collections.ts';
import { field, from } from '../base/origin.ts';
import type { Istio } from '../resources/istio.ts';

type HttpRule = Istio<'istio.networking.v1alpha3.HTTPRoute'>;
type Match = Istio<'istio.networking.v1alpha3.HTTPMatchRequest'>;
type StringMatch = Istio<'istio.networking.v1alpha3.StringMatch'>;

const SINGLE_CONDITIONS = ['uri', 'scheme', 'method', 'authority'] as const;
const KEYED_CONDITIONS = ['headers', 'withoutHeaders', 'queryParams'] as const;

/** A delegate's rules, each narrowed to the root rule that delegates and filled in from it. One that does not fit is left out. */
export function delegatedRules(root: HttpRule, rules: readonly HttpRule[]): HttpRule[] {
  const { delegate: _, ...inherited } = root;
  return rules.flatMap((rule) => {
    const match = root.match && rule.match ? combineMatches(root.match, rule.match) : (rule.match ?? root.match);
    if (match?.length === 0) return [];
    return [from(field(root, 'delegate'), { ...inherited, ...rule, ...joinNames(root, rule), match })];
  });
}

function joinNames<Named extends { readonly name?: string | undefined }>(root: Named, leaf: Named): { name?: string } {
  const name = present([root.name, leaf.name]).join('-');
  return name ? from([field(root, 'name'), field(leaf, 'name')], { name }) : {};
}

/** Every pair that fits, or none at all if one of the delegate's matches fits under no root match. */
function combineMatches(roots: readonly Match[], leaves: readonly Match[]): Match[] {
  const pairs = leaves.map((leaf) => roots.filter((root) => fits(leaf, root)).map((root) => combine(root, leaf)));
  return pairs.every((combined) => combined.length) ? pairs.flat() : [];
}

function combine(root: Match, leaf: Match): Match {
  const maps = ([...KEYED_CONDITIONS, 'sourceLabels'] as const)
    .filter((key) => root[key] && leaf[key])
    .map((key) => from(field(root, key), { [key]: { ...root[key], ...leaf[key] } }));
  return Object.assign({ ...root, ...leaf, ...joinNames(root, leaf) }, ...maps);
}

function fits(leaf: Match, root: Match): boolean {
  const agree = <Value>(a: Value | undefined, b: Value | undefined): boolean =>
    a === undefined || b === undefined || a === b;
  return (
    SINGLE_CONDITIONS.every((key) => narrows(leaf[key], root[key])) &&
    KEYED_CONDITIONS.every((key) =>
      Object.entries(leaf[key] ?? {}).every(([name, condition]) => narrows(condition, root[key]?.[name])),
    ) &&
    leaf.ignoreUriCase === root.ignoreUriCase &&
    agree(leaf.port, root.port) &&
    (!root.sourceNamespace || leaf.sourceNamespace === root.sourceNamespace) &&
    Object.entries(leaf.sourceLabels ?? {}).every(([key, value]) => agree(value, root.sourceLabels?.[key])) &&
    (leaf.gateways ?? []).every((gateway) => root.gateways?.includes(gateway) ?? true)
  );
}

/** Nothing can be shown to narrow a regex, and a regex narrows nothing. */
function narrows(leaf: StringMatch | undefined, root: StringMatch | undefined): boolean {
  if (!leaf || !root) return true;
  if (root.exact) return leaf.exact === root.exact;
  return Boolean(root.prefix && (leaf.prefix || leaf.exact)?.startsWith(root.prefix));
}
