import type { Database } from '../../base/database.ts';
import { condition, field, from } from '../../base/origin.ts';
import { intern, query } from '../../base/query.ts';
import { meshSettings } from '../../mesh/settings.ts';
import type { Istio } from '../../resources/istio.ts';
import type { Context } from '../context.ts';
import type { ResolvedProxy } from '../proxy.ts';
import { appliesPodSettings } from '../proxy-config.ts';
import { type Collector, collectorOf, defaultProviders, type Provider, providerNamed } from './providers.ts';
import { isFor, type Side, sectionsOf, sideOf, type TelemetrySpec, telemetriesFor } from './selection.ts';
import { serviceNameOf } from './service-name.ts';

export type TracingEntry = Istio<'istio.telemetry.v1alpha1.Tracing'>;

/** Where spans go. */
export interface Tracer {
  readonly provider: Provider;
  readonly collector: Collector;
  /** Where a Dynatrace sampler gets its rates. */
  readonly samplerApi?: Collector;
}

export interface Tracing {
  /** None where the proxy's bootstrap has the tracer, if anything has. */
  readonly tracer?: Tracer;
  /** The Telemetry entries, merged. */
  readonly chosen?: TracingEntry;
  readonly settings: Istio<'istio.mesh.v1alpha1.Tracing'>;
  /** The tags that say who made a span. */
  readonly identity: Readonly<Record<string, string>>;
  readonly serviceName?: string;
  readonly isGateway?: boolean;
  /** Of Istio 1.x, since older proxies lack some settings. */
  readonly minorVersion?: number;
}

const NEWEST_MINOR = 29;

function tracerNamed(db: Database, name: string): Tracer | undefined {
  const provider = providerNamed(db, name);
  const service = provider?.zipkin ?? provider?.opentelemetry ?? provider?.datadog ?? provider?.skywalking;
  const collector = service && collectorOf(db, service);
  if (!provider || !collector) return undefined;
  const { dynatraceSampler: sampler, http } = provider.opentelemetry ?? {};
  if (!sampler) return { provider, collector };
  const samplerApi = sampler.httpService ? collectorOf(db, sampler.httpService) : http && collector;
  return samplerApi && { provider, collector, samplerApi };
}

/** None means no tracing. A field of a later entry replaces the earlier one whole. */
const choiceOf = query(
  'tracing choice',
  (db, specs: readonly TelemetrySpec[], side: Side): Pick<Tracing, 'tracer' | 'chosen'> | undefined => {
    const defaults = defaultProviders(db);
    const entries = specs.flatMap(({ tracing = [] }) => tracing);
    if (!entries.length && !defaults.tracing) {
      const mesh = meshSettings(db);
      return mesh.enableTracing ? from(condition(field(mesh, 'enableTracing')), { tracer: undefined }) : undefined;
    }
    const chosen: TracingEntry = Object.assign({}, ...entries.filter(({ match }) => isFor(side, match)));
    const name = chosen.providers ? chosen.providers[0]?.name : defaults.tracing?.[0];
    const tracer = name && !chosen.disableSpanReporting ? tracerNamed(db, name) : undefined;
    const sources = [chosen.providers ?? field(defaults, 'tracing'), sectionsOf(specs, 'tracing')];
    return tracer && { ...from(sources, { tracer }), chosen };
  },
);

function identityTags(proxy: ResolvedProxy): Tracing['identity'] {
  const { labels, metadata } = proxy;
  const tag = (name: string, fields: Readonly<Record<string, string>>, key: string, absent: string): object =>
    from(field(fields, key), { [name]: fields[key] || absent });
  return {
    ...tag('istio.canonical_revision', labels, 'service.istio.io/canonical-revision', 'latest'),
    ...tag('istio.canonical_service', labels, 'service.istio.io/canonical-name', 'unknown'),
    ...tag('istio.cluster_id', metadata, 'CLUSTER_ID', 'unknown'),
    ...tag('istio.mesh_id', metadata, 'MESH_ID', 'unknown'),
    ...from(field(proxy, 'namespace'), { 'istio.namespace': proxy.namespace }),
  };
}

function minorVersionOf({ metadata }: ResolvedProxy): number {
  return Math.min(Number(/^1\.(\d+)/.exec(metadata.ISTIO_VERSION ?? '')?.[1] ?? NEWEST_MINOR), NEWEST_MINOR);
}

export function tracingOf(db: Database, proxy: ResolvedProxy, context: Context): Tracing | undefined {
  const specs = telemetriesFor(db, proxy).map(({ spec }) => spec);
  const choice = choiceOf(db, specs, sideOf(context));
  if (!choice) return undefined;
  const { opentelemetry, datadog } = choice.tracer?.provider ?? {};
  return intern(db, {
    ...choice,
    settings: proxy.config.tracing ?? {},
    identity: identityTags(proxy),
    // The agent names the node, so a hand-written proxy container has no name that could be predicted.
    ...((opentelemetry ?? datadog) && appliesPodSettings(db, proxy) && serviceNameOf(proxy)),
    ...(choice.tracer && {
      isGateway: context === 'GATEWAY',
      ...from(condition(field(proxy.metadata, 'ISTIO_VERSION')), { minorVersion: minorVersionOf(proxy) }),
    }),
  });
}
