// What changes so that a proxy can run beside all the others on one machine. Envoy keeps the mesh's real addresses, and a
// switch outside it stands for iptables and the pod network.
import type { RouteConfiguration, TypedExtensionConfig } from '../envoy/types.ts';
import { localizeFields } from './local-fields.ts';
import type { LocalPod } from './local-pod.ts';
import { probeRoutes } from './local-probe.ts';

export { localizeCluster } from './local-cluster.ts';
export { localizeEndpoints } from './local-endpoints.ts';
export { localizeListener } from './local-listener.ts';

export const localizeRoutes = (routes: RouteConfiguration, pod: LocalPod): RouteConfiguration =>
  localizeFields(pod.probe ? probeRoutes(routes) : routes);

export const localizeExtensionConfig = (config: TypedExtensionConfig): TypedExtensionConfig => localizeFields(config);
