import { type RecordedTags, SCOPE } from '../../adapt/metrics/tags.ts';
import { standardLabels } from './labels.ts';

/** The proxy that was scraped. */
export interface MetricsOwner {
  /** `workload:namespace:app:version`. */
  readonly unit?: string;
  readonly istioVersion?: string;
}

export const PROMETHEUS_TEXT = 'text/plain; version=0.0.4; charset=utf-8';

const RECORDED = `envoy_${SCOPE}_`;
const TYPE = '# TYPE ';
const LABEL = /\b(\w+)="((?:[^"\\]|\\.)*)"/g;

/** Values stay in their escaped form from here to the output. */
export function parseSample(
  line: string,
  prefix = RECORDED,
): { name: string; tags: Record<string, string>; value: number } {
  const [open, close] = [line.indexOf('{'), line.lastIndexOf('}')];
  const tags = [...line.slice(open, close).matchAll(LABEL)].map(([, name, value]) => [name, value]);
  return {
    name: line.slice(prefix.length, open),
    tags: Object.fromEntries(tags),
    value: Number(line.slice(close + 1)),
  };
}

function formatLabels(labels: Readonly<Record<string, string>>): string {
  return Object.entries(labels)
    .map(([name, value]) => `${name}="${value}"`)
    .join(',');
}

/** A message counter counts the calls that had some number of messages. */
function weightOf(name: string, { messages }: RecordedTags): number {
  return messages === undefined ? 1 : Number(messages.split(',')[name.startsWith('request') ? 0 : 1] || 0);
}

/**
 * Envoy's Prometheus text, with what the stand-in recorded turned into Istio's standard metrics.
 * Series that come to have the same labels are added up.
 */
export function withStandardMetrics(text: string, owner: MetricsOwner): string {
  const others: string[] = [];
  const families = new Map<string, Map<string, number>>();
  // A histogram has some twenty lines with the same tags.
  const labelsByTags = new Map<string, string>();
  let family = new Map<string, number>();
  for (const line of text.split('\n')) {
    if (line.startsWith(TYPE + RECORDED)) {
      const header = line.replace(RECORDED, 'istio_');
      family = families.get(header) ?? new Map();
      families.set(header, family);
    } else if (line.startsWith(RECORDED)) {
      const { name, tags, value } = parseSample(line);
      const { le, ...rest } = tags;
      const key = formatLabels(rest);
      const labels = labelsByTags.get(key) ?? formatLabels(standardLabels(rest, owner.unit));
      labelsByTags.set(key, labels);
      const series = `istio_${name}{${[labels, le && `le="${le}"`].filter(Boolean).join(',')}}`;
      family.set(series, (family.get(series) ?? 0) + value * weightOf(name, rest));
    } else if (line) {
      others.push(line);
    }
  }
  const standard = [...families].flatMap(([header, samples]) => [
    header,
    ...[...samples].map((each) => each.join(' ')),
  ]);
  const build = `istio_build{component="proxy",tag=${JSON.stringify(owner.istioVersion ?? 'unknown')}} 1`;
  return [...standard, `${TYPE}istio_build gauge`, build, ...others, ''].join('\n');
}
