import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import { any } from '../../envoy/any.ts';
import type { Filter, HttpConnectionManager, RouteConfiguration } from '../../envoy/types.ts';
import { isHttp2 } from '../../mesh/protocol.ts';
import type { Protocol } from '../../mesh/service.ts';
import type { IstioEnum } from '../../resources/istio.ts';
import type { HttpSettings } from '../../view/listener/settings.ts';
import { HTTP_PROXY_ROUTE } from '../../view/routes.ts';
import { PRESERVE_HEADER_CASE } from '../header-case.ts';
import { accessLogs } from '../telemetry/access-log.ts';
import { tracingFields } from '../telemetry/tracing.ts';
import { httpFilters } from './http-filters.ts';

/** What is particular to one chain's connection manager. */
export interface HttpEntry {
  readonly statPrefix: string;
  readonly protocol: Protocol;
  /** A name to fetch over RDS, or the routes themselves. */
  readonly routes: string | RouteConfiguration;
}

const OVER_ADS = { ads: {}, initialFetchTimeout: '0s', resourceApiVersion: 'V3' } as const;

const ALWAYS: HttpConnectionManager = {
  streamIdleTimeout: '0s',
  proxy100Continue: true,
  upgradeConfigs: [{ upgradeType: 'websocket' }],
};

function pathHandling(paths: HttpSettings['paths']): HttpConnectionManager {
  const { normalization } = paths;
  const decodes = normalization === 'DECODE_AND_MERGE_SLASHES';
  return from(paths, {
    normalizePath: normalization !== 'NONE',
    mergeSlashes: decodes || normalization === 'MERGE_SLASHES' || undefined,
    pathWithEscapedSlashesAction: decodes ? 'UNESCAPE_AND_FORWARD' : 'KEEP_UNCHANGED',
  });
}

function serverHeader({ headers, network }: HttpSettings): HttpConnectionManager {
  const { disabled, value } = headers.server ?? {};
  const usual = network.context === 'SIDECAR_OUTBOUND' ? undefined : 'istio-envoy';
  return from(
    field(headers, 'server'),
    disabled ? { serverHeaderTransformation: 'PASS_THROUGH' } : { serverName: value ?? usual },
  );
}

/** SANITIZE is Envoy's default. */
const certForwarding = (mode: IstioEnum<'istio.mesh.v1alpha1.ForwardClientCertDetails'>): HttpConnectionManager => ({
  forwardClientCertDetails: mode === 'SANITIZE' || mode === 'UNDEFINED' ? undefined : mode,
});

function inboundCallers({ headers }: HttpSettings): HttpConnectionManager {
  const { subject = true, cert, chain, dns = true, uri = true } = headers.setCurrentClientCertDetails ?? {};
  return {
    ...from(field(headers, 'forwardedClientCert'), certForwarding(headers.forwardedClientCert ?? 'APPEND_FORWARD')),
    ...from(field(headers, 'setCurrentClientCertDetails'), {
      setCurrentClientCertDetails: {
        subject,
        cert: cert || undefined,
        chain: chain || undefined,
        dns: dns || undefined,
        uri: uri || undefined,
      },
    }),
  };
}

function gatewayCallers({ topology }: HttpSettings): HttpConnectionManager {
  const mode = topology?.forwardClientCertDetails ?? 'SANITIZE_SET';
  const describesCert = mode === 'SANITIZE_SET' || mode === 'APPEND_FORWARD';
  return {
    ...from(field(topology, 'numTrustedProxies'), { xffNumTrustedHops: topology?.numTrustedProxies }),
    ...from(field(topology, 'forwardClientCertDetails'), {
      ...certForwarding(mode),
      setCurrentClientCertDetails: describesCert ? { subject: true, cert: true, dns: true, uri: true } : undefined,
    }),
  };
}

function http1Options(settings: HttpSettings, isProxy: boolean): HttpConnectionManager {
  const { headers, acceptsHttp10, network } = settings;
  const isSet = isProxy || acceptsHttp10 || headers.preserveHttp1HeaderCase || network.context === 'GATEWAY';
  if (!isSet) return {};
  return from([field(settings, 'acceptsHttp10'), field(headers, 'preserveHttp1HeaderCase')], {
    httpProtocolOptions: {
      allowAbsoluteUrl: isProxy || undefined,
      acceptHttp10: acceptsHttp10 || undefined,
      ...(headers.preserveHttp1HeaderCase && PRESERVE_HEADER_CASE),
    },
  });
}

/** The fields that all connection managers on one side of a proxy have in common. */
const common = query('connection manager defaults', (db, settings: HttpSettings): HttpConnectionManager => {
  const { network, headers, tracing } = settings;
  const { context, idleTimeout } = network;
  return {
    ...tracingFields(db, tracing),
    ...from(field(network, 'idleTimeout'), { commonHttpProtocolOptions: idleTimeout ? { idleTimeout } : undefined }),
    ...http1Options(settings, false),
    ...serverHeader(settings),
    accessLog: accessLogs(network.reporting.logging, 'http'),
    useRemoteAddress: context === 'GATEWAY',
    ...from(field(headers, 'requestId'), { generateRequestId: headers.requestId?.disabled ? false : undefined }),
    ...(context === 'GATEWAY' && gatewayCallers(settings)),
    ...(context === 'SIDECAR_INBOUND' && inboundCallers(settings)),
    ...pathHandling(settings.paths),
    ...from(field(headers, 'xForwardedPort'), { appendXForwardedPort: headers.xForwardedPort?.enabled || undefined }),
    ...ALWAYS,
  };
});

export function connectionManager(db: Database, entry: HttpEntry, settings: HttpSettings): Filter {
  const { statPrefix, protocol, routes } = entry;
  const { network, headers } = settings;
  const isProxy = routes === HTTP_PROXY_ROUTE;
  const use = isProxy ? 'proxy' : protocol === 'GRPC-Web' ? 'grpc-web' : 'plain';
  return {
    name: 'envoy.filters.network.http_connection_manager',
    typedConfig: any('envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager', {
      statPrefix,
      ...(typeof routes === 'string'
        ? { rds: { configSource: OVER_ADS, routeConfigName: routes } }
        : { routeConfig: routes }),
      httpFilters: httpFilters(db, network, headers, settings.tokenRules, use),
      ...common(db, settings),
      ...(isProxy && http1Options(settings, true)),
      http2ProtocolOptions: network.context === 'SIDECAR_INBOUND' && isHttp2(protocol) ? {} : undefined,
    }),
  };
}
