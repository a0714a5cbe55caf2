import type { Diagnostic, FieldPath } from '../../../base/diagnostic.ts';
import { formatPath } from '../../../base/diagnostic.ts';
import { refusals } from '../../../compile/refusals.ts';
import { typeNameOf } from '../../../envoy/any.ts';
import { decode } from '../../../envoy/decode.ts';
import { envoySchema } from '../../../envoy/envoy-schema.ts';
import { type Any, isObject } from '../../../envoy/json.ts';
import type { Schema } from '../../../envoy/schema.ts';
import { targetOf } from '../../../mesh/objects.ts';
import { MANAGER_NAME, MANAGER_TYPE } from '../../../patch/filters.ts';
import { istioSchema } from '../../../resources/istio.ts';
import { isIstioKind, SPEC_TYPES } from '../../../resources/kinds.ts';
import { VALUE_TYPES } from '../../../resources/patch-types.ts';
import { configTypeOf, isTypedStruct } from '../../../verify/catalog.ts';
import { shortName } from '../../../verify/problem.ts';
import type { Patch } from '../../../view/patch.ts';
import { valueAt } from '../effects.ts';
import { type Finding, type Rule, under } from '../rule.ts';
import { atValue, type PatchRun, type Survey } from '../survey.ts';
import { didYouMean, listOf, titleOf } from '../words.ts';

const DEEPEST = 4;

/** The shortest ways from a message down to a field of this name. */
function waysTo(schema: Schema, root: string, name: string, spell: 'name' | 'jsonName'): string[] {
  const seen = new Set([root]);
  let level = [{ type: root, way: '' }];
  for (let depth = 0; depth < DEEPEST; depth++) {
    const found = level.flatMap(({ type, way }) => (schema.find(type)?.byName.has(name) ? `${way}${name}` : []));
    if (found.length) return found.slice(0, 3);
    level = level.flatMap(({ type, way }) =>
      (schema.find(type)?.fields ?? [])
        .filter(
          (field) =>
            field.kind === 'message' && !field.type.startsWith('google.') && seen.size < seen.add(field.type).size,
        )
        .map((field) => ({ type: field.type, way: `${way}${field[spell]}${field.list ? '[]' : ''}.` })),
    );
  }
  return [];
}

/** Below the message that has it by mistake, below the value, or under another `applyTo`: whichever is nearest. */
function homeOf(patch: Patch, path: FieldPath, typeName: string): string | undefined {
  const name = String(path.at(-1));
  const config = (patch.value.typedConfig as Any | undefined) && configTypeOf(patch.value.typedConfig as Any);
  const places: [type: string, say: (ways: string) => string][] = [
    [typeName, (ways) => `move it down, to ${ways}`],
    [config ?? '', (ways) => `move it to ${ways} in typed_config`],
    [VALUE_TYPES[patch.applyTo], (ways) => `move it to ${ways} in patch.value`],
    [
      MANAGER_TYPE,
      (ways) =>
        `it belongs to the connection manager: MERGE ${ways} into the typed_config of the NETWORK_FILTER ${MANAGER_NAME}`,
    ],
    [
      'envoy.extensions.upstreams.http.v3.HttpProtocolOptions',
      (ways) => `it belongs to a CLUSTER, at ${ways} in its typed_extension_protocol_options`,
    ],
    ...(['HTTP_ROUTE', 'VIRTUAL_HOST', 'ROUTE_CONFIGURATION', 'CLUSTER', 'FILTER_CHAIN', 'LISTENER'] as const).map(
      (applyTo): (typeof places)[number] => [
        VALUE_TYPES[applyTo],
        (ways) => `it belongs to applyTo ${applyTo}, at ${ways}`,
      ],
    ),
  ];
  const homes = places.flatMap(([type, say], at) => {
    const ways = waysTo(envoySchema, type, name, 'name');
    return ways[0] ? { text: say(ways.join(' or ')), cost: ways[0].split('.').length + (at < 3 ? 0 : 2) } : [];
  });
  return homes.sort((a, b) => a.cost - b.cost)[0]?.text;
}

/** Istio passes a TypedStruct on unread, and Envoy drops its unknown fields. */
function unknownIn(type: string, json: unknown, asIstiod: boolean): { path: FieldPath; typeName: string }[] {
  const inStructs = (value: unknown, path: FieldPath): { path: FieldPath; typeName: string }[] => {
    if (typeof value !== 'object' || value === null) return [];
    if (!isObject(value) || typeof value['@type'] !== 'string' || !isTypedStruct(value as Any)) {
      return Object.entries(value).flatMap(([key, item]) =>
        inStructs(item, [...path, Array.isArray(value) ? Number(key) : key]),
      );
    }
    const inner = typeNameOf(String(value.typeUrl ?? value.type_url));
    if (!envoySchema.find(inner)) return [];
    return decode(envoySchema, inner, value.value).unknown.map((each) => ({
      ...each,
      path: [...path, 'value', ...each.path],
    }));
  };
  return [...decode(envoySchema, type, json, { asIstiod }).unknown, ...inStructs(json, [])];
}

function* inValue({ db }: Survey, { filter, patch }: PatchRun): Iterable<Finding> {
  const written = filter.spec.configPatches?.[patch.index]?.patch?.value;
  for (const { path, typeName } of unknownIn(VALUE_TYPES[patch.applyTo], written, targetOf(db).name === 'istio')) {
    const name = String(path.at(-1));
    const { fields, byName } = envoySchema.message(typeName);
    // It is only newer than istiod's copy of the API, as reading has said.
    if (byName.has(name)) continue;
    const names = fields.map((field) => field.name);
    const place = atValue(patch, path);
    const isConfig = name === 'config' && isObject(valueAt(written, path)) && byName.has('typedConfig');
    const home = isConfig
      ? 'rename it to typed_config, and add the "@type" of the extension'
      : homeOf(patch, path, typeName);
    yield {
      ...place,
      message: `${titleOf(patch)} has an unknown field, which is dropped: ${shortName(typeName)} has no ${name}, at ${formatPath(['value', ...path])}`,
      help: `${didYouMean(name, names)}${home ?? `the fields there are ${listOf(names, 12)}`}`,
      replaces: under(place.path, 'unknown-field'),
    };
  }
}

/** Looks below the message that has the field by mistake first, and then below those around it. */
function homesInSpec(type: string, [step, ...rest]: FieldPath, above: FieldPath): string[] {
  if (step === undefined) return [];
  const inner = typeof step === 'number' ? type : istioSchema.find(type)?.byName.get(String(step))?.type;
  const nearer = inner && rest.length ? homesInSpec(inner, rest, [...above, step]) : [];
  if (nearer.length || typeof step === 'number') return nearer;
  return waysTo(istioSchema, type, String(rest.at(-1) ?? step), 'jsonName').map((way) => `${formatPath(above)}.${way}`);
}

/** A field of an Istio object that is indented wrongly, for which the API server refuses the object. */
function* inSpec({ object, path = [], message }: Diagnostic, { db }: Survey): Iterable<Finding> {
  const kind = object && refusals.get(db, object)?.partial.kind;
  if (!object || !kind || !isIstioKind(kind)) return;
  const name = String(path.at(-1));
  const isEarly = kind === 'EnvoyFilter' && (name === 'filters' || name === 'workloadLabels');
  const homes = homesInSpec(SPEC_TYPES[kind], path.slice(1), ['spec']);
  if (!homes.length && !isEarly) return;
  yield {
    object,
    path,
    severity: 'error',
    message: `${message} here, so ${object} is refused`,
    help: isEarly
      ? `that form of EnvoyFilter was removed; use ${name === 'filters' ? 'configPatches' : 'workloadSelector.labels'}`
      : `move it to ${homes.join(' or ')}`,
    replaces: under(path, 'unknown-field'),
  };
}

export const misplacedField: Rule = {
  code: 'misplaced-field',
  severity: 'warning',
  explanation: `A field is misspelt, or is in a message that does not have it. In a patch's value it is dropped and the
    rest applies; elsewhere the whole object is refused. The finding says where a field of that name belongs, which may
    be another level or another applyTo.`,
  *check(survey) {
    for (const run of survey.runs) yield* inValue(survey, run);
    for (const each of survey.diagnostics)
      if (each.code === 'unknown-field' && each.severity === 'error') yield* inSpec(each, survey);
  },
};
