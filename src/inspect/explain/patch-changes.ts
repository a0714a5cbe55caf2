import { present } from '../../base/collections.ts';
import { isObject } from '../../envoy/json.ts';
import { redactText } from '../../envoy/redact.ts';
import type { Effect } from '../../patch/trace.ts';
import type { ApplyTo } from '../../resources/patch-types.ts';
import type { OneChange } from '../change-summary.ts';
import { compare } from '../diff/compare.ts';
import { itemName } from '../diff/item-names.ts';

/** What an effect's `resource` is, and the list within it that holds the patch's target, unless that is the resource. */
const PLACES: Readonly<Record<ApplyTo, readonly [type: string, list?: string]>> = {
  LISTENER: ['listener'],
  LISTENER_FILTER: ['listener', 'listenerFilters'],
  FILTER_CHAIN: ['listener', 'filterChains'],
  NETWORK_FILTER: ['listener', 'filters'],
  HTTP_FILTER: ['listener', 'httpFilters'],
  ROUTE_CONFIGURATION: ['route'],
  VIRTUAL_HOST: ['virtual host'],
  HTTP_ROUTE: ['virtual host', 'routes'],
  CLUSTER: ['cluster'],
  EXTENSION_CONFIG: ['extension config'],
  BOOTSTRAP: ['bootstrap'],
};

function describe({ resource, before, after }: Effect, applyTo: ApplyTo): OneChange {
  const [type, list] = PLACES[applyTo];
  if (!list) {
    const name = itemName('', before ?? after) ?? resource;
    if (!before || !after) return { type, name, action: before ? 'removed' : 'added' };
    return { type, name, action: 'changed', fields: compare(before, after) };
  }
  const asList = (value: unknown): unknown => (Array.isArray(value) ? value : present([value]));
  // Chains have names of their own, which would keep equal changes to them apart.
  const isMergeIntoChain = list === 'filterChains' && isObject(before) && isObject(after);
  const fields = isMergeIntoChain ? compare(before, after) : compare(asList(before), asList(after), list);
  const inList = fields.map((field) => ({ ...field, path: [list, ...field.path] }));
  return { type, name: redactText(resource), action: 'changed', fields: inList };
}

const described = new WeakMap<Effect, OneChange>();

/** Proxies share effects, so each is compared once. */
export function changeOf(effect: Effect, applyTo: ApplyTo): OneChange {
  const change = described.get(effect) ?? describe(effect, applyTo);
  described.set(effect, change);
  return change;
}
