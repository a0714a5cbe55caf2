import { byIdentity } from '../base/cached.ts';
import { any, unpack } from '../envoy/any.ts';
import type { HttpConnectionManager } from '../envoy/types.ts';

type Tracing = NonNullable<HttpConnectionManager['tracing']>;

const TRACER = 'envoy.config.trace.v3.OpenTelemetryConfig';
const REQUEST_IDS = 'envoy.extensions.request_id.uuid.v3.UuidRequestIdConfig';
const SAMPLERS = 'envoy.extensions.tracers.opentelemetry.samplers.v3';

const withParentFirst = byIdentity((tracing: Tracing): Tracing => {
  const tracer = unpack(tracing.provider?.typedConfig, TRACER);
  const percent = tracing.randomSampling ? (tracing.randomSampling.value ?? 0) : 100;
  if (!tracer || tracer.sampler || percent >= 100) return tracing;
  const samplingPercentage = { numerator: Math.round(percent * 10_000) || undefined, denominator: 'MILLION' } as const;
  const wrappedSampler = {
    name: 'envoy.tracers.opentelemetry.samplers.trace_id_ratio_based',
    typedConfig: any(`${SAMPLERS}.TraceIdRatioBasedSamplerConfig`, { samplingPercentage }),
  };
  const sampler = {
    name: 'envoy.tracers.opentelemetry.samplers.parent_based',
    typedConfig: any(`${SAMPLERS}.ParentBasedSamplerConfig`, { wrappedSampler }),
  };
  return {
    ...tracing,
    randomSampling: { value: 100 },
    provider: { ...tracing.provider, typedConfig: any(TRACER, { ...tracer, sampler }) },
  };
});

/**
 * Istio's proxy continues every OpenTelemetry trace that its caller has sampled. From 1.39, Envoy also draws its own
 * lot, which would cut most traces short. So Envoy's lot always wins, and the tracer draws one for new traces alone.
 */
export function followingCallers(manager: HttpConnectionManager): HttpConnectionManager {
  const tracing = manager.tracing && withParentFirst(manager.tracing);
  if (tracing === manager.tracing) return manager;
  // Marked as sampled, each request's id would make a Zipkin tracer further on trace it too.
  const ids = { ...unpack(manager.requestIdExtension?.typedConfig, REQUEST_IDS), packTraceReason: false };
  return { ...manager, tracing, requestIdExtension: { typedConfig: any(REQUEST_IDS, ids) } };
}
