// Lines a MERGE's value up with what it met, field by field.

import { byIdentity } from '../../base/cached.ts';
import type { FieldPath } from '../../base/diagnostic.ts';
import { typeNameOf } from '../../envoy/any.ts';
import { envoySchema } from '../../envoy/envoy-schema.ts';
import { type Fields, isObject } from '../../envoy/json.ts';
import type { Field } from '../../envoy/schema.ts';
import { ANY, isWellKnown } from '../../envoy/well-known.ts';
import { isMerge } from '../../patch/lists.ts';
import { VALUE_TYPES } from '../../resources/patch-types.ts';
import { effectsOf, type SeenEffect, valueAt } from './effects.ts';
import type { PatchRun, Survey } from './survey.ts';

/** A field of the value that is not itself merged field by field. */
export interface MergedField {
  /** In canonical JSON. */
  readonly path: FieldPath;
  readonly field: Field;
  /** As written. */
  readonly given: unknown;
}

export interface Change extends SeenEffect {
  /** The field's own values, not the target's. */
  readonly old: unknown;
  readonly now: unknown;
}

export interface Merge {
  readonly run: PatchRun;
  readonly fields: readonly MergedField[];
}

/** Only the typed config of a filter or a transport socket is unpacked, and only the outermost. */
const UNPACKED = ['typedConfig', 'transportSocket.typedConfig'];

function fieldsIn(typeName: string, written: Fields, path: FieldPath): MergedField[] {
  return Object.entries(written).flatMap(([key, given]) => {
    const field = envoySchema.find(typeName)?.byName.get(key);
    if (!field) return [];
    const own = [...path, field.jsonName];
    if (!isObject(given) || field.mapKey || field.kind !== 'message') return { path: own, field, given };
    const type =
      field.type === ANY && UNPACKED.includes(own.join('.')) ? typeNameOf(String(given['@type'])) : field.type;
    return isWellKnown(type) || type === ANY ? { path: own, field, given } : fieldsIn(type, given, own);
  });
}

/** The merges that matched something. */
export const mergesOf = byIdentity(({ runs }: Survey): readonly Merge[] =>
  runs
    .filter(({ patch, results }) => isMerge(patch) && results.some(({ outcome }) => outcome !== 'missed'))
    .map((run) => {
      const written = run.filter.spec.configPatches?.[run.patch.index]?.patch?.value ?? {};
      return { run, fields: fieldsIn(VALUE_TYPES[run.patch.applyTo], written, []) };
    }),
);

/** A cluster with automatic mutual TLS keeps its socket in a list, where the merge finds it by name. */
function fieldOf(target: unknown, path: FieldPath): unknown {
  const matches =
    path[0] === 'transportSocket' && (valueAt(target, ['transportSocketMatches']) as Fields[] | undefined);
  return valueAt(matches ? matches[0] : target, path);
}

export function changesTo(survey: Survey, run: PatchRun, path: FieldPath): Change[] {
  return effectsOf(survey, run).map((effect) => ({
    ...effect,
    old: fieldOf(effect.before, path),
    now: fieldOf(effect.after, path),
  }));
}

/** How else to get the result that a merge cannot give. */
export function insteadOfMerge({ patch: { applyTo } }: PatchRun): string {
  if (applyTo.endsWith('_FILTER')) return 'REPLACE the whole filter, with its full config';
  if (applyTo === 'VIRTUAL_HOST') return 'REPLACE the whole virtual host';
  if (applyTo === 'HTTP_ROUTE') return 'change the VirtualService, or REMOVE the route and insert a complete one';
  if (applyTo === 'CLUSTER') return 'set it in a DestinationRule, or REMOVE the cluster and ADD a complete one';
  if (applyTo === 'ROUTE_CONFIGURATION') {
    return 'remove it: a ROUTE_CONFIGURATION accepts only MERGE, so this field cannot be patched this way';
  }
  return `REMOVE the ${applyTo} and ADD a complete one`;
}
