import { groupBy, sortedEntries, unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { condition, field, from } from '../../base/origin.ts';
import type { Istio } from '../../resources/istio.ts';
import { METRIC_NAMES } from '../../resources/metric-names.ts';
import { defaultProviders, providerNamed, withProviders } from './providers.ts';
import { isFor, type Side, sectionsOf, type TelemetrySpec } from './selection.ts';

type Entry = Istio<'istio.telemetry.v1alpha1.Metrics'>;
type Override = Istio<'istio.telemetry.v1alpha1.MetricsOverrides'>;

/** All that the overrides say about one metric. */
export interface MetricChange {
  /** One of Istio's own, such as `REQUEST_COUNT`, or a custom metric's name. */
  readonly metric: string;
  readonly disabled?: boolean;
  readonly tags: NonNullable<Override['tagOverrides']>;
}

/** What one Prometheus provider records on one side of a proxy. */
export interface Metering {
  readonly reportingInterval?: string;
  readonly changes: readonly MetricChange[];
}

function onlyMetric({ match }: Override): string | undefined {
  return match?.customMetric ?? (match?.metric === 'ALL_METRICS' ? undefined : match?.metric);
}

const turnsAllOff = (override: Override): boolean => override.disabled === true && onlyMetric(override) === undefined;

function changesOf(overrides: readonly Override[]): MetricChange[] {
  const pairs = overrides.flatMap((override) => {
    const only = onlyMetric(override);
    return (only === undefined ? Object.keys(METRIC_NAMES) : [only]).map((metric) => ({ metric, override }));
  });
  return sortedEntries(Object.fromEntries(groupBy(pairs, ({ metric }) => metric))).map(([metric, own]) => {
    const switched = own.findLast(({ override }) => override.disabled !== undefined)?.override;
    return {
      ...from(
        own.map(({ override }) => override.match),
        { metric },
      ),
      ...from(field(switched, 'disabled'), { disabled: switched?.disabled }),
      tags: own.reduce((tags, { override }) => Object.assign(tags, override.tagOverrides), {}),
    };
  });
}

/** Turning all metrics off lasts only until the next override, whatever that is about. */
function meteringOf(entries: readonly Entry[], side: Side): Metering | undefined {
  const overrides = entries.flatMap((entry) => entry.overrides ?? []).filter(({ match }) => isFor(side, match));
  if (overrides.slice(-1).some(turnsAllOff)) return undefined;
  const timed = entries.findLast(({ reportingInterval }) => reportingInterval);
  return {
    ...from(field(timed, 'reportingInterval'), { reportingInterval: timed?.reportingInterval }),
    changes: changesOf(overrides.filter((override) => !turnsAllOff(override))),
  };
}

/** The last entry decides which providers there are. Each then takes all the entries that are for it. */
export function meteringsOf(db: Database, specs: readonly TelemetrySpec[], side: Side): Metering[] {
  const defaults = defaultProviders(db);
  const entries = withProviders(
    specs.flatMap(({ metrics = [] }) => metrics),
    defaults.metrics ?? [],
  );
  return unique(entries.at(-1)?.[1] ?? defaults.metrics ?? [])
    .sort()
    .flatMap((name) => {
      const provider = providerNamed(db, name);
      const own = entries.filter(([, names]) => names.includes(name)).map(([entry]) => entry);
      const sources = [condition([field(defaults, 'metrics'), provider]), sectionsOf(specs, 'metrics')];
      return (provider?.prometheus && from(sources, meteringOf(own, side))) ?? [];
    });
}
