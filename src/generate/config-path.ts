import { field, from } from '../base/origin.ts';
import type { Envoy } from '../envoy/types.ts';

/** The metadata by which Istio's tools tell which object made a resource. */
export function madeBy(
  kind: 'virtual-service' | 'sidecar' | 'destination-rule',
  object: { readonly name: string; readonly namespace: string },
): Envoy<'envoy.config.core.v3.Metadata'> {
  const config = `/apis/networking.istio.io/v1/namespaces/${object.namespace}/${kind}/${object.name}`;
  return from(field(object, 'name', 'namespace'), { filterMetadata: { istio: { config } } });
}
