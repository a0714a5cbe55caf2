import { compareText, nonEmpty } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { condition, field, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy, HttpConnectionManager } from '../../envoy/types.ts';
import type { Tracer, Tracing, TracingEntry } from '../../view/telemetry/tracing.ts';
import { tracerConfig } from './tracers.ts';

type CustomTag = Envoy<'envoy.type.tracing.v3.CustomTag'>;
type TracingConfig = NonNullable<HttpConnectionManager['tracing']>;

const DEFAULT_SAMPLING_PERCENT = 1;
const ALL = { value: 100 };

const DRY_RUN_TAGS: readonly CustomTag[] = ['allow', 'deny'].flatMap((action) =>
  Object.entries({ name: 'effective_policy_id', result: 'engine_result' }).map(([tag, key]) => ({
    tag: `istio.authorization.dry_run.${action}_policy.${tag}`,
    metadata: {
      kind: { request: {} },
      metadataKey: { key: 'envoy.filters.http.rbac', path: [{ key: `istio_dry_run_${action}_shadow_${key}` }] },
    },
  })),
);

/** A Telemetry's tags replace those of the ProxyConfig. */
function customTags({ chosen, settings, minorVersion = 0 }: Tracing): CustomTag[] {
  const isChosen = Object.keys(chosen?.customTags ?? {}).length > 0;
  const tags: TracingEntry['customTags'] = isChosen ? chosen?.customTags : settings.customTags;
  return Object.entries(tags ?? {}).flatMap(([tag, { literal, environment, header, formatter }]) => {
    if (formatter ? minorVersion < 29 : !isChosen && !(literal ?? environment ?? header)) return [];
    const value = formatter && (formatter.value ?? '');
    return [from(field(tags, tag), { tag, literal, environment, requestHeader: header, value })];
  });
}

function tagsOf(tracing: Tracing): CustomTag[] {
  const { chosen, settings, identity } = tracing;
  const own = Object.entries(identity).map(([tag, value]) => from(field(identity, tag), { tag, literal: { value } }));
  const decider = chosen ?? settings;
  const standard =
    decider.enableIstioTags === false
      ? []
      : from(condition(field(decider, 'enableIstioTags')), [...own, ...DRY_RUN_TAGS]);
  return [...standard, ...customTags(tracing)].sort((a, b) => compareText(a.tag ?? '', b.tag ?? ''));
}

function sampling({ tracer, chosen, settings }: Tracing): TracingConfig {
  // A sampler of the tracer's own must see every request.
  if (tracer?.samplerApi) return from(tracer.provider, { randomSampling: ALL });
  const percent = chosen?.randomSamplingPercentage;
  if (percent !== undefined) {
    return from(field(chosen, 'randomSamplingPercentage'), { randomSampling: { value: percent || undefined } });
  }
  const { sampling: value = DEFAULT_SAMPLING_PERCENT } = settings;
  return from(field(settings, 'sampling'), {
    randomSampling: { value: value > 100 ? DEFAULT_SAMPLING_PERCENT : value },
  });
}

function tracerFields(tracer: Tracer, tracing: Tracing): TracingConfig {
  const { zipkin, opentelemetry, datadog, skywalking } = tracer.provider;
  const maxPathTagLength = (zipkin ?? opentelemetry ?? datadog)?.maxTagLength;
  return from([tracer.provider, field(tracing, 'tracer', 'minorVersion')], {
    provider: tracerConfig(tracer, tracing),
    spawnUpstreamSpan: tracing.isGateway || skywalking ? true : undefined,
    ...(maxPathTagLength && { maxPathTagLength }),
  });
}

const tracingConfig = query('tracing', (_db, tracing: Tracing): TracingConfig => {
  const { tracer, settings } = tracing;
  return {
    clientSampling: ALL,
    ...sampling(tracing),
    overallSampling: ALL,
    ...from(field(settings, 'maxPathTagLength'), { maxPathTagLength: settings.maxPathTagLength }),
    customTags: nonEmpty(tagsOf(tracing)),
    ...(tracer && tracerFields(tracer, tracing)),
  };
});

const requestIds = (useRequestIdForTraceSampling: boolean): HttpConnectionManager['requestIdExtension'] => ({
  typedConfig: any('envoy.extensions.request_id.uuid.v3.UuidRequestIdConfig', { useRequestIdForTraceSampling }),
});

const SAMPLING_BY_ID = requestIds(true);
const SAMPLING_BY_CHANCE = requestIds(false);

export function tracingFields(db: Database, tracing: Tracing | undefined): HttpConnectionManager {
  const chosen = tracing?.chosen;
  return {
    ...(tracing && from(field(tracing, 'tracer'), { tracing: tracingConfig(db, tracing) })),
    ...from([field(chosen, 'useRequestIdForTraceSampling'), chosen && condition(field(tracing, 'tracer'))], {
      requestIdExtension: chosen?.useRequestIdForTraceSampling === false ? SAMPLING_BY_CHANCE : SAMPLING_BY_ID,
    }),
  };
}
