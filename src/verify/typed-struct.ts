// A TypedStruct reaches Envoy as JSON, so it is read by the C++ parser, whose leniency is not that of Istio's.
import { base64Decode, base64Encode } from '@bufbuild/protobuf/wire';
import { type FieldPath, formatPath } from '../base/diagnostic.ts';
import { typeNameOf } from '../envoy/any.ts';
import { decode } from '../envoy/decode.ts';
import { envoySchema } from '../envoy/envoy-schema.ts';
import { type Fields, isObject } from '../envoy/json.ts';
import type { Field } from '../envoy/schema.ts';
import { ANY, DURATION, isWellKnown, JSON_FORMS } from '../envoy/well-known.ts';
import { type Problems, quoted, shortName } from './problem.ts';

type Refuse = (path: FieldPath, message: string) => void;

export function readTypedStruct(typeName: string, json: unknown): { value: Fields; errors: Problems } {
  const refusals: { path: FieldPath; message: string }[] = [];
  const plain = plainMessage(typeName, json, [], (path, message) => refusals.push({ path, message }));
  const { value, errors } = decode(envoySchema, typeName, plain);
  const problems = [...refusals, ...errors].map(({ path, message }) => ({
    code: 'bad-typed-struct',
    message: `Envoy cannot read ${formatPath(path)} in a TypedStruct of ${shortName(typeName)}: ${message}`,
    path,
  }));
  return { value, errors: problems };
}

/** Rewrites what only Envoy accepts into plain proto JSON, and refuses what only Istio would accept. */
function plainMessage(typeName: string, json: unknown, path: FieldPath, refuse: Refuse): unknown {
  const form = JSON_FORMS.get(typeName);
  if (form?.wraps) return plainScalar(form.wraps, isObject(json) ? (json.value ?? null) : json);
  if (typeName === DURATION) return plainDuration(json, path, refuse);
  if (form || !isObject(json)) return json;
  return typeName === ANY ? plainAny(json, path, refuse) : plainFields(typeName, json, path, refuse);
}

function plainFields(typeName: string, json: Fields, path: FieldPath, refuse: Refuse): Fields {
  const type = envoySchema.message(typeName);
  const members = new Map<string, Field>();
  const result: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(json)) {
    const field = type.byName.get(key);
    if (!field || value === null || value === undefined) continue;
    result[key] = plainField(field, value, [...path, key], refuse);
    if (!field.oneof || result[key] === undefined) continue;
    const rival = members.get(field.oneof) ?? field;
    if (rival !== field) refuse([...path, key], `only one of ${rival.name} and ${field.name} may be set`);
    members.set(field.oneof, field);
  }
  return result;
}

function plainField(field: Field, json: unknown, path: FieldPath, refuse: Refuse): unknown {
  const plainItem = (item: unknown, ...steps: FieldPath): unknown => {
    if (field.kind === 'message') return plainMessage(field.type, item, [...path, ...steps], refuse);
    return field.kind === 'enum' ? plainEnum(field.type, item) : plainScalar(field.type, item);
  };
  if (field.list) {
    const items: unknown[] = [json].flat(Number.POSITIVE_INFINITY as 1);
    return items
      .map((item, at) => plainItem(item, at))
      .filter((item) => item !== undefined && (item !== null || field.kind === 'message'));
  }
  if (!field.mapKey) return plainItem(json);
  return isObject(json)
    ? Object.fromEntries(Object.entries(json).map(([key, item]) => [key, plainItem(item, key)]))
    : json;
}

function plainAny(json: Fields, path: FieldPath, refuse: Refuse): unknown {
  const url = json['@type'];
  if (typeof url !== 'string') return Object.keys(json).length === 0 ? null : json;
  const typeName = typeNameOf(url);
  // The proxy may know a type that these schemas lack. It stays as a type whose content is not known.
  if (!envoySchema.find(typeName)) return { '@type': 'type.googleapis.com/xds.type.v3.TypedStruct', typeUrl: url };
  if (!isWellKnown(typeName)) return { '@type': url, ...plainFields(typeName, json, path, refuse) };
  return { '@type': url, value: plainMessage(typeName, json.value ?? null, [...path, 'value'], refuse) };
}

function plainDuration(json: unknown, path: FieldPath, refuse: Refuse): unknown {
  if (isObject(json)) return `${(Number(json.seconds ?? 0) + Number(json.nanos ?? 0) / 1e9).toFixed(9)}s`;
  if (json === null || (typeof json === 'string' && /^-?\d+(\.\d{1,9})?s$/.test(json))) return json;
  refuse(path, `expected a duration in seconds, such as "60s" or "0.5s", found ${quoted(String(json))}`);
  return undefined;
}

/** A name that Envoy does not know is dropped, as an unknown field is. */
function plainEnum(typeName: string, json: unknown): unknown {
  if (typeof json !== 'string') return json;
  if (/^\s*[-+]?\d+\s*$/.test(json)) return Number(json);
  const { numbers } = envoySchema.enum(typeName);
  return numbers.has(json) ? json : [...numbers.keys()].find((name) => name.toLowerCase() === json.toLowerCase());
}

function plainScalar(type: string, json: unknown): unknown {
  if (typeof json !== 'string' || type === 'string') return json;
  if (type === 'bytes') return /^[\w+/-]*={0,2}$/.test(json) ? base64Encode(base64Decode(json)) : json;
  if (type === 'bool') return /^(true|t|yes|y|1)$/i.test(json) || (/^(false|f|no|n|0)$/i.test(json) ? false : json);
  return json.trim() === '' || /^-?[1-9]\d*$/.test(json) || !Number.isFinite(Number(json)) ? json : Number(json);
}
