import type { Database } from '../base/database.ts';
import { type FieldPath, formatPath, type ObjectId } from '../base/diagnostic.ts';
import { condition, field, from, type Source } from '../base/origin.ts';
import { query } from '../base/query.ts';
import { decode } from '../envoy/decode.ts';
import { envoySchema } from '../envoy/envoy-schema.ts';
import { type Fields, isObject } from '../envoy/json.ts';
import { camelCase } from '../envoy/schema.ts';
import { targetOf } from '../mesh/objects.ts';
import type { Istio, IstioEnum } from '../resources/istio.ts';
import { idOf, type ResourceOf } from '../resources/kinds.ts';
import { type ApplyTo, VALUE_TYPES } from '../resources/patch-types.ts';

export type EnvoyFilter = ResourceOf<'EnvoyFilter'>;
export type WrittenPatch = Istio<'istio.networking.v1alpha3.EnvoyFilter.EnvoyConfigObjectPatch'>;
export type Match = Istio<'istio.networking.v1alpha3.EnvoyFilter.EnvoyConfigObjectMatch'>;
export type FilterClass = IstioEnum<'istio.networking.v1alpha3.EnvoyFilter.Patch.FilterClass'>;
export type Operation = IstioEnum<'istio.networking.v1alpha3.EnvoyFilter.Patch.Operation'> | 'MERGE_AND_REPLACE_LIST';

/** One entry of an EnvoyFilter's `configPatches`, decoded. It is equal for all proxies. */
export interface Patch {
  readonly object: ObjectId;
  readonly index: number;
  readonly applyTo: ApplyTo;
  /** An INSERT into a list without an order is an ADD. */
  readonly operation: Operation;
  readonly match: Match;
  /** Canonical, and of the type that `VALUE_TYPES` gives. */
  readonly value: Fields;
  readonly filterClass?: FilterClass;
  /** Why it cannot be decoded. Only a patch for waypoints, which Istio does not validate, gets this far with one. */
  readonly error?: string;
  /** The fields written as `false`, `0`, `""`, `[]` or `null`, which a merge mostly skips. */
  readonly zeroFields: readonly string[];
  readonly unknownFields: readonly string[];
}

const ORDERED: readonly ApplyTo[] = ['LISTENER_FILTER', 'NETWORK_FILTER', 'HTTP_FILTER', 'HTTP_ROUTE'];

export const pathOfPatch = (index: number, ...rest: FieldPath): FieldPath => ['spec', 'configPatches', index, ...rest];

export const patchesOf = query('patchesOf', (db, filter: EnvoyFilter): readonly Patch[] =>
  (filter.spec.configPatches ?? []).map((written, index) => decodePatch(db, idOf(filter), index, written)),
);

function decodePatch(db: Database, object: ObjectId, index: number, written: WrittenPatch): Patch {
  const applyTo = (written.applyTo ?? 'LISTENER') as ApplyTo;
  const { operation = 'INVALID', value: json = {}, filterClass } = written.patch ?? {};
  const target = targetOf(db);
  const { value, unknown, errors } = decode(envoySchema, VALUE_TYPES[applyTo], json, {
    asIstiod: target.name === 'istio',
  });
  return {
    object,
    index,
    applyTo,
    operation: operation.startsWith('INSERT_') && !ORDERED.includes(applyTo) ? 'ADD' : operation,
    match: written.match ?? {},
    value: db.mode === 'recording' ? (withOriginsOf(json, value, condition(written)) as Fields) : value,
    filterClass: target.filterClass ? filterClass : undefined,
    error: written.applyTo ? errors[0]?.message : 'it has no applyTo',
    zeroFields: zeroPaths(json, []).map(formatPath),
    unknownFields: unknown.map(({ path }) => formatPath(path)),
  };
}

function zeroPaths(value: unknown, path: FieldPath): FieldPath[] {
  if (isObject(value)) return Object.entries(value).flatMap(([name, item]) => zeroPaths(item, [...path, name]));
  return !value || (Array.isArray(value) && !value.length) ? [path] : [];
}

/** Decoding builds fresh objects and respells their keys, so each field is given the origin of the one that was written. */
function withOriginsOf(written: unknown, decoded: unknown, patch: Source): unknown {
  if (Array.isArray(decoded) && Array.isArray(written))
    return decoded.map((item, at) => withOriginsOf(written[at], item, patch));
  if (!isObject(decoded) || !isObject(written)) return decoded;
  const fields = Object.entries(decoded).map(([name, item]) => {
    const spelling = name in written ? name : (Object.keys(written).find((key) => camelCase(key) === name) ?? name);
    return from([field(written, spelling), patch], { [name]: withOriginsOf(written[spelling], item, patch) });
  });
  return Object.assign({}, ...fields);
}
