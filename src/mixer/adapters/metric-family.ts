import { Counter, Gauge, Histogram } from 'prom-client';
import { boundsOf } from '../../resources/mixer/check-params.ts';
import type { MetricParams } from '../../resources/mixer/params.ts';
import type { Values } from '../api.ts';
import { MIXER_LIMITS } from '../limits.ts';

type Labels = Record<string, string>;

/** `istio_NAME`, unless a namespace is given; `-` for none. */
export function familyName({ namespace = 'istio', name, instanceName }: MetricParams): string {
  const whole = `${namespace === '-' ? '' : `${namespace || 'istio'}_`}${name || instanceName}`;
  return whole.replace(/\W/g, '_').replace(/^(?=\d)/, '_');
}

/** One of Prometheus' metrics, with a limit on its label sets. */
export class MetricFamily {
  readonly metric: Counter | Gauge | Histogram;
  readonly #labelNames: readonly string[];
  readonly #series = new Map<string, { readonly labels: Labels; expires: number }>();

  constructor(params: MetricParams) {
    const { kind, labelNames = [], description, buckets } = params;
    const name = familyName(params);
    const common = { name, help: description || name, labelNames, registers: [] };
    this.#labelNames = labelNames;
    if (kind === 'DISTRIBUTION')
      this.metric = new Histogram({ ...common, ...(buckets && { buckets: [...boundsOf(buckets)] }) });
    else this.metric = kind === 'GAUGE' ? new Gauge(common) : new Counter(common);
  }

  /** Returns whether there was room for its labels. If not, it counts under the value `overflow` for each. */
  record(dimensions: Values, value: number, expires: number): boolean {
    const values = this.#labelNames.map((name) => String(dimensions[name] ?? '').slice(0, MIXER_LIMITS.labelLength));
    const fits = this.#series.size < MIXER_LIMITS.labelSets || this.#series.has(JSON.stringify(values));
    const key = JSON.stringify(fits ? values : values.fill('overflow'));
    const series = this.#series.get(key) ?? {
      labels: Object.fromEntries(this.#labelNames.map((name, at) => [name, values[at] ?? ''])),
      expires,
    };
    series.expires = expires;
    this.#series.set(key, series);
    const { metric } = this;
    if (metric instanceof Histogram) metric.observe(series.labels, value);
    else if (metric instanceof Gauge) metric.set(series.labels, value);
    else metric.inc(series.labels, Math.max(0, value));
    return fits;
  }

  expire(now: number): void {
    for (const [key, { labels, expires }] of this.#series) {
      if (expires > now) continue;
      this.#series.delete(key);
      this.metric.remove(labels);
    }
  }
}
