// Two gateways in a row: `edge` takes TLS from the test, and calls `inner` over mutual TLS, which calls the backends.
import type { KeyPair } from '../../../src/identity/certificate.ts';
import { secret } from '../../support/ingress.ts';
import { insertHttpFilter, istio, to } from '../../support/manifests.ts';

export const HOST = 'app.test';
export const PORTS = { edge: 18443, inner: 18444 };
export const PROXIES = ['edge', 'inner'] as const;

const pod = (name: string) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name, labels: { app: name } },
  spec: { serviceAccountName: name, containers: [{ name: 'istio-proxy', image: 'auto', args: ['proxy', 'router'] }] },
  status: { podIP: '127.0.0.1' },
});

const gateway = (name: string, tls: object) =>
  istio('Gateway', name, {
    selector: { app: name },
    servers: [
      { bind: '127.0.0.1', port: { number: PORTS[name], name: 'https', protocol: 'HTTPS' }, hosts: ['*'], tls },
    ],
  });

export const entry = (host: string, ports: number[]) =>
  istio('ServiceEntry', host, {
    hosts: [host],
    ports: [{ number: 80, name: 'http', protocol: 'HTTP' }],
    resolution: 'STATIC',
    endpoints: ports.map((http, at) => ({ address: '127.0.0.1', ports: { http }, labels: { version: `v${at}` } })),
  });

/** Nothing is retried, so that no failure is hidden. */
const routes = (name: string, ...http: object[]) =>
  istio('VirtualService', name, {
    hosts: ['*'],
    gateways: [name],
    http: http.map((rule) => ({ ...rule, retries: { attempts: 0 } })),
  });

export const base = (backendPorts: number[]) => [
  PROXIES.map(pod),
  gateway('edge', { mode: 'SIMPLE', credentialName: 'edge' }),
  gateway('inner', { mode: 'ISTIO_MUTUAL' }),
  entry(HOST, backendPorts),
  entry('inner.test', [PORTS.inner]),
];

/** Each request to `inner` is a new handshake, so a certificate that is wrong for a moment is seen. */
export const link = (connectSeconds: number) =>
  istio('DestinationRule', 'inner', {
    host: 'inner.test',
    trafficPolicy: {
      tls: { mode: 'ISTIO_MUTUAL', subjectAltNames: ['spiffe://cluster.local/ns/default/sa/inner'] },
      connectionPool: { tcp: { connectTimeout: `${connectSeconds}s` }, http: { maxRequestsPerConnection: 1 } },
    },
  });

/** Its answers have the header `stamp`, unless `regex` spoils it. */
export const edgeRoutes = (stamp: number, regex = '.*') =>
  routes('edge', {
    match: [{ uri: { regex } }],
    route: [to('inner.test')],
    headers: { response: { set: { stamp: String(stamp) } } },
  });

/** It routes to a subset that no other round has. */
export const innerRoutes = (round: number) => [
  istio('DestinationRule', 'app', {
    host: HOST,
    subsets: [{ name: `round${round}`, labels: { version: `v${round % 2}` } }],
  }),
  routes('inner', { route: [to(HOST, `round${round}`)], headers: { response: { set: { round: String(round) } } } }),
];

export const lua = (code: string) =>
  istio('EnvoyFilter', 'mark', {
    workloadSelector: { labels: { app: 'edge' } },
    configPatches: [
      insertHttpFilter('GATEWAY', 'mark', 'envoy.extensions.filters.http.lua.v3.Lua', {
        default_source_code: { inline_string: code },
      }),
    ],
  });

export const marking = (mark: number) => lua(`function envoy_on_response(h) h:headers():add("mark", "${mark}") end`);

/** Closes `/admin`, and one more path. */
export const guard = (other: string, action = 'DENY') =>
  istio('AuthorizationPolicy', 'guard', {
    selector: { matchLabels: { app: 'edge' } },
    action,
    rules: [{ to: [{ operation: { paths: ['/admin', other], ports: [String(PORTS.edge)] } }] }],
  });

export const cacerts = ({ certificate, key }: KeyPair, ...roots: KeyPair[]) =>
  secret(
    'cacerts',
    { 'ca-cert.pem': certificate, 'ca-key.pem': key, 'root-cert.pem': roots.map((root) => root.certificate).join('') },
    'istio-system',
  );
