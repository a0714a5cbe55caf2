import { field, from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import type { Any } from '../../envoy/types.ts';
import type { NetworkSettings } from '../../view/listener/settings.ts';

interface StatsFilter {
  readonly name: string;
  readonly typedConfig: Any;
}

const statsFilter = (disableHostHeaderFallback?: true): StatsFilter => ({
  name: 'istio.stats',
  typedConfig: any('stats.PluginConfig', { disableHostHeaderFallback }),
});

const FOR_OWN_CALLS = statsFilter();
// Outside callers choose the Host header, so it must not become a metric's label.
const FOR_OTHERS_CALLS = statsFilter(true);

/** The filters behind Istio's standard metrics. They are the same as HTTP filters and as network filters. */
export function statsFilters({ context, reporting }: NetworkSettings): StatsFilter[] {
  const filter = context === 'SIDECAR_OUTBOUND' ? FOR_OWN_CALLS : FOR_OTHERS_CALLS;
  return Array(reporting.metricProviders).fill(from(field(reporting, 'metricProviders'), filter));
}
