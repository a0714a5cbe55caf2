import type { Diagnostic, ObjectId } from '../base/diagnostic.ts';
import type { Target } from '../base/target.ts';
import { type Fields, isObject } from '../envoy/json.ts';
import { FIRST_FORMAT, FIRST_FORMAT_KINDS, isEarlyRoutingKind } from './early/routing.ts';
import { checkEarlyRouting, reportEarlyRouting } from './early/routing-rules.ts';
import { earlyRoutingShape } from './early/routing-shapes.ts';
import { respelt } from './early/spelling.ts';
import { isIngressKind } from './ingress.ts';
import { checkIngressKind } from './ingress-rules.ts';
import { ingressShape } from './ingress-shapes.ts';
import { readIstioSpec } from './istio-spec.ts';
import { kindOf, textOr } from './kind-of.ts';
import {
  type IstioKind,
  isClusterScoped,
  isIstioKind,
  type Kind,
  objectId,
  type Resource,
  type ResourceOf,
} from './kinds.ts';
import type { Metadata } from './kubernetes.ts';
import { completeBuiltIn } from './kubernetes-rules.ts';
import { KUBERNETES_SHAPES, metadataShape } from './kubernetes-shapes.ts';
import { checkMeshSettings, checkProxyAnnotation } from './mesh-settings.ts';
import { checkMixerObject } from './mixer/check.ts';
import { isMixerKind, type MixerKind } from './mixer/kinds.ts';
import type { MixerResource } from './mixer/parts.ts';
import { readMixerBody } from './mixer/read.ts';
import { Report } from './report.ts';
import { reportUnimplementedFields } from './report-unimplemented.ts';
import { conform, type Shape } from './shape.ts';
import { dnsLabel, dnsSubdomain, serviceName } from './syntax.ts';
import { reportTargetDifferences } from './target-differences.ts';
import { checkTelemetryEffects } from './telemetry-findings.ts';
import { validateAsWebhook } from './webhook/validate.ts';

export interface ReadOptions {
  /** For objects that name none. */
  readonly namespace: string;
  readonly target: Target;
}

/** What one object comes to. */
export interface Reading {
  readonly id: ObjectId | undefined;
  /** Absent for a kind that the compiler does not take, and for an object without a name. */
  readonly resource?: Resource;
  /** Kubernetes or Istio would not take it, and `resource` is partial. */
  readonly refused: boolean;
  readonly diagnostics: readonly Diagnostic[];
}

export const METADATA = metadataShape(dnsSubdomain);
const METADATA_OF: Partial<Record<Kind, Shape>> = {
  Namespace: metadataShape(dnsLabel),
  StatefulSet: metadataShape(dnsLabel),
  Service: metadataShape(serviceName),
};
/** A second copy of the whole object, a Secret's data included. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export function shapeOf(kind: Exclude<Kind, IstioKind | MixerKind>, apiVersion: string): Shape {
  if (isEarlyRoutingKind(kind)) return earlyRoutingShape(kind, apiVersion);
  return isIngressKind(kind) ? ingressShape(kind, apiVersion) : KUBERNETES_SHAPES[kind];
}

function readBody(kind: Kind, apiVersion: string, body: Fields, report: Report): Fields {
  if (isIstioKind(kind)) return { spec: readIstioSpec(kind, body, report) };
  if (isMixerKind(kind)) return readMixerBody(kind, body, report);
  const shape = shapeOf(kind, apiVersion);
  return conform(shape, isEarlyRoutingKind(kind) ? respelt(shape, body) : body, report) as Fields;
}

/** An object of Istio 0.1 has its name and namespace beside its `spec`, and a `type` for a kind. */
function inKubernetesForm(object: Fields): Fields | undefined {
  const kind = object.kind === undefined ? FIRST_FORMAT_KINDS.get(object.type) : undefined;
  if (!kind) return undefined;
  const { type: _, name, namespace, ...body } = object;
  return { ...body, apiVersion: FIRST_FORMAT, kind, metadata: { name, namespace } };
}

/** Takes an object as the API server and Istio's webhook would. */
export function readObject(object: Fields, options: ReadOptions): Reading {
  const early = inKubernetesForm(object);
  const { apiVersion: version, kind: kindField, metadata: metadataField, ...body } = early ?? object;
  const written = isObject(metadataField) ? metadataField : {};
  const [apiVersion, writtenKind] = [textOr(version, ''), textOr(kindField, '')];
  const name = textOr(written.name, '');
  const namespaceOf = (kind: string): string | undefined =>
    isClusterScoped(kind) ? undefined : textOr(written.namespace, options.namespace);
  const idAs = (kind: string): ObjectId | undefined =>
    name && kind ? objectId(kind, namespaceOf(kind), name) : undefined;

  const header = new Report({});
  const kind = early ? (early.kind as Kind) : kindOf(object, header);
  const id = idAs(kind ?? writtenKind);
  // What a cluster has stored is valid there, and that cluster may be newer than our lists of Kubernetes' fields.
  const stored = Boolean(written.resourceVersion) && kind !== undefined && !apiVersion.includes('.istio.io/');
  const report = new Report({ object: id, overlook: stored ? 'unknown-field' : undefined });
  report.diagnostics.push(...header.diagnostics.map((found) => ({ ...found, object: id })));
  if (!kind) return { id, refused: report.failed, diagnostics: report.diagnostics };
  // The fields of another version, or of a misspelt kind, are not worth a message each.
  const fields = header.failed ? new Report({}) : report;

  const atMetadata = early ? fields : fields.at('metadata');
  const metadata = {
    ...readMetadata(kind, metadataField ?? {}, atMetadata),
    name,
    namespace: namespaceOf(kind),
  };
  if (written.name === undefined || written.name === null) {
    atMetadata.missing('name');
  }
  let resource = { apiVersion, kind, metadata, ...readBody(kind, apiVersion, body, fields) } as Resource;
  if (!report.failed && !isIstioKind(kind)) resource = completeBuiltIn(resource, report);
  if (!report.failed) checkIngressKind(resource, options.target, report, stored);
  const refused = !checkResource(resource, options.target, report);
  return { id, resource: id ? resource : undefined, refused, diagnostics: report.diagnostics };
}

/** The rules that no API server knows. Returns whether the object stands. */
export function checkResource(resource: Resource, target: Target, report: Report): boolean {
  if (report.failed) return false;
  if (isIstioKind(resource.kind)) validateAsWebhook(resource as ResourceOf<IstioKind>, target, report);
  checkEarlyRouting(resource, report);
  if (isMixerKind(resource.kind)) checkMixerObject(resource as MixerResource, target, report);
  checkMeshSettings(resource, report);
  if (report.failed) return false;
  checkProxyAnnotation(resource, report);
  reportUnimplementedFields(resource, report);
  reportTargetDifferences(resource, target, report);
  reportEarlyRouting(resource, target, report);
  checkTelemetryEffects(resource, target, report);
  return true;
}

export function withoutLastApplied<Read extends Partial<Metadata>>(metadata: Read): Read {
  if (metadata.annotations?.[LAST_APPLIED] === undefined) return metadata;
  const { [LAST_APPLIED]: _, ...others } = metadata.annotations;
  return { ...metadata, annotations: Object.keys(others).length ? others : undefined };
}

function readMetadata(kind: Kind, written: unknown, report: Report): Partial<Metadata> {
  const metadata: { -readonly [Name in keyof Metadata]?: Metadata[Name] } =
    conform(METADATA_OF[kind] ?? METADATA, written, report) ?? {};
  for (const name of ['creationTimestamp', 'deletionTimestamp'] as const) {
    if (metadata[name] === undefined) continue;
    const time = Date.parse(metadata[name]);
    metadata[name] = Number.isNaN(time) ? undefined : `${new Date(time).toISOString().slice(0, 19)}Z`;
  }
  return withoutLastApplied(metadata);
}
