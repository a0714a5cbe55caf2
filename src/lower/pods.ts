import type { FieldPath } from '../base/diagnostic.ts';
import { idOf, type ResourceOf, type WorkloadKind } from '../resources/kinds.ts';
import type { StringMap } from '../resources/kubernetes.ts';
import { beforeInjection, inject } from './inject.ts';
import type { Lowered } from './lowered.ts';

type Pod = ResourceOf<'Pod'>;

/** A pod that is a manifest, not a report from a cluster. */
export const isUnstarted = ({ status }: Pod): boolean => !status?.podIP && !status?.phase;

/** A pod runs on some node. Those that name none share one. */
export function schedule(pod: Pod): Pod {
  return pod.spec.nodeName ? pod : { ...pod, spec: { ...pod.spec, nodeName: 'node' } };
}

/** The pod once it has been injected, scheduled and found ready. */
export function start(pod: Pod, ip: string, namespaceLabels: StringMap | undefined): Pod {
  const status = { phase: 'Running', podIP: ip, podIPs: [{ ip }], conditions: [{ type: 'Ready', status: 'True' }] };
  return { ...inject(schedule(pod), namespaceLabels), status };
}

/** The one pod that a workload stands for, not yet started. */
export function podOf(workload: ResourceOf<WorkloadKind>): Lowered<Pod> {
  const { apiVersion, kind, metadata } = workload;
  const { name, namespace, creationTimestamp } = metadata;
  const { template, serviceName } = workload.spec;
  // People put our own annotations on the workload as often as on its template.
  const ours = Object.entries(metadata.annotations ?? {}).filter(([key]) => key.startsWith('glassmesh/'));
  const written = template.metadata?.annotations;
  const resource: Pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name,
      namespace,
      creationTimestamp,
      labels: template.metadata?.labels,
      annotations: ours.length ? { ...Object.fromEntries(ours), ...written } : written,
      ownerReferences: [{ apiVersion, kind, name, controller: true }],
    },
    spec: serviceName ? { ...template.spec, hostname: name, subdomain: serviceName } : template.spec,
  };
  const isInTemplate = ([part, field, key]: FieldPath): boolean =>
    part === 'spec' ||
    field === 'labels' ||
    (field === 'annotations' && !ours.some(([own]) => own === key && !written?.[own]));
  const sourceOf: Lowered['sourceOf'] = (path) => ({
    object: idOf(workload),
    path: isInTemplate(path) ? ['spec', 'template', ...beforeInjection(resource, path)] : path,
  });
  return { resource, sourceOf };
}
