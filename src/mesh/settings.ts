import { unique, uniqueBy } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { GlassmeshError } from '../base/error.ts';
import { field, from, originsOf, recordOrigins, type Source } from '../base/origin.ts';
import { setting } from '../base/query.ts';
import { decode } from '../envoy/decode.ts';
import { isObject } from '../envoy/json.ts';
import { type Istio, istioSchema } from '../resources/istio.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import { SYSTEM_NAMESPACE } from '../resources/kinds.ts';
import { parseYaml } from '../resources/yaml.ts';
import { objects } from './objects.ts';

const MESH_CONFIG = 'istio.mesh.v1alpha1.MeshConfig';
const PROXY_CONFIG = 'istio.mesh.v1alpha1.ProxyConfig';
type MeshConfig = Istio<typeof MESH_CONFIG>;
type ProxyConfig = Istio<typeof PROXY_CONFIG>;

export type MeshSettings = MeshConfig & {
  readonly rootNamespace: string;
  readonly trustDomain: string;
  readonly connectTimeout: string;
  readonly defaultConfig: ProxyConfig;
};

export const SETTINGS_ID = `ConfigMap/${SYSTEM_NAMESPACE}/istio`;

const BUILT_IN: MeshSettings = {
  rootNamespace: SYSTEM_NAMESPACE,
  trustDomain: 'cluster.local',
  connectTimeout: '10s',
  dnsRefreshRate: '60s',
  protocolDetectionTimeout: '0s',
  proxyListenPort: 15001,
  proxyInboundListenPort: 15006,
  ingressClass: 'istio',
  ingressService: 'istio-ingressgateway',
  ingressControllerMode: 'STRICT',
  enableAutoMtls: true,
  enableTracing: true,
  enablePrometheusMerge: true,
  outboundTrafficPolicy: { mode: 'ALLOW_ANY' },
  localityLbSetting: { enabled: true },
  defaultServiceExportTo: ['*'],
  defaultVirtualServiceExportTo: ['*'],
  defaultDestinationRuleExportTo: ['*'],
  extensionProviders: [
    { name: 'prometheus', prometheus: {} },
    { name: 'stackdriver', stackdriver: {} },
    { name: 'envoy', envoyFileAccessLog: { path: '/dev/stdout' } },
  ],
  defaultConfig: {
    discoveryAddress: 'istiod.istio-system.svc:15012',
    controlPlaneAuthPolicy: 'MUTUAL_TLS',
    serviceCluster: 'istio-proxy',
    drainDuration: '45s',
    terminationDrainDuration: '5s',
    proxyAdminPort: 15000,
    statusPort: 15020,
    statNameLength: 189,
  },
};

/** The Helm chart writes the ConfigMap, so a user's own ConfigMap replaces what the chart would have set. */
const HELM: MeshSettings = { ...BUILT_IN, defaultProviders: { metrics: ['prometheus'] } };

/** Replaces each top-level field that `written` names. Decoding drops a zero value, which must still win over `base`. */
function overlay<Value extends object>(typeName: string, base: Value, written: unknown, decoded: Value): Value {
  const { byName } = istioSchema.message(typeName);
  const named = Object.entries(isObject(written) ? written : {}).filter(([, value]) => value !== null);
  const cleared = Object.fromEntries(named.map(([name]) => [byName.get(name)?.jsonName ?? name, undefined]));
  return { ...base, ...cleared, ...decoded };
}

function overlayProxyConfig(base: ProxyConfig, written: unknown, decoded: ProxyConfig): ProxyConfig {
  const merged = overlay(PROXY_CONFIG, base, written, decoded);
  const { forwardedClientCert, requestId, attemptCount, server, envoyDebugHeaders } = base.proxyHeaders ?? {};
  const inheritedHeaders = from(base.proxyHeaders, {
    forwardedClientCert,
    requestId,
    attemptCount,
    server,
    envoyDebugHeaders,
  });
  return {
    ...merged,
    serviceCluster: decoded.tracingServiceName === undefined ? merged.serviceCluster : undefined,
    proxyMetadata: decoded.proxyMetadata ? { ...base.proxyMetadata, ...decoded.proxyMetadata } : base.proxyMetadata,
    proxyHeaders: decoded.proxyHeaders ? { ...inheritedHeaders, ...decoded.proxyHeaders } : base.proxyHeaders,
  };
}

/** Lays a ProxyConfig, as parsed from YAML, over another. One that does not decode changes nothing. */
export function mergeProxyConfig(base: ProxyConfig, written: unknown, text?: Source): ProxyConfig {
  const { value, errors } = decode(istioSchema, PROXY_CONFIG, written);
  return errors.length ? base : overlayProxyConfig(base, written, parsedFrom(text, value as ProxyConfig));
}

/** Records origins in what was parsed from a field's text. */
function parsedFrom<Value>(text: Source, value: Value): Value {
  const [origin] = originsOf(text);
  return origin ? recordOrigins(value, origin.object, origin.path) : value;
}

function readSettings({ data }: ResourceOf<'ConfigMap'>): MeshSettings {
  let written: unknown;
  try {
    written = parseYaml(data?.mesh ?? '') ?? {};
  } catch (error) {
    if (!(error instanceof GlassmeshError)) throw error;
  }
  if (!isObject(written)) return BUILT_IN;
  const { value, errors } = decode(istioSchema, MESH_CONFIG, written);
  if (errors.length) return BUILT_IN;

  const decoded = parsedFrom(field(data, 'mesh'), value as MeshConfig);
  const writtenProxyConfig = written.defaultConfig ?? written.default_config;
  const providers = [...(decoded.extensionProviders ?? []).toReversed(), ...(BUILT_IN.extensionProviders ?? [])];
  return {
    ...overlay<MeshConfig>(MESH_CONFIG, BUILT_IN, written, decoded),
    rootNamespace: decoded.rootNamespace ?? BUILT_IN.rootNamespace,
    trustDomain: decoded.trustDomain ?? BUILT_IN.trustDomain,
    connectTimeout: decoded.connectTimeout ?? BUILT_IN.connectTimeout,
    trustDomainAliases: decoded.trustDomainAliases && unique(decoded.trustDomainAliases).sort(),
    extensionProviders: uniqueBy(providers, ({ name }) => name),
    defaultConfig: overlayProxyConfig(BUILT_IN.defaultConfig, writtenProxyConfig, decoded.defaultConfig ?? {}),
  };
}

// Nearly every query reads the settings, so they are parsed once for each version even where nothing is memoised.
const parsed = new WeakMap<object, MeshSettings>();

export const meshSettings = setting('mesh settings', (db): MeshSettings => {
  const configMap = objects('ConfigMap').get(db, SETTINGS_ID);
  if (!configMap) return HELM;
  const settings = parsed.get(configMap) ?? readSettings(configMap);
  parsed.set(configMap, settings);
  return settings;
});

export function rootNamespace(db: Database): string {
  return meshSettings(db).rootNamespace;
}
