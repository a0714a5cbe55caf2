// Builders for early Istio's routing kinds.
const early = (kind: string) => (name: string, spec: object, namespace?: string) => ({
  apiVersion: 'config.istio.io/v1alpha2',
  kind,
  metadata: { name, namespace },
  spec,
});

export const routeRule = (name: string, service: string, spec: object, namespace?: string) =>
  early('RouteRule')(name, { destination: { name: service }, ...spec }, namespace);

export const destinationPolicy = (name: string, service: string, spec: object, namespace?: string) =>
  early('DestinationPolicy')(name, { destination: { name: service }, ...spec }, namespace);

/** Ports are given by protocol. */
export const egressRule = (name: string, service: string, ports: Record<string, number>, namespace?: string) =>
  early('EgressRule')(
    name,
    { destination: { service }, ports: Object.entries(ports).map(([protocol, port]) => ({ port, protocol })) },
    namespace,
  );

/** An ExternalName Service that leads out of the mesh. Ports are given by name. */
export const egressService = (name: string, externalName: string, ports: Record<string, number>, egress = 'true') => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name, annotations: { 'glassmesh/egress': egress } },
  spec: { type: 'ExternalName', externalName, ports: Object.entries(ports).map(([name, port]) => ({ name, port })) },
});

export const toVersion = (version: string, weight?: number) => ({ labels: { version }, weight });

export const withHeaders = (headers: object) => ({ request: { headers } });

export const forUser = (user: string) => withHeaders({ cookie: { regex: `^(.*?;)?(user=${user})(;.*)?$` } });
