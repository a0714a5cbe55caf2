import { equal } from '../base/equal.ts';
import { typeNameOf } from '../envoy/any.ts';
import { type Fields, isObject } from '../envoy/json.ts';
import { merge, mergeAny } from '../envoy/merge.ts';
import type { Any } from '../envoy/types.ts';
import { VALUE_TYPES } from '../resources/patch-types.ts';
import type { Patch } from '../view/patch.ts';
import { warnOfLeak, warnOfPanic } from './hazards.ts';
import type { Tracer } from './trace.ts';

/** MERGE, or MERGE_AND_REPLACE_LIST, of a patch's whole value. */
export function mergeValue<Target extends object>(target: Target, patch: Patch, tracer: Tracer): Target {
  const replaceLists = patch.operation === 'MERGE_AND_REPLACE_LIST';
  const merged = merge(VALUE_TYPES[patch.applyTo], target as never, patch.value as never, { replaceLists }) as Target;
  const flag = raisedFlag(target as Fields, merged as Fields);
  if (flag) warnOfLeak(tracer, patch, `the false of ${flag}`, 'unrelated settings turn true on every proxy');
  return noteMerge(target, merged, patch, tracer);
}

/** Notes what a merge did, and keeps the target if that is nothing. */
export function noteMerge<Target>(target: Target, merged: Target, patch: Patch, tracer: Tracer): Target {
  if (!equal(target, merged)) return tracer.applied(patch, target, merged);
  tracer.unchanged(patch, whyUnchanged(patch), target);
  return target;
}

/** Merges a typed config into that of `holder`. Returns nothing if their types differ. */
export function mergeTypedConfig<Holder extends { readonly name?: string; readonly typedConfig?: Any }>(
  holder: Holder,
  typedConfig: Any | undefined,
  patch: Patch,
  tracer: Tracer,
): Holder | undefined {
  if (!holder.typedConfig || !typedConfig) return holder;
  const merged = mergeAny(holder.typedConfig, typedConfig);
  if (merged) return merged === holder.typedConfig ? holder : { ...holder, typedConfig: merged };
  const [has, given] = [holder.typedConfig, typedConfig].map((config) => typeNameOf(config['@type']));
  const reason = `the value's ${given} cannot be merged into "${holder.name}", which is a ${has}`;
  tracer.noEffect(patch, reason);
  warnOfPanic(tracer, patch, reason);
  return undefined;
}

function whyUnchanged({ zeroFields, unknownFields }: Patch): string {
  if (zeroFields.length)
    return `a merge treats false, 0, "" and [] as not set, so it cannot set ${zeroFields.join(', ')}`;
  if (unknownFields.length)
    return `the merge changed nothing; unknown fields were dropped: ${unknownFields.join(', ')}`;
  return 'the target already has every value that the patch merges';
}

/** The first wrapped boolean that went from false to true, outside typed configs, which istiod copies. */
function raisedFlag(before: Fields, after: Fields): string | undefined {
  if (before === after || '@type' in before) return undefined;
  for (const [name, old] of Object.entries(before)) {
    const now = after[name];
    if (old === false && now === true) return name;
    const inner = isObject(old) && isObject(now) && name !== 'metadata' ? raisedFlag(old, now) : undefined;
    if (inner) return `${name}.${inner}`;
  }
  return undefined;
}
