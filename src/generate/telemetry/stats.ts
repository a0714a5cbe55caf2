import { byIdentity } from '../../base/cached.ts';
import { nonEmpty, sortedEntries } from '../../base/collections.ts';
import { field, from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import type { Any, Envoy } from '../../envoy/types.ts';
import { prometheusName } from '../../resources/metric-names.ts';
import type { NetworkSettings } from '../../view/listener/settings.ts';
import type { Metering, MetricChange } from '../../view/telemetry/metrics.ts';

interface StatsFilter {
  readonly name: string;
  readonly typedConfig: Any;
}

function metricConfig(change: MetricChange): Envoy<'stats.MetricConfig'> {
  const { metric, disabled, tags } = change;
  const removed = sortedEntries(tags).filter(([, { operation }]) => operation === 'REMOVE');
  const set = sortedEntries(tags)
    .filter(([, { operation }]) => operation !== 'REMOVE')
    .map(([name, tag]) => from(tag, { [name]: tag.value ?? '' }));
  return {
    dimensions: set.length ? Object.assign({}, ...set) : undefined,
    ...from(field(change, 'metric'), { name: prometheusName(metric) || undefined }),
    ...from(
      removed.map(([, tag]) => tag),
      { tagsToRemove: nonEmpty(removed.map(([name]) => name)) },
    ),
    ...from(field(change, 'disabled'), { drop: disabled || undefined }),
  };
}

function statsFilter(metering: Metering, isCalledByOthers: boolean): StatsFilter {
  return from(field(metering, 'changes'), {
    name: 'istio.stats',
    typedConfig: any('stats.PluginConfig', {
      // Outside callers choose the Host header, so it must not become a metric's label.
      disableHostHeaderFallback: isCalledByOthers || undefined,
      ...from(field(metering, 'reportingInterval'), { tcpReportingDuration: metering.reportingInterval }),
      metrics: nonEmpty(metering.changes.map(metricConfig)),
    }),
  });
}

const forOwnCalls = byIdentity((metering: Metering) => statsFilter(metering, false));
const forOthersCalls = byIdentity((metering: Metering) => statsFilter(metering, true));

/** The filters behind Istio's standard metrics. They are the same as HTTP filters and as network filters. */
export function statsFilters({ context, reporting }: NetworkSettings): StatsFilter[] {
  return reporting.meterings.map(context === 'SIDECAR_OUTBOUND' ? forOwnCalls : forOthersCalls);
}
