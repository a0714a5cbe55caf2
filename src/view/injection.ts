import type { Database } from '../base/database.ts';
import { type Fields, isObject } from '../envoy/json.ts';
import { type InjectorOptions, injectPod } from '../lower/injection/inject-pod.ts';
import { becomesGateway, injectedLabels, needsInjection } from '../lower/injection/policy.ts';
import type { WholePod } from '../lower/injection/whole-pod.ts';
import { objects } from '../mesh/objects.ts';
import { meshSettings } from '../mesh/settings.ts';
import { checkProxyConfigAnnotation } from '../resources/mesh-settings.ts';
import type { Report } from '../resources/report.ts';
import { layeredConfig } from './proxy-config.ts';

export interface Injector extends InjectorOptions {
  /** Holds the mesh's settings, the ProxyConfigs and the Namespaces. */
  readonly db: Database;
}

export interface Owner {
  readonly namespace: string;
  /** Of the pod's Deployment or the like. */
  readonly name: string;
}

/** A well-formed pod with its proxy added. None if it needs none, or if it is refused, which the report then says. */
export function injected(
  { db, ...options }: Injector,
  written: Fields,
  { namespace, name }: Owner,
  report: Report,
): WholePod | undefined {
  const pod = { ...written, metadata: isObject(written.metadata) ? written.metadata : {} } as unknown as WholePod;
  const namespaceLabels = objects('Namespace').named(db, undefined, namespace)?.metadata.labels;
  if (!needsInjection({ ...pod, metadata: { ...pod.metadata, namespace } }, namespaceLabels)) return undefined;
  const { annotations = {} } = pod.metadata;
  checkProxyConfigAnnotation(annotations, report.at('metadata', 'annotations'));
  const config = layeredConfig(db, { namespace, annotations }, injectedLabels(pod, name, becomesGateway(pod)));
  const mergesMetrics = meshSettings(db).enablePrometheusMerge !== false;
  const result = injectPod(pod, { ...options, workload: name, config, mergesMetrics }, report);
  return report.failed ? undefined : result;
}
