// What glassmesh accepts, but does not act on. Remove a line here when its feature is built.
import { isObject } from '../envoy/json.ts';
import type { Kind, Resource } from './kinds.ts';
import { isWorkload } from './pod.ts';
import type { Report } from './report.ts';

/** By `group/Kind`, or by a whole group, each with the consequence. */
const KINDS: Readonly<Record<string, string>> = {
  'security.istio.io/AuthorizationPolicy': 'no request is denied by it',
  'security.istio.io/RequestAuthentication': 'no token is checked',
  'telemetry.istio.io/Telemetry': 'metrics, logs and traces stay as the mesh settings make them',
  'extensions.istio.io': 'no filter is added; an EnvoyFilter can load Wasm from a local file',
  'networking.k8s.io/Ingress': 'it gets no routes; use a Gateway and a VirtualService',
  'extensions/Ingress': 'it gets no routes; use a Gateway and a VirtualService',
  'gateway.networking.k8s.io': "the Gateway API has no effect; use Istio's Gateway and VirtualService",
  'gateway.networking.x-k8s.io': "the Gateway API has no effect; use Istio's Gateway and VirtualService",
  'multicluster.x-k8s.io': 'the mesh is one cluster',
  'install.istio.io': 'mesh settings come from the ConfigMap istio-system/istio',
  'config.istio.io': "early Istio's kinds have no effect",
  'authentication.istio.io': "early Istio's kinds have no effect",
  'rbac.istio.io': "early Istio's kinds have no effect",
};

/** By kind, then by path, in which `[]` stands for every item. Each has the consequence. */
const FIELDS: Readonly<Partial<Record<Kind, Readonly<Record<string, string>>>>> = {
  EnvoyFilter: {
    'spec.configPatches[].match.waypoint': 'there is no ambient mode, so the patch applies to no proxy',
  },
};

/** Annotations and labels, on any object or on a workload's pod template. */
const METADATA_KEYS: Readonly<Record<string, string>> = {
  'istio.io/use-waypoint': 'there is no ambient mode',
};

const code = 'not-implemented';

/** Returns whether the kind is one of those. */
export function reportUnimplementedKind(group: string, kind: string, report: Report): boolean {
  const note = [`${group}/${kind}`, group].filter((key) => Object.hasOwn(KINDS, key)).map((key) => KINDS[key])[0];
  if (note) report.at('kind').warn(`${kind} of ${group} is not implemented`, { code, note });
  return note !== undefined;
}

export function reportUnimplementedFields(resource: Resource, report: Report): void {
  for (const [path, note] of Object.entries(FIELDS[resource.kind] ?? {})) {
    visit(resource, path.replaceAll('[]', '.[]').split('.'), report, (at) =>
      at.warn('is not implemented', { code, note }),
    );
  }
  reportKeys(resource.metadata, report.at('metadata'));
  if (isWorkload(resource)) {
    reportKeys(resource.spec.template.metadata ?? {}, report.at('spec', 'template', 'metadata'));
  }
}

function reportKeys(metadata: Pick<Resource['metadata'], 'labels' | 'annotations'>, report: Report): void {
  for (const part of ['labels', 'annotations'] as const) {
    for (const key in metadata[part]) {
      if (Object.hasOwn(METADATA_KEYS, key))
        report.at(part, key).warn('is not implemented', { code, note: METADATA_KEYS[key] });
    }
  }
}

function visit(value: unknown, [step, ...rest]: readonly string[], report: Report, found: (at: Report) => void): void {
  if (value === undefined) return;
  if (step === undefined) found(report);
  else if (Array.isArray(value)) for (const [at, item] of value.entries()) visit(item, rest, report.at(at), found);
  else if (isObject(value)) visit(value[step], rest, report.at(step), found);
}
