// What Istio installed in its own namespace, and rules of the time name without defining.
import { MIXER_VERSION } from './kinds.ts';
import type { MetricParams } from './params.ts';
import type { MixerResource } from './parts.ts';

const SIZES = { exponentialBuckets: { numFiniteBuckets: 8, scale: 1, growthFactor: 10 } };
const SECONDS = { explicitBuckets: { bounds: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10] } };

interface StandardMetric extends Pick<MetricParams, 'kind' | 'buckets'> {
  readonly name: string;
  readonly value: string;
}

export const STANDARD_METRICS: readonly StandardMetric[] = [
  { name: 'request_count', value: '1', kind: 'COUNTER' },
  { name: 'request_duration', value: 'response.duration', kind: 'DISTRIBUTION', buckets: SECONDS },
  { name: 'request_size', value: 'request.size', kind: 'DISTRIBUTION', buckets: SIZES },
  { name: 'response_size', value: 'response.size', kind: 'DISTRIBUTION', buckets: SIZES },
];

const DIMENSIONS = {
  source_service: 'source.service | "unknown"',
  source_version: 'source.labels["version"] | "unknown"',
  destination_service: 'destination.service | "unknown"',
  destination_version: 'destination.labels["version"] | "unknown"',
  response_code: 'response.code | 200',
  connection_mtls: 'connection.mtls',
};

const instanceName = (metric: string): string => metric.replace('_', '');

export function standardObject(kind: string, name: string, namespace: string): MixerResource | undefined {
  const head = { apiVersion: MIXER_VERSION, metadata: { name, namespace } };
  const metric = STANDARD_METRICS.find((each) => instanceName(each.name) === name);
  if (kind === 'metric' && metric) return { ...head, kind, spec: { value: metric.value, dimensions: DIMENSIONS } };
  if (kind !== 'prometheus' || name !== 'handler') return undefined;
  const metrics = STANDARD_METRICS.map(({ value: _, ...each }) => ({
    ...each,
    instanceName: `${instanceName(each.name)}.metric.${namespace}`,
    labelNames: Object.keys(DIMENSIONS),
  }));
  return { ...head, kind, spec: { metrics } };
}
