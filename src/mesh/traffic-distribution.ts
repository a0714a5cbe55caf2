import { field, from } from '../base/origin.ts';
import type { Metadata, ServiceSpec } from '../resources/kubernetes.ts';
import type { Service } from './service.ts';

const ANNOTATION = 'networking.istio.io/traffic-distribution';

const PREFERENCES = new Map<string | undefined, Service['prefer']>([
  ['preferclose', 'zone'],
  ['prefersamezone', 'zone'],
  ['prefersamenode', 'node'],
]);

export function trafficDistribution({ annotations }: Metadata, spec?: ServiceSpec): Pick<Service, 'prefer'> {
  const prefer =
    PREFERENCES.get(spec?.trafficDistribution?.toLowerCase()) ??
    PREFERENCES.get(annotations?.[ANNOTATION]?.toLowerCase());
  return from([field(spec, 'trafficDistribution'), field(annotations, ANNOTATION)], { prefer });
}
