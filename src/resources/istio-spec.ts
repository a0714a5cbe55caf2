import { crds } from '../../generated/istio-1.29/crds.ts';
import { unique } from '../base/collections.ts';
import { decode } from '../envoy/decode.ts';
import { type Fields, isObject } from '../envoy/json.ts';
import { istioSchema } from './istio.ts';
import { type IstioKind, SPEC_TYPES, type SpecOf } from './kinds.ts';
import type { Report } from './report.ts';
import { conform, type Shape } from './shape.ts';

const shapes = new Map<IstioKind, Shape>();

function shapeOf(kind: IstioKind): Shape {
  let shape = shapes.get(kind);
  if (!shape) {
    const crd: Shape = JSON.parse(crds.find((candidate) => candidate.kind === kind)?.schema ?? '{}');
    const spec = crd.properties?.spec ?? {};
    // The newer operation passes here, so that the check of the target can say why it is refused.
    const operation = spec.properties?.configPatches?.items?.properties?.patch?.properties?.operation;
    if (operation?.enum) Object.assign(operation, { enum: unique([...operation.enum, 'MERGE_AND_REPLACE_LIST']) });
    shape = { ...crd, properties: { spec }, unread: new Set(['status']) };
    shapes.set(kind, shape);
  }
  return shape;
}

/** Checks an object's fields against its CRD, and gives its `spec` in canonical form. */
export function readIstioSpec(kind: IstioKind, body: Fields, report: Report): Fields {
  const { spec } = conform(shapeOf(kind), body, report) as Fields;
  const fitsCrd = !report.failed;
  const { value, errors } = decode(istioSchema, SPEC_TYPES[kind], isObject(spec) ? spec : {});
  if (fitsCrd) for (const { path, message } of errors) report.at('spec', ...path).error(`cannot be read: ${message}`);
  return kind === 'Telemetry' && !report.failed ? keepClearedTags(value, spec) : value;
}

/** Decoding drops an empty map, but `customTags: {}` clears the tags that a Telemetry would inherit. */
export function keepClearedTags(decoded: SpecOf<'Telemetry'>, spec: unknown): Fields {
  const written = (spec as SpecOf<'Telemetry'> | undefined)?.tracing;
  const tracing = decoded.tracing?.map((entry, at) =>
    written?.[at]?.customTags ? { customTags: {}, ...entry } : entry,
  );
  return tracing ? { ...decoded, tracing } : decoded;
}
