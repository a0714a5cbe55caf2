// The part of a ProxyConfig's telemetry that is fixed when Envoy starts.
import { nonEmpty, present } from '../base/collections.ts';
import { any } from '../envoy/any.ts';
import type { Bootstrap, Cluster } from '../envoy/types.ts';
import { addressOf } from '../generate/address.ts';
import { LOG_SERVICE_CLUSTER } from '../generate/telemetry/access-log.ts';
import { datadogTracer, type TracerConfig, ZIPKIN_PATH, zipkinTracer } from '../generate/telemetry/tracers.ts';
import { histogramBuckets, remoteAddress } from '../resources/proxy-telemetry.ts';
import type { ResolvedProxy } from '../view/proxy.ts';
import type { ProxySettings } from '../view/proxy-config.ts';
import { serviceNameOf } from '../view/telemetry/service-name.ts';

const HTTP_OPTIONS = 'envoy.extensions.upstreams.http.v3.HttpProtocolOptions';
const METRICS_SERVICE_CLUSTER = 'envoy_metrics_service';

/** A service that asks for TLS gets a cluster with no endpoint, so that nothing is sent to it in the clear. */
function remoteCluster(
  name: string,
  service: ProxySettings['envoyMetricsService'],
  grpc: boolean,
): Cluster | undefined {
  const remote = remoteAddress(service?.address ?? '');
  if (!remote) return undefined;
  const lbEndpoints = [{ endpoint: { address: addressOf(remote.host, remote.port) } }];
  return {
    name,
    type: 'STRICT_DNS',
    dnsLookupFamily: 'V4_PREFERRED',
    respectDnsTtl: true,
    connectTimeout: '1s',
    loadAssignment: { clusterName: name, endpoints: service?.tlsSettings?.mode ? undefined : [{ lbEndpoints }] },
    typedExtensionProtocolOptions: grpc
      ? { [HTTP_OPTIONS]: any(HTTP_OPTIONS, { explicitHttpConfig: { http2ProtocolOptions: {} } }) }
      : undefined,
  };
}

function tracerOf({ tracing = {} }: ProxySettings, serviceName: string): [Cluster, TracerConfig] | [] {
  const { zipkin, datadog, tlsSettings } = tracing;
  const collectorCluster = zipkin ? 'zipkin' : 'datadog_agent';
  const cluster = remoteCluster(collectorCluster, { ...(zipkin ?? datadog), tlsSettings }, false);
  if (!cluster) return [];
  const tracer = zipkin
    ? zipkinTracer({ collectorCluster, collectorEndpoint: ZIPKIN_PATH })
    : datadogTracer({ collectorCluster, serviceName });
  return [cluster, tracer];
}

const METRICS_SINK = {
  name: 'envoy.stat_sinks.metrics_service',
  typedConfig: any('envoy.config.metrics.v3.MetricsServiceConfig', {
    transportApiVersion: 'V3',
    grpcService: { envoyGrpc: { clusterName: METRICS_SERVICE_CLUSTER } },
  }),
};

export function withTelemetry(bootstrap: Bootstrap, proxy: ResolvedProxy): Bootstrap {
  const { config, annotations } = proxy;
  const { serviceName } = serviceNameOf(proxy);
  const [tracerCluster, tracer] = tracerOf(config, serviceName);
  const metricsCluster = remoteCluster(METRICS_SERVICE_CLUSTER, config.envoyMetricsService, true);
  const clusters = [
    tracerCluster,
    metricsCluster,
    remoteCluster(LOG_SERVICE_CLUSTER, config.envoyAccessLogService, true),
  ];
  const buckets = histogramBuckets(annotations)?.map(([prefix, bounds]) => ({ match: { prefix }, buckets: bounds }));
  return {
    ...bootstrap,
    node: { ...bootstrap.node, cluster: serviceName },
    staticResources: {
      ...bootstrap.staticResources,
      clusters: [...(bootstrap.staticResources?.clusters ?? []), ...present(clusters)],
    },
    tracing: tracer && { http: tracer },
    statsSinks: metricsCluster && [METRICS_SINK],
    statsConfig: { ...bootstrap.statsConfig, histogramBucketSettings: nonEmpty(buckets) },
  };
}
