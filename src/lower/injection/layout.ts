// What the injector and the agent agree on: Istio's ports and paths, so that firewalls and dashboards carry over.

export const PROXY_UID = 1337;

export const PORTS = {
  outbound: 15001,
  inbound: 15006,
  /** Rewritten probes and merged metrics. */
  status: 15020,
  readiness: 15021,
  /** Envoy's metrics alone. */
  metrics: 15090,
} as const;

/** Where Envoy's connections to the application come from, by IP version. */
export const PASSTHROUGH_SOURCE = { 4: '127.0.0.6', 6: '::6' } as const;

export const DRAIN_PATH = '/drain';
export const READY_PATH = '/healthz/ready';
export const METRICS_PATH = '/stats/prometheus';

/** The chart's Service has istiod's name, so that Istio's own agent finds it too. */
export const DISCOVERY_NAME = 'istiod.istio-system.svc';
export const DISCOVERY_ADDRESS = `${DISCOVERY_NAME}:15012`;

export const ROOT_CONFIG_MAP = 'istio-ca-root-cert';
export const ROOT_KEY = 'root-cert.pem';
export const ROOT_FOLDER = '/var/run/secrets/istio';

export const TOKEN_AUDIENCE = 'istio-ca';
export const TOKEN_NAME = 'istio-token';
export const TOKEN_FOLDER = '/var/run/secrets/tokens';

/** JSON: each rewritten probe as it was, by the path at which the agent makes it. */
export const PROBES_VARIABLE = 'GLASSMESH_APP_PROBES';
/** JSON: where the application has metrics of its own, as a probe's `httpGet`. */
export const METRICS_VARIABLE = 'GLASSMESH_APP_METRICS';

export interface HttpGet {
  readonly port: number;
  readonly path?: string;
  readonly scheme?: string;
  readonly httpHeaders?: readonly { readonly name: string; readonly value: string }[];
}

/** It has one of the three actions. */
export interface AppProbe {
  readonly httpGet?: HttpGet;
  readonly tcpSocket?: { readonly port: number };
  readonly grpc?: { readonly port: number; readonly service?: string };
  readonly timeoutSeconds: number;
}
