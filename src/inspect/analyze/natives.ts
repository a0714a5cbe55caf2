// What a patch does, as Istio's own APIs would say it.
import { present, unique } from '../../base/collections.ts';
import { unpack } from '../../envoy/any.ts';
import type { Fields } from '../../envoy/json.ts';
import type { Any, Cluster, HttpConnectionManager, Route } from '../../envoy/types.ts';
import { MANAGER_TYPE } from '../../patch/filters.ts';
import { configTypeOf, folderOf } from '../../verify/catalog.ts';
import type { Patch } from '../../view/patch.ts';
import { type HeaderUse, headerUsesOf } from './headers.ts';
import { scriptsIn } from './lua.ts';
import { messagesOf, ofType } from './messages.ts';

interface Native {
  readonly api: string;
  readonly place: string;
  readonly fields: object;
}

const IN_ROUTE = { api: 'a VirtualService', place: "in the VirtualService's route" };
const IN_PROXY = {
  api: "the proxy's config",
  place: "in the pod's proxy.istio.io/config annotation, or the mesh's defaultConfig",
};
const IN_MESH = { api: 'the mesh settings', place: 'in the ConfigMap istio, for all proxies' };

/** Headers whose values are public. Any other may hold a credential. */
const PUBLIC_HEADER =
  /^(strict-transport-security|content-security-policy|x-frame-options|x-content-type-options|x-xss-protection|referrer-policy|cache-control|access-control-.*)$/;

/** A message that counts by being there. */
const EMPTY = {};

/** Flow-style YAML, without the fields that are not set. Empty if there are none. */
export function flowYaml(value: unknown): string {
  if (value === EMPTY) return '{}';
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? '';
  const entries = Object.entries(value)
    .map(([key, item]) => ({ key, text: flowYaml(item) }))
    .filter(({ text }) => text);
  if (!entries.length) return '';
  if (Array.isArray(value)) return `[${entries.map(({ text }) => text).join(', ')}]`;
  return `{${entries.map(({ key, text }) => `${key}: ${text}`).join(', ')}}`;
}

function headerEdits(uses: readonly HeaderUse[]): object {
  const side = (phase: HeaderUse['phase']): object => {
    const named = (action: HeaderUse['action']): HeaderUse[] =>
      uses.filter((use) => use.phase === phase && use.action === action);
    const values = (action: HeaderUse['action']): object =>
      Object.fromEntries(named(action).map(({ name, value }) => [name, PUBLIC_HEADER.test(name) ? value : 'VALUE']));
    return { set: values('set'), add: values('add'), remove: unique(named('remove').map(({ name }) => name)) };
  };
  return { headers: { request: side('request'), response: side('response') } };
}

function ofHeaders(patch: Patch): Native | undefined {
  const uses = headerUsesOf(patch);
  const isPlainLua = scriptsIn(messagesOf(patch)).every(
    ({ calls, isStraight }) =>
      isStraight && calls.every(({ name, receiver }) => name === 'headers' || receiver === 'headers'),
  );
  const isConstant = uses.every(
    ({ action, value }) => action === 'remove' || (action !== 'read' && value !== undefined),
  );
  // A VirtualService acts at the caller, so it is no stand-in for a change at the server's own sidecar.
  const applies =
    patch.match.context !== 'SIDECAR_INBOUND' && (patch.applyTo === 'HTTP_FILTER' || patch.operation === 'MERGE');
  return applies && isPlainLua && isConstant ? { ...IN_ROUTE, fields: headerEdits(uses) } : undefined;
}

function ofRoute({ route = {} }: Route): Native {
  const { timeout, retryPolicy: retry, prefixRewrite, hostRewriteLiteral } = route;
  const retries = retry && { attempts: retry.numRetries, perTryTimeout: retry.perTryTimeout, retryOn: retry.retryOn };
  return { ...IN_ROUTE, fields: { timeout, retries, rewrite: { uri: prefixRewrite, authority: hostRewriteLiteral } } };
}

function ofCluster(patch: Patch): Native {
  const cluster = patch.value as Cluster;
  const [limits = {}] = cluster.circuitBreakers?.thresholds ?? [];
  const [common] = ofType(messagesOf(patch), 'envoy.config.core.v3.HttpProtocolOptions');
  const { outlierDetection: outliers, upstreamConnectionOptions: options } = cluster;
  const seconds = (count: number | undefined): string | undefined => (count ? `${count}s` : undefined);
  const { keepaliveProbes: probes, keepaliveTime, keepaliveInterval } = options?.tcpKeepalive ?? {};
  const trafficPolicy = {
    loadBalancer: { simple: ['LEAST_REQUEST', 'RANDOM'].find((name) => name === cluster.lbPolicy) },
    connectionPool: {
      tcp: {
        connectTimeout: cluster.connectTimeout,
        maxConnections: limits.maxConnections,
        tcpKeepalive: { probes, time: seconds(keepaliveTime), interval: seconds(keepaliveInterval) },
      },
      http: {
        http1MaxPendingRequests: limits.maxPendingRequests,
        http2MaxRequests: limits.maxRequests,
        maxRetries: limits.maxRetries,
        idleTimeout: common?.value.idleTimeout,
        maxRequestsPerConnection: common?.value.maxRequestsPerConnection ?? cluster.maxRequestsPerConnection,
      },
    },
    outlierDetection: outliers && {
      consecutive5xxErrors: outliers.consecutive5xx,
      interval: outliers.interval,
      baseEjectionTime: outliers.baseEjectionTime,
      maxEjectionPercent: outliers.maxEjectionPercent,
    },
  };
  const host = flowYaml(trafficPolicy)
    ? (patch.match.cluster?.service ?? patch.match.cluster?.name?.split('|').at(-1) ?? '*')
    : undefined;
  return { api: 'a DestinationRule', place: "as the DestinationRule's spec", fields: { host, trafficPolicy } };
}

function ofManager(manager: HttpConnectionManager, { match }: Patch): Native[] {
  const topology = {
    numTrustedProxies: manager.xffNumTrustedHops,
    forwardClientCertDetails: manager.forwardClientCertDetails,
  };
  const server = {
    value: manager.serverName,
    disabled: manager.serverHeaderTransformation === 'PASS_THROUGH' || undefined,
  };
  const [log, another] = manager.accessLog ?? [];
  const file = another || log?.filter || log?.typedConfig?.logFormat ? undefined : log?.typedConfig?.path;
  return [
    {
      ...IN_PROXY,
      fields: { gatewayTopology: match.context === 'GATEWAY' ? topology : undefined, proxyHeaders: { server } },
    },
    {
      ...IN_MESH,
      fields: {
        pathNormalization: { normalization: manager.mergeSlashes ? 'MERGE_SLASHES' : undefined },
        accessLogFile: file,
      },
    },
  ];
}

function ofFilter({ value, match }: Patch): Native | undefined {
  const config = value.typedConfig as Any | undefined;
  const kind = folderOf(configTypeOf(config));
  if (
    kind === 'listener.proxy_protocol' &&
    match.context === 'GATEWAY' &&
    Object.keys(config ?? {}).length === 1 &&
    !match.listener
  ) {
    return { ...IN_PROXY, fields: { gatewayTopology: { proxyProtocol: EMPTY } } };
  }
  if (kind === 'http.ext_authz') {
    return {
      api: 'an AuthorizationPolicy',
      place: "name the server under the mesh's extensionProviders, and as the policy's spec",
      fields: { action: 'CUSTOM', provider: { name: 'PROVIDER' }, rules: [{ to: [{ operation: { paths: ['/*'] } }] }] },
    };
  }
  const issuers = kind === 'http.jwt_authn' ? Object.values((config?.providers ?? {}) as Record<string, Fields>) : [];
  return issuers.length
    ? {
        api: 'a RequestAuthentication',
        place: "as the RequestAuthentication's spec",
        fields: { jwtRules: issuers.map(({ issuer }) => ({ issuer, jwksUri: 'URL' })) },
      }
    : undefined;
}

export function nativesOf(patch: Patch): Native[] {
  const merges = patch.operation === 'MERGE';
  const manager = merges && unpack(patch.value.typedConfig as Any | undefined, MANAGER_TYPE);
  const isOutbound = patch.match.context !== 'SIDECAR_INBOUND';
  return present([
    ofHeaders(patch),
    merges && isOutbound && patch.applyTo === 'HTTP_ROUTE' && ofRoute(patch.value),
    merges && patch.applyTo === 'CLUSTER' && ofCluster(patch),
    ...(manager ? ofManager(manager, patch) : []),
    !merges && ofFilter(patch),
  ]).filter(({ fields }) => flowYaml(fields));
}
