import { field, from } from '../../base/origin.ts';
import type { Cluster, JsonObject } from '../../envoy/types.ts';
import type { DestinationRule } from '../../mesh/destination-rules.ts';
import type { Service } from '../../mesh/service.ts';
import { madeBy } from '../config-path.ts';

/** The semicolon ends the cluster's part of a statistic's name, whose other parts are split at dots. */
export const statPrefix = (name: string): string => `${name};`;

/** The metadata by which metrics name a cluster's services, and tools its rule. */
export function istioMetadata(
  services: readonly Pick<Service, 'host' | 'name' | 'namespace'>[],
  rule: Pick<DestinationRule, 'name' | 'namespace'> | undefined,
  more?: JsonObject,
): Cluster['metadata'] {
  const described = services.map((service) => {
    const { host, name, namespace } = service;
    return from(field(service, 'host'), { host, name, namespace });
  });
  const config = rule && from(field(rule, 'name'), madeBy('destination-rule', rule).filterMetadata?.istio);
  return { filterMetadata: { istio: { services: described, ...config, ...more } } };
}
