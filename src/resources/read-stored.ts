// An object from an API server, which has applied defaults and checked it against its schema.

import type { Target } from '../base/target.ts';
import { decode } from '../envoy/decode.ts';
import { type Fields, isObject } from '../envoy/json.ts';
import { isEarlyRoutingKind } from './early/routing.ts';
import { istioSchema } from './istio.ts';
import { keepClearedTags } from './istio-spec.ts';
import { type IstioKind, isIstioKind, objectId, type Resource, SPEC_TYPES } from './kinds.ts';
import type { Container } from './kubernetes.ts';
import { withDefaults } from './kubernetes-rules.ts';
import { LIMITS } from './limits.ts';
import { isMixerKind } from './mixer/kinds.ts';
import { PROXY_CONTAINER } from './pod.ts';
import { checkResource, METADATA, type Reading, readObject, shapeOf, withoutLastApplied } from './read-object.ts';
import { recognise } from './recognise.ts';
import { Report } from './report.ts';
import type { Shape } from './shape.ts';

const listOf = (...names: string[]): Shape => ({
  items: { properties: Object.fromEntries(names.map((name) => [name, {}])) },
});

const STATUS: Partial<Record<IstioKind, Shape>> = {
  ServiceEntry: { properties: { addresses: listOf('value', 'host') } },
  WorkloadEntry: { properties: { conditions: listOf('type', 'status') } },
};

/** Dashboards and bundles of certificates are many and large. What the mesh reads is small, or its settings. */
const LARGEST_CONFIG_MAP = 64 * 1024;

/** The fields of a value that its shape names. */
function trim({ items, properties }: Shape, value: unknown): unknown {
  if (items && Array.isArray(value)) return value.map((item) => trim(items, item));
  if (!properties || !isObject(value)) return value;
  const kept: Record<string, unknown> = {};
  for (const name in properties) {
    if (value[name] !== undefined && value[name] !== null) kept[name] = trim(properties[name] as Shape, value[name]);
  }
  return kept;
}

function trimContainer(container: Container): Container {
  const { name, image, ports, restartPolicy } = container;
  return name === PROXY_CONTAINER ? container : { name, image, ports, restartPolicy };
}

function trimFurther(resource: Resource): Resource {
  if (resource.kind === 'ConfigMap' && resource.metadata.name !== 'istio') {
    const size = Object.values(resource.data ?? {}).reduce((sum, text) => sum + text.length, 0);
    return size > LARGEST_CONFIG_MAP ? { ...resource, data: undefined } : resource;
  }
  if (resource.kind !== 'Pod') return resource;
  const { containers, initContainers } = resource.spec;
  const trimmed = { containers: containers.map(trimContainer), initContainers: initContainers?.map(trimContainer) };
  return { ...resource, spec: { ...resource.spec, ...trimmed } };
}

/** A patch's value has no schema, so the API server takes it at any depth. */
function cutAt(depth: number, value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (!depth) return null;
  const entries = Object.entries(value).map(([key, item]) => [key, cutAt(depth - 1, item)] as const);
  if (entries.every(([key, item]) => item === (value as Fields)[key])) return value;
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

function readIstioBody(kind: IstioKind, { spec: written, status }: Fields, report: Report): Fields {
  const spec = kind === 'EnvoyFilter' ? cutAt(LIMITS.nesting, written) : written;
  if (spec !== written) report.at('spec').error(`is nested more than ${LIMITS.nesting} deep`, { code: 'input-limit' });
  const { value, errors, unknown } = decode(istioSchema, SPEC_TYPES[kind], isObject(spec) ? spec : {});
  for (const { path, message } of errors) report.at('spec', ...path).error(`cannot be read: ${message}`);
  for (const { path } of unknown)
    report.at('spec', ...path).warn('is not a field of Istio 1.29, and is ignored', { code: 'unknown-field' });
  const shape = STATUS[kind];
  return {
    spec: kind === 'Telemetry' && !report.failed ? keepClearedTags(value, spec) : value,
    status: shape && trim(shape, status ?? undefined),
  };
}

/** The webhook's rules still run, since an object can be stored while the webhook is not there. */
export function readStored(apiVersion: string, kindName: string, object: Fields, target: Target): Reading {
  const metadata = withoutLastApplied(trim(METADATA, object.metadata) as Resource['metadata']);
  const id = objectId(kindName, metadata.namespace, metadata.name);
  const report = new Report({ object: id });
  const kind = recognise(apiVersion, kindName, report);
  if (!kind) return { id, refused: false, diagnostics: report.diagnostics };
  // Their CRDs have no schema, so the API server has checked nothing.
  if (isEarlyRoutingKind(kind) || isMixerKind(kind))
    return readObject({ apiVersion, kind, metadata, spec: object.spec }, { namespace: 'default', target });
  const body = isIstioKind(kind) ? readIstioBody(kind, object, report) : trim(shapeOf(kind, apiVersion), object);
  const trimmed = trimFurther({ apiVersion, kind, metadata, ...(body as Fields) } as Resource);
  // The cluster's own rules decide what a valid Pod or Service is, not ours.
  const resource = withDefaults(trimmed, new Report({}));
  try {
    checkResource(resource, target, report);
  } catch (error) {
    // The rules rely on Istio 1.29's CRDs, and a cluster may have laxer ones. One object must not stop the watch.
    report.error(`${id} cannot be checked: ${(error as Error).message}`, { help: "compare it with Istio 1.29's CRD" });
  }
  return { id, resource, refused: report.failed, diagnostics: report.diagnostics };
}
