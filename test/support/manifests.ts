// Builders for the objects that most tests need. Anything else can be written as YAML text or as a plain object.

/** YAML text, an object, or a list of these. */
export type Manifest = string | object | readonly Manifest[];

export function toYaml(manifest: Manifest): string {
  if (Array.isArray(manifest)) return manifest.map(toYaml).join('\n---\n');
  return typeof manifest === 'string' ? manifest : JSON.stringify(manifest, null, 1);
}

interface Metadata {
  namespace?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

/** A Service that selects `app: NAME`. Ports are given by name, and each leads to the same port of its pods. */
export function service(
  name: string,
  ports: Record<string, number> = { http: 80 },
  metadata: Metadata = {},
  spec = {},
) {
  const list = Object.entries(ports).map(([name, port]) => ({ name, port }));
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name, ...metadata },
    spec: { selector: { app: name }, ports: list, ...spec },
  };
}

/** One pod, `NAME.default`, with a service account of its app's name. `web-v2` is labelled `app: web, version: v2`. */
export function deployment(name: string, { namespace, labels: more, annotations }: Metadata = {}, container = {}) {
  const [app, version] = name.split(/-(?=v\d+$)/);
  const labels = { app, version, ...more };
  const spec = { serviceAccountName: app, containers: [{ name: 'app', image: 'app', ...container }] };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace },
    spec: { selector: { matchLabels: { app, version } }, template: { metadata: { labels, annotations }, spec } },
  };
}

/** Any of Istio's networking, security or telemetry kinds. */
export function istio(kind: string, name: string, spec: object, metadata: Metadata = {}) {
  const security = /^(Peer|Request)Authentication$|^AuthorizationPolicy$/.test(kind);
  const version = { EnvoyFilter: 'v1alpha3', ProxyConfig: 'v1beta1' }[kind] ?? 'v1';
  return {
    apiVersion: `${security ? 'security' : kind === 'Telemetry' ? 'telemetry' : 'networking'}.istio.io/${version}`,
    kind,
    metadata: { name, ...metadata },
    spec,
  };
}

/** The Gateway `edge` on the standard ingress gateway; by default HTTP on port 80 for every host. */
export function gateway(servers: object[] = [{ port: { number: 80, name: 'http', protocol: 'HTTP' }, hosts: ['*'] }]) {
  return istio('Gateway', 'edge', { selector: { istio: 'ingressgateway' }, servers });
}

/** The HTTP routes of `gateway()`, for every host. */
export const edgeRoutes = (...http: object[]) =>
  istio('VirtualService', 'edge', { hosts: ['*'], gateways: ['edge'], http });

/** A route's destination. */
export const to = (host: string, subset?: string, weight?: number) => ({ destination: { host, subset }, weight });

/** A DestinationRule with a subset for each version. */
export const subsets = (host: string, ...versions: string[]) =>
  istio('DestinationRule', host, {
    host,
    subsets: versions.map((version) => ({ name: version, labels: { version } })),
  });

/** A ServiceEntry whose endpoints are these ports of 127.0.0.1. */
export function loopbackEntry(
  host: string,
  backendPorts: number[],
  port = { number: 80, name: 'http', protocol: 'HTTP' },
) {
  const endpoints = backendPorts.map((backend) => ({ address: '127.0.0.1', ports: { [port.name]: backend } }));
  return istio('ServiceEntry', host.replaceAll('.', '-'), {
    hosts: [host],
    ports: [port],
    resolution: 'STATIC',
    endpoints,
  });
}

const CONNECTION_MANAGER = 'envoy.filters.network.http_connection_manager';

/** An EnvoyFilter's patch that puts an HTTP filter before the router. */
export function insertHttpFilter(context: string, name: string, type: string, config: object) {
  const filter = { name: CONNECTION_MANAGER, subFilter: { name: 'envoy.filters.http.router' } };
  return {
    applyTo: 'HTTP_FILTER',
    match: { context, listener: { filterChain: { filter } } },
    patch: {
      operation: 'INSERT_BEFORE',
      value: { name, typed_config: { '@type': `type.googleapis.com/${type}`, ...config } },
    },
  };
}

/** A connection that stays open would get one more answer from a listener that has been replaced. */
export const freshConnections = (host: string, namespace?: string) =>
  istio(
    'DestinationRule',
    host,
    { host, trafficPolicy: { connectionPool: { http: { maxRequestsPerConnection: 1 } } } },
    { namespace },
  );
