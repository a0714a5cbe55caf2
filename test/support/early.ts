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

/** For the Services `web` and `front`. */
export const EVERY_FIELD = [
  routeRule('a', 'web', {
    precedence: 2,
    match: {
      source: { name: 'front' },
      ...withHeaders({ uri: { prefix: '/a' }, 'X-A': { exact: 'b' }, method: { regex: 'GET|PUT' } }),
    },
    route: [
      toVersion('v1', 80),
      { destination: { name: 'front' }, labels: { app: 'front', version: 'v2' }, weight: 20 },
    ],
    rewrite: { uri: '/b', authority: 'b.test' },
    httpReqTimeout: { simpleTimeout: { timeout: '1500ms' } },
    httpReqRetries: { simpleRetry: { attempts: 3, perTryTimeout: '1s' } },
    httpFault: { delay: { percent: 10, fixedDelay: '1m' }, abort: { percent: 0.5, httpStatus: 418 } },
    mirror: { name: 'web', labels: { version: 'v2' } },
    corsPolicy: {
      allowOrigin: ['a.test'],
      allowMethods: ['PUT'],
      allowHeaders: ['a'],
      exposeHeaders: ['b'],
      maxAge: '24h',
      allowCredentials: true,
    },
    appendHeaders: { 'x-share': '5%' },
  }),
  routeRule('b', 'web', { precedence: 1, match: forUser('b'), redirect: { uri: '/c', authority: 'c.test' } }),
  destinationPolicy('c', 'web', {
    source: { name: 'front' },
    loadBalancing: { name: 'RANDOM' },
    circuitBreaker: {
      simpleCb: {
        maxConnections: 2,
        httpMaxPendingRequests: 3,
        httpMaxRequests: 4,
        httpMaxRequestsPerConnection: 5,
        httpMaxRetries: 6,
        httpConsecutiveErrors: 7,
        httpDetectionInterval: '8s',
        sleepWindow: '9m',
        httpMaxEjectionPercent: 20,
      },
    },
  }),
  egressRule('d', '*.shop.test', { http: 8080, https: 443 }),
  egressRule('e', '192.0.2.0/24', { tcp: 5432 }),
];
