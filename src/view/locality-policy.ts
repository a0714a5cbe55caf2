import type { Database } from '../base/database.ts';
import { field, from } from '../base/origin.ts';
import type { TrafficPolicy } from '../mesh/destination-rules.ts';
import type { Service } from '../mesh/service.ts';
import { meshSettings } from '../mesh/settings.ts';
import { TOPOLOGY } from '../mesh/workload.ts';
import type { Istio } from '../resources/istio.ts';

export type LocalitySetting = Istio<'istio.networking.v1alpha3.LocalityLoadBalancerSetting'>;

const SAME_ZONE = [TOPOLOGY.network, TOPOLOGY.region, TOPOLOGY.zone];
export const PREFERRED_LABELS = { zone: SAME_ZONE, node: [...SAME_ZONE, TOPOLOGY.subzone, TOPOLOGY.node] } as const;

/**
 * How a client's place ranks or weights a service's endpoints, if it does. The rule decides, or else the service's
 * traffic distribution, or else the mesh. Failover needs outlier detection, which is what finds the failures.
 */
export function localityPolicyFor(db: Database, service: Service, policy: TrafficPolicy): LocalitySetting | undefined {
  const own = policy.loadBalancer?.localityLbSetting;
  if (!own && service.prefer) {
    return from(field(service, 'prefer'), { failoverPriority: PREFERRED_LABELS[service.prefer] });
  }
  const setting = own ?? meshSettings(db).localityLbSetting;
  if (!setting || setting.enabled === false) return undefined;
  if (setting.distribute) return setting;
  return policy.outlierDetection && from(field(policy, 'outlierDetection'), { ...setting, enabled: true });
}

/** An item of `failoverPriority`: a label, and the value to prefer in place of the client's own. */
export function parsePriority(item: string): { readonly label: string; readonly value?: string } {
  const [label = '', ...values] = item.split('=');
  return { label, value: values.length === 1 ? values[0] : undefined };
}
