import { idOf, type Resource, type ResourceOf, SYSTEM_NAMESPACE } from '../resources/kinds.ts';
import type { StringMap } from '../resources/kubernetes.ts';
import { isWorkload, matchesSelector, PROXY_CONTAINER } from '../resources/pod.ts';

const metadata = {
  name: 'istio-ingressgateway',
  namespace: SYSTEM_NAMESPACE,
  labels: { app: 'istio-ingressgateway', istio: 'ingressgateway' },
};
const { labels } = metadata;

const PORTS = [
  { name: 'http2', port: 80, targetPort: 8080, protocol: 'TCP' },
  { name: 'https', port: 443, targetPort: 8443, protocol: 'TCP' },
] as const;

const deployment: ResourceOf<'Deployment'> = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata,
  spec: {
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: {
        serviceAccountName: 'istio-ingressgateway-service-account',
        containers: [
          {
            name: PROXY_CONTAINER,
            ports: PORTS.map(({ targetPort, protocol }) => ({ containerPort: targetPort, protocol })),
          },
        ],
      },
    },
  },
};

const service: ResourceOf<'Service'> = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata,
  spec: { type: 'LoadBalancer', selector: labels, ports: PORTS, ipFamilies: ['IPv4'] },
};

/** The ingress gateway that Istio's default profile installs, by id. */
export const STANDARD_GATEWAY: ReadonlyMap<string, Resource> = new Map(
  [deployment, service].map((one) => [idOf(one), one]),
);

export const STANDARD_GATEWAY_PROXY = `${metadata.name}.${metadata.namespace}`;

export function needsStandardGateway(resource: Resource): boolean {
  if (resource.kind === 'Ingress') return true;
  return (
    resource.kind === 'Gateway' &&
    !!resource.spec.selector &&
    matchesSelector({ matchLabels: resource.spec.selector }, labels)
  );
}

export function isIngressGateway(resource: Resource): boolean {
  let own: StringMap | undefined;
  if (resource.kind === 'Pod') own = resource.metadata.labels;
  else if (isWorkload(resource)) own = resource.spec.template.metadata?.labels;
  return own?.istio === labels.istio || own?.app === labels.app;
}
