import { nonEmpty, present } from '../../base/collections.ts';
import { field, from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy, TypedExtensionConfig } from '../../envoy/types.ts';
import type { Collector, Provider } from '../../view/telemetry/providers.ts';
import type { Tracer, Tracing } from '../../view/telemetry/tracing.ts';
import { clusterOf, grpcService, headerOf, hostAndPath, httpService } from './collector.ts';

export type TracerConfig = Envoy<'envoy.config.trace.v3.Tracing.Http'>;
type ZipkinConfig = Envoy<'envoy.config.trace.v3.ZipkinConfig'>;
type OpenTelemetry = NonNullable<Provider['opentelemetry']>;

export const ZIPKIN_PATH = '/api/v2/spans';

const OTEL = 'envoy.tracers.opentelemetry';
const OTEL_TYPES = 'envoy.extensions.tracers.opentelemetry';

const DETECTORS = {
  environment: any(`${OTEL_TYPES}.resource_detectors.v3.EnvironmentResourceDetectorConfig`, {}),
  dynatrace: any(`${OTEL_TYPES}.resource_detectors.v3.DynatraceResourceDetectorConfig`, {}),
};

export const zipkinTracer = (config: ZipkinConfig): TracerConfig => ({
  name: 'envoy.tracers.zipkin',
  typedConfig: any('envoy.config.trace.v3.ZipkinConfig', {
    collectorEndpointVersion: 'HTTP_JSON',
    traceId128bit: true,
    sharedSpanContext: false,
    ...config,
  }),
});

export const datadogTracer = (config: Envoy<'envoy.config.trace.v3.DatadogConfig'>): TracerConfig => ({
  name: 'envoy.tracers.datadog',
  typedConfig: any('envoy.config.trace.v3.DatadogConfig', config),
});

function zipkinConfig(zipkin: NonNullable<Provider['zipkin']>, collector: Collector, minor: number): ZipkinConfig {
  const { path = ZIPKIN_PATH, timeout = '5s', headers, enable64bitTraceId, traceContextOption } = zipkin;
  return {
    traceId128bit: !enable64bitTraceId || undefined,
    traceContextOption: minor >= 28 ? traceContextOption : undefined,
    ...(minor >= 29
      ? { collectorService: httpService(collector, `http://${collector.host}${path}`, { timeout, headers }) }
      : { collectorCluster: clusterOf(collector), collectorEndpoint: path, collectorHostname: collector.host }),
  };
}

function dynatraceSampler({ dynatraceSampler = {}, http }: OpenTelemetry, api: Collector): TypedExtensionConfig {
  const { tenant, clusterId, rootSpansPerMinute, httpService: own } = dynatraceSampler;
  const options = own ? (own.http ?? {}) : { ...http, path: 'api/v2/samplingConfiguration' };
  return {
    name: `${OTEL}.samplers.dynatrace`,
    typedConfig: any(`${OTEL_TYPES}.samplers.v3.DynatraceSamplerConfig`, {
      tenant,
      clusterId,
      rootSpansPerMinute,
      httpService: httpService(api, hostAndPath(api, options.path), options),
    }),
  };
}

function openTelemetryConfig(
  settings: OpenTelemetry,
  { collector, samplerApi }: Tracer,
): Envoy<'envoy.config.trace.v3.OpenTelemetryConfig'> {
  const { http, grpc: { timeout, initialMetadata } = {}, resourceDetectors } = settings;
  const detectors = (['environment', 'dynatrace'] as const).map(
    (kind) => resourceDetectors?.[kind] && { name: `${OTEL}.resource_detectors.${kind}`, typedConfig: DETECTORS[kind] },
  );
  return {
    ...(http
      ? { httpService: httpService(collector, hostAndPath(collector, http.path), http) }
      : { grpcService: { ...grpcService(collector), timeout, initialMetadata: initialMetadata?.map(headerOf) } }),
    resourceDetectors: nonEmpty(present(detectors)),
    sampler: samplerApi && dynatraceSampler(settings, samplerApi),
  };
}

export function tracerConfig(tracer: Tracer, tracing: Tracing): TracerConfig {
  const { provider, collector } = tracer;
  const named = from(field(tracing, 'serviceName'), { serviceName: tracing.serviceName });
  if (provider.zipkin) return zipkinTracer(zipkinConfig(provider.zipkin, collector, tracing.minorVersion ?? 0));
  if (provider.datadog) {
    return datadogTracer({ collectorCluster: clusterOf(collector), ...named, collectorHostname: collector.host });
  }
  if (provider.opentelemetry) {
    const config = { ...named, ...openTelemetryConfig(provider.opentelemetry, tracer) };
    return { name: OTEL, typedConfig: any('envoy.config.trace.v3.OpenTelemetryConfig', config) };
  }
  return {
    name: 'envoy.tracers.skywalking',
    typedConfig: any('envoy.config.trace.v3.SkyWalkingConfig', { grpcService: grpcService(collector) }),
  };
}
