import { compareText, nonEmpty } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy, HttpConnectionManager } from '../../envoy/types.ts';
import type { Tracing } from '../../view/listener/telemetry.ts';

type CustomTag = Envoy<'envoy.type.tracing.v3.CustomTag'>;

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

function tagsOf({ settings, identity }: Tracing): CustomTag[] {
  const own = Object.entries(identity).map(([tag, value]) => from(field(identity, tag), { tag, literal: { value } }));
  const custom = Object.entries(settings.customTags ?? {}).flatMap(([tag, { literal, environment, header }]) =>
    (literal ?? environment ?? header)
      ? [from(field(settings.customTags, tag), { tag, literal, environment, requestHeader: header })]
      : [],
  );
  const standard =
    settings.enableIstioTags === false ? [] : from(field(settings, 'enableIstioTags'), [...own, ...DRY_RUN_TAGS]);
  return [...standard, ...custom].sort((a, b) => compareText(a.tag ?? '', b.tag ?? ''));
}

const tracingConfig = query('tracing', (_db, tracing: Tracing): HttpConnectionManager['tracing'] => {
  const { sampling = DEFAULT_SAMPLING_PERCENT, maxPathTagLength } = tracing.settings;
  return {
    clientSampling: ALL,
    ...from(field(tracing.settings, 'sampling'), {
      randomSampling: { value: sampling > 100 ? DEFAULT_SAMPLING_PERCENT : sampling },
    }),
    overallSampling: ALL,
    ...from(field(tracing.settings, 'maxPathTagLength'), { maxPathTagLength }),
    customTags: nonEmpty(tagsOf(tracing)),
  };
});

const REQUEST_IDS: HttpConnectionManager['requestIdExtension'] = {
  typedConfig: any('envoy.extensions.request_id.uuid.v3.UuidRequestIdConfig', { useRequestIdForTraceSampling: true }),
};

export function tracingFields(db: Database, tracing: Tracing | undefined): HttpConnectionManager {
  return {
    ...(tracing && from(field(tracing, 'settings'), { tracing: tracingConfig(db, tracing) })),
    requestIdExtension: REQUEST_IDS,
  };
}
