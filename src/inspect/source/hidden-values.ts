import { type Fields, isObject } from '../../envoy/json.ts';
import { REDACTED, redact } from '../../envoy/redact.ts';
import { SYSTEM_NAMESPACE } from '../../resources/kinds.ts';

/** It repeats the whole object, in one string. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const CONTAINERS = /^(init|ephemeral)?containers$/i;

const mapValues = (fields: Fields, map: (value: unknown, key: string) => unknown): Fields =>
  Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, map(value, key)]));

export function blank(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(blank);
  return isObject(value) ? mapValues(value, blank) : value === undefined ? value : REDACTED;
}

/** No name tells which of an application's settings are secret, and the mesh reads none of them. */
function withoutSettings(container: unknown): unknown {
  if (!isObject(container)) return container;
  const variable = (each: unknown): unknown =>
    isObject(each) && !String(each.name).startsWith('ISTIO_META_') ? { ...each, value: blank(each.value) } : each;
  return mapValues(container, (value, key) => {
    if (key === 'env' && Array.isArray(value)) return value.map(variable);
    if (key === 'args' && container.name === 'istio-proxy') return value;
    return /^(args|command|lifecycle)$/.test(key) ? blank(value) : value;
  });
}

function visit(value: unknown, key = ''): unknown {
  if (key === LAST_APPLIED) return blank(value);
  if (Array.isArray(value)) return value.map((item) => visit(CONTAINERS.test(key) ? withoutSettings(item) : item));
  return isObject(value) ? mapValues(value, visit) : value;
}

/** A manifest with a mark in the place of whatever may be a credential. It keeps its shape. */
export function withHiddenValues(manifest: unknown): unknown {
  if (!isObject(manifest)) return blank(manifest);
  const { name, namespace } = isObject(manifest.metadata) ? manifest.metadata : ({} as Fields);
  const isSettings = manifest.kind === 'ConfigMap' && name === 'istio' && namespace === SYSTEM_NAMESPACE;
  const data = mapValues(manifest, (value, key) => (/^(string|binary)?data$/i.test(key) ? blank(value) : value));
  return redact(visit(isSettings ? manifest : data));
}
