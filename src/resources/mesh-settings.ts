// Mesh settings, and a pod's own proxy settings, are YAML inside a string, which no CRD checks.

import { decode } from '../envoy/decode.ts';
import type { Fields } from '../envoy/json.ts';
import { readEmbeddedYaml } from './embedded-yaml.ts';
import { type Istio, istioSchema } from './istio.ts';
import type { Resource } from './kinds.ts';
import { SYSTEM_NAMESPACE } from './kinds.ts';
import type { StringMap } from './kubernetes.ts';
import { nearest } from './nearest.ts';
import { isWorkload } from './pod.ts';
import { checkBucketsAnnotation, checkProxyTelemetry } from './proxy-telemetry.ts';
import type { Report } from './report.ts';
import { reportUnimplementedProxySettings, reportUnimplementedSettings } from './report-unimplemented.ts';
import { checkSidecarAnnotations } from './sidecar-annotations.ts';
import { checkMeshTelemetry } from './telemetry-findings.ts';
import { checkLocalities } from './webhook/load-balancer.ts';
import { duration } from './webhook/values.ts';

const PROXY_ANNOTATION = 'proxy.istio.io/config';

/** Bad mesh settings are refused, as istiod does not start with them. */
export function checkMeshSettings(resource: Resource, report: Report): void {
  if (
    resource.kind !== 'ConfigMap' ||
    resource.metadata.name !== 'istio' ||
    resource.metadata.namespace !== SYSTEM_NAMESPACE
  )
    return;
  const at = report.at('data', 'mesh');
  const mesh = readEmbedded(
    resource.data?.mesh,
    'istio.mesh.v1alpha1.MeshConfig',
    at,
  ) as Istio<'istio.mesh.v1alpha1.MeshConfig'>;
  at.fields(mesh, ['connectTimeout'], duration);
  if (mesh.localityLbSetting) checkLocalities(mesh.localityLbSetting, true, at.at('localityLbSetting'));
  checkMeshTelemetry(mesh, at);
  const meshNetworks = readEmbedded(
    resource.data?.meshNetworks,
    'istio.mesh.v1alpha1.MeshNetworks',
    report.at('data', 'meshNetworks'),
  );
  reportUnimplementedSettings({ mesh, meshNetworks }, report.at('data'));
}

export function checkProxyAnnotation(resource: Resource, report: Report): void {
  if (resource.kind !== 'Pod' && !isWorkload(resource)) return;
  const [metadata, at] =
    resource.kind === 'Pod'
      ? [resource.metadata, report]
      : [resource.spec.template.metadata, report.at('spec', 'template')];
  checkSidecarAnnotations(metadata?.annotations, at.at('metadata', 'annotations'), 'warn');
  checkProxyConfigAnnotation(metadata?.annotations, at.at('metadata', 'annotations'));
}

export function checkProxyConfigAnnotation(written: StringMap | undefined, annotations: Report): void {
  const text = written?.[PROXY_ANNOTATION];
  checkBucketsAnnotation(written, annotations);
  if (!text) return;
  const config = readEmbedded(text, 'istio.mesh.v1alpha1.ProxyConfig', annotations.at(PROXY_ANNOTATION));
  checkProxyTelemetry(config, annotations.at(PROXY_ANNOTATION));
  reportUnimplementedProxySettings(config, annotations.at(PROXY_ANNOTATION));
}

function readEmbedded(text: string | undefined, typeName: string, report: Report): Fields {
  const written = readEmbeddedYaml(text ?? '', report) ?? {};
  const { value, errors, unknown } = decode(istioSchema, typeName, written);
  for (const { path, message } of errors) report.at(...path).error(`cannot be read: ${message}`);
  for (const { path, typeName: holder } of unknown) {
    const meant = nearest(
      String(path.at(-1)),
      istioSchema.message(holder).fields.map(({ jsonName }) => jsonName),
    );
    report.at(...path).warn('is not a known setting, and is ignored', {
      code: 'unknown-field',
      help: meant && `did you mean "${meant}"?`,
    });
  }
  return value;
}
