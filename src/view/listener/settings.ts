import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import { intern, setting } from '../../base/query.ts';
import { formatDuration, parseDuration } from '../../envoy/duration.ts';
import { type MeshSettings, meshSettings } from '../../mesh/settings.ts';
import type { Context } from '../context.ts';
import { servesAnnotations } from '../gateway.ts';
import { metadataFlag, type ResolvedProxy } from '../proxy.ts';
import type { ProxySettings } from '../proxy-config.ts';
import { type TokenRule, tokenRulesOf } from '../security/authentication.ts';
import { type Authorization, authorizationOf } from '../security/authorization.ts';
import { type Reporting, reportingOf } from '../telemetry/reporting.ts';
import { type Tracing, tracingOf } from '../telemetry/tracing.ts';

/** What shapes every listener and network filter on one side of a proxy. Most proxies share it. */
export interface NetworkSettings {
  readonly context: Context;
  readonly reporting: Reporting;
  readonly idleTimeout?: string;
  readonly detectionTimeout?: string;
  readonly balancesExactly: boolean;
  readonly authorization?: Authorization;
  /** It has the filters that Ingress annotations turn on. */
  readonly servesAnnotations?: boolean;
}

/** What shapes every HTTP connection manager on one side of a proxy. Its tracing tags make it one workload's own. */
export interface HttpSettings {
  readonly network: NetworkSettings;
  readonly headers: NonNullable<ProxySettings['proxyHeaders']>;
  readonly topology?: ProxySettings['gatewayTopology'];
  readonly paths: NonNullable<MeshSettings['pathNormalization']>;
  readonly acceptsHttp10: boolean;
  readonly tokenRules?: readonly TokenRule[];
  readonly tracing?: Tracing;
}

/** The ports to which the pod's traffic is redirected. Without an outbound one, sidecars get no listeners at all. */
export const capturePorts = setting('capture ports', (db) => {
  const mesh = meshSettings(db);
  return {
    ...from(field(mesh, 'proxyListenPort'), { outbound: mesh.proxyListenPort ?? 0 }),
    ...from(field(mesh, 'proxyInboundListenPort'), { inbound: mesh.proxyInboundListenPort ?? 0 }),
    ...from(field(mesh, 'proxyHttpPort'), { httpProxy: mesh.proxyHttpPort ?? 0 }),
  };
});

const meshWide = setting('listener defaults', (db) => {
  const mesh = meshSettings(db);
  return {
    detection: from(field(mesh, 'protocolDetectionTimeout'), { detectionTimeout: mesh.protocolDetectionTimeout }),
    paths: mesh.pathNormalization ?? {},
  };
});

function networkSettingsOf(db: Database, proxy: ResolvedProxy, context: Context): NetworkSettings {
  const { metadata } = proxy;
  const idle = metadata.IDLE_TIMEOUT ? parseDuration(metadata.IDLE_TIMEOUT) : undefined;
  const balance = `${context === 'SIDECAR_INBOUND' ? 'IN' : 'OUT'}BOUND_LISTENER_EXACT_BALANCE`;
  return intern(db, {
    context,
    reporting: reportingOf(db, proxy, context),
    ...meshWide(db).detection,
    ...from(field(metadata, 'IDLE_TIMEOUT'), { idleTimeout: idle === undefined ? undefined : formatDuration(idle) }),
    ...from(field(metadata, balance), { balancesExactly: metadataFlag(proxy, balance) }),
    authorization: context === 'SIDECAR_OUTBOUND' ? undefined : authorizationOf(db, proxy),
    servesAnnotations: (context === 'GATEWAY' && servesAnnotations(db, proxy.labels)) || undefined,
  });
}

export function httpSettingsOf(db: Database, proxy: ResolvedProxy, context: Context): HttpSettings {
  return intern(db, {
    network: networkSettingsOf(db, proxy, context),
    headers: proxy.config.proxyHeaders ?? {},
    topology: context === 'GATEWAY' ? proxy.config.gatewayTopology : undefined,
    paths: meshWide(db).paths,
    ...from(field(proxy.metadata, 'HTTP10'), { acceptsHttp10: proxy.metadata.HTTP10 === '1' }),
    tokenRules: context === 'SIDECAR_OUTBOUND' ? undefined : tokenRulesOf(db, proxy),
    tracing: tracingOf(db, proxy, context),
  });
}
