import { field, from } from '../../base/origin.ts';
import { CANONICAL_NAME_LABELS, canonicalName } from '../../mesh/workload.ts';
import type { ResolvedProxy } from '../proxy.ts';

const PLACEHOLDER = 'istio-proxy';

/** What a proxy calls itself in traces: the `cluster` of its node. */
export function serviceNameOf(proxy: Pick<ResolvedProxy, 'name' | 'namespace' | 'labels' | 'metadata' | 'config'>): {
  readonly serviceName: string;
} {
  const { name, namespace, labels, metadata, config } = proxy;
  const { serviceCluster = PLACEHOLDER, tracingServiceName: form } = config;
  const workload = metadata.WORKLOAD_NAME ?? name;
  const canonical = canonicalName(labels, workload);
  const names = {
    APP_LABEL_AND_NAMESPACE: `${labels.app ?? workload}.${namespace}`,
    CANONICAL_NAME_ONLY: canonical,
    CANONICAL_NAME_AND_NAMESPACE: `${canonical}.${namespace}`,
  };
  return from([field(config, 'serviceCluster', 'tracingServiceName'), field(labels, ...CANONICAL_NAME_LABELS)], {
    serviceName: form || serviceCluster === PLACEHOLDER ? names[form ?? 'APP_LABEL_AND_NAMESPACE'] : serviceCluster,
  });
}
