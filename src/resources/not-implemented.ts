import type { Kind } from './kinds.ts';

const EARLY = 'this kind of early Istio has no effect';

/** By `group/Kind`, or by a whole group, each with the consequence. */
export const KINDS: Readonly<Record<string, string>> = {
  'networking.istio.io/WorkloadGroup': 'no workload registers itself; write a WorkloadEntry for each',
  'extensions.istio.io': 'no filter is added; an EnvoyFilter can load Wasm from a local file',
  'gateway.networking.k8s.io': "the Gateway API has no effect; use Istio's Gateway and VirtualService",
  'gateway.networking.x-k8s.io': "the Gateway API has no effect; use Istio's Gateway and VirtualService",
  'multicluster.x-k8s.io': 'the mesh is one cluster',
  'install.istio.io': 'mesh settings come from the ConfigMap istio-system/istio',
  'config.istio.io': EARLY,
  'authentication.istio.io': EARLY,
  'rbac.istio.io': EARLY,
};

const AMBIENT = 'there is no ambient mode';
const ONE_IMAGE = 'there is one type of image; name another image in the annotation sidecar.istio.io/proxyImage';
const ONE_CLUSTER = 'the mesh is one cluster on one network';

/** By path, with the consequence. `[]` stands for every item of a list, and `=VALUE` picks out one value. */
export type Fields = Readonly<Record<string, string>>;

const waypointTargets = (...kinds: string[]): Fields =>
  Object.fromEntries(
    ['targetRef', 'targetRefs[]'].flatMap((field) =>
      kinds.map((kind) => [`spec.${field}.kind=${kind}`, `that selects only waypoints, and ${AMBIENT}`]),
    ),
  );

const WAYPOINT_TARGETS = waypointTargets('ServiceEntry', 'GatewayClass');

const under = (parent: string, fields: Fields): Fields =>
  Object.fromEntries(Object.entries(fields).map(([path, note]) => [`${parent}.${path}`, note]));

const NEVER_BUILT = 'it has no effect, and had none in early Istio';
const ONLY_HTTP = 'a RouteRule routes only HTTP; use the tcp routes of a VirtualService';

const EARLY_POLICY: Fields = {
  custom: NEVER_BUILT,
  'circuitBreaker.custom': NEVER_BUILT,
  'loadBalancing.custom': NEVER_BUILT,
  'loadBalancing.ringHash': "it names nothing to hash; use a DestinationRule's consistentHash",
};

export const FIELDS: Readonly<Partial<Record<Kind, Fields>>> = {
  AuthorizationPolicy: WAYPOINT_TARGETS,
  RequestAuthentication: WAYPOINT_TARGETS,
  Telemetry: { ...WAYPOINT_TARGETS, ...waypointTargets('Service') },
  DestinationPolicy: { ...under('spec', EARLY_POLICY), ...under('spec.policy[]', EARLY_POLICY) },
  RouteRule: under('spec', {
    l4Fault: 'no connection is throttled or cut; httpFault delays and aborts requests',
    'match.tcp': ONLY_HTTP,
    'match.udp': 'the mesh carries no UDP',
    'httpFault.abort.http2Error': 'no request is aborted; use httpStatus or grpcStatus',
    'httpFault.abort.overrideHeaderName': NEVER_BUILT,
    'httpFault.delay.exponentialDelay': 'no request is delayed; use fixedDelay',
    'httpFault.delay.overrideHeaderName': NEVER_BUILT,
    'httpReqRetries.custom': NEVER_BUILT,
    'httpReqRetries.simpleRetry.overrideHeaderName': NEVER_BUILT,
    'httpReqTimeout.custom': NEVER_BUILT,
    'httpReqTimeout.simpleTimeout.overrideHeaderName': NEVER_BUILT,
    'websocketUpgrade=false': 'every route takes WebSockets',
  }),
  EnvoyFilter: {
    'spec.configPatches[].match.waypoint': `${AMBIENT}, so the patch applies to no proxy`,
    'spec.configPatches[].match.listener.portName': 'istiod does not read it either; match on portNumber',
  },
  Gateway: {
    'spec.servers[].defaultEndpoint': 'istiod does not read it either',
    'spec.servers[].tls.tlsCertificates[].caCertificates': "istiod reads only the server's own caCertificates",
  },
  ProxyConfig: {
    'spec.image': ONE_IMAGE,
  },
  Sidecar: {
    'spec.ingress[].tls': 'by default, istiod ignores it too',
  },
  VirtualService: {
    'spec.tcp[].match[].sourceSubnet': 'istiod does not read it either',
  },
  ServiceEntry: {
    'spec.resolution=DYNAMIC_DNS': `only waypoints use it, and ${AMBIENT}`,
  },
};

const RETIRED = 'Istio no longer sends to it either; use an opentelemetry provider';
const NO_TLS = 'nothing is sent; use an extension provider, with a DestinationRule for its TLS';
const NO_ENVIRONMENT = 'the header is sent empty, since settings cannot read the environment of the control plane';
const OWN_BOOTSTRAP = 'change the bootstrap with a BOOTSTRAP patch';
const NO_KEEPALIVE = 'the connection has no keepalive';

/** In the mesh's `defaultConfig`, and in a pod's annotation. */
export const PROXY_SETTINGS: Fields = {
  'envoyAccessLogService.tcpKeepalive': NO_KEEPALIVE,
  'envoyAccessLogService.tlsSettings.mode': NO_TLS,
  'envoyMetricsService.tcpKeepalive': NO_KEEPALIVE,
  'envoyMetricsService.tlsSettings.mode': NO_TLS,
  envoyMetricsServiceAddress: 'use envoyMetricsService.address',
  binaryPath: 'the agent runs the Envoy that it was given',
  caCertificatesPem: 'add the root to root-cert.pem in the Secret cacerts',
  customConfigFile: OWN_BOOTSTRAP,
  proxyBootstrapTemplatePath: OWN_BOOTSTRAP,
  image: ONE_IMAGE,
  'interceptionMode=TPROXY': 'injection refuses such a pod; use REDIRECT',
  readinessProbe: "a VM's health is not reported to its WorkloadEntry",
  privateKeyProvider: 'Envoy signs with each key itself',
  statsdUdpAddress: 'metrics go to Prometheus, or to envoyMetricsService',
  'tracing.lightstep': RETIRED,
  'tracing.openCensusAgent': RETIRED,
  'tracing.stackdriver': RETIRED,
  'tracing.tlsSettings.mode': NO_TLS,
  zipkinAddress: 'use tracing.zipkin.address',
};

const PROVIDER_SETTINGS: Fields = {
  lightstep: RETIRED,
  opencensus: RETIRED,
  stackdriver: RETIRED,
  'opentelemetry.dynatraceSampler.httpService.http.headers[].envName': NO_ENVIRONMENT,
  'opentelemetry.grpc.initialMetadata[].envName': NO_ENVIRONMENT,
  'opentelemetry.http.headers[].envName': NO_ENVIRONMENT,
  'skywalking.accessToken': 'istiod does not read it either',
  'zipkin.headers[].envName': NO_ENVIRONMENT,
};

/** In the data of the ConfigMap `istio-system/istio`. */
export const SETTINGS: Fields = {
  'mesh.ca': 'glassmesh signs certificates itself; give it a CA in the Secret cacerts',
  'mesh.caCertificates[].pem': 'add the root to root-cert.pem in the Secret cacerts',
  'mesh.caCertificates[].spiffeBundleUrl': 'add the root to root-cert.pem in the Secret cacerts',
  'mesh.configSources': 'objects come only from the given sources',
  ...under('mesh.defaultConfig', PROXY_SETTINGS),
  ...under('mesh.extensionProviders[]', PROVIDER_SETTINGS),
  'mesh.extensionProviders[].envoyExtAuthzGrpc.clearRouteCache': 'istiod 1.29 does not read it either',
  'mesh.extensionProviders[].envoyExtAuthzHttp.clearRouteCache': 'istiod 1.29 does not read it either',
  'mesh.serviceScopeConfigs': ONE_CLUSTER,
  'meshNetworks.networks': ONE_CLUSTER,
};

/** Annotations and labels, on any object or on a workload's pod template. */
export const METADATA_KEYS: Readonly<Record<string, string>> = {
  'istio.io/use-waypoint': AMBIENT,
  'networking.istio.io/tunnel': 'traffic is never tunnelled over HBONE',
  'traffic.istio.io/nodeSelector': ONE_CLUSTER,
  'internal.istio.io/service-semantics': 'inference pools are routed as ordinary Services',
};

/** Variables of a proxy's container, when they are `true`. */
export const PROXY_SWITCHES: Readonly<Record<string, string>> = {
  ISTIO_META_ENABLE_HBONE: 'traffic is never tunnelled over HBONE',
};
