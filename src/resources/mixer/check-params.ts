import { isIP } from 'node:net';
import type { Fields } from '../../envoy/json.ts';
import { quote, type Report } from '../report.ts';
import { searchFor } from './expression/functions.ts';
import type { BuiltInAdapter } from './kinds.ts';
import {
  type Buckets,
  LIST_DEFAULTS,
  type ListParams,
  millisecondsOf,
  type PrometheusParams,
  type QuotaParams,
  type StdioParams,
} from './params.ts';

export function checkPattern(pattern: string, report: Report): void {
  try {
    searchFor(pattern);
  } catch (error) {
    report.error(`cannot be used: ${(error as Error).message}`, { code: 'bad-regex' });
  }
}

export function isRange(text: string): boolean {
  const [, address = '', bits = '0'] = /^([^/%]*)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIP(address) === 4 ? 32 : 128);
}

function checkList(params: ListParams, report: Report): void {
  const { providerUrl, entryType, overrides } = params;
  report.each('overrides', overrides, (entry, at) => {
    if (entryType === 'REGEX') checkPattern(entry, at);
    if (entryType === 'IP_ADDRESSES' && !isRange(entry))
      at.error(`is ${quote(entry)}, which is no address or CIDR range`);
  });
  if (!providerUrl) return;
  const refresh = millisecondsOf(params.refreshInterval, LIST_DEFAULTS.refreshInterval);
  if (refresh < 1000) report.at('refreshInterval').error('must be at least 1s');
  if (millisecondsOf(params.ttl, LIST_DEFAULTS.ttl) < refresh)
    report.at('ttl').error(`must be at least the refreshInterval, ${refresh / 1000}s`);
}

function checkQuotas({ quotas }: QuotaParams, report: Report): void {
  report.each('quotas', quotas, ({ name, maxAmount, validDuration, bucketDuration, overrides }, at) => {
    if (quotas?.findIndex((each) => each.name === name) !== at.path.at(-1))
      at.at('name').error(`is ${quote(name)} again`, { code: 'duplicate-value' });
    if (maxAmount === undefined) at.missing('maxAmount');
    at.each('overrides', overrides, (each, inner) => each.maxAmount === undefined && inner.missing('maxAmount'));
    if (millisecondsOf(bucketDuration) > millisecondsOf(validDuration))
      at.at('bucketDuration').error('must not be longer than validDuration');
  });
}

export function boundsOf({ linearBuckets, exponentialBuckets, explicitBuckets }: Buckets): readonly number[] {
  const steps = Array.from(
    { length: ((linearBuckets ?? exponentialBuckets)?.numFiniteBuckets ?? -1) + 1 },
    (_, at) => at,
  );
  if (linearBuckets) return steps.map((at) => (linearBuckets.offset ?? 0) + at * linearBuckets.width);
  if (exponentialBuckets) return steps.map((at) => exponentialBuckets.scale * exponentialBuckets.growthFactor ** at);
  return explicitBuckets?.bounds ?? [];
}

function checkMetrics({ metrics }: PrometheusParams, report: Report): void {
  report.each('metrics', metrics, ({ kind, buckets, labelNames }, at) => {
    at.each('labelNames', labelNames, (label, inner) => {
      if (!/^(?!__)[a-zA-Z_]\w*$/.test(label) || (label === 'le' && kind === 'DISTRIBUTION'))
        inner.error(`is ${quote(label)}, which Prometheus does not take as a label`);
      if (labelNames?.indexOf(label) !== inner.path.at(-1))
        inner.error(`is ${quote(label)} again`, { code: 'duplicate-value' });
    });
    if (!buckets) return;
    const bounds = boundsOf(buckets);
    if (kind !== 'DISTRIBUTION') at.at('buckets').warn('is read only for a DISTRIBUTION', { code: 'no-effect' });
    if (Object.keys(buckets).length !== 1) at.at('buckets').error('needs exactly one kind of buckets');
    else if (!bounds.every((bound, index) => Number.isFinite(bound) && bound > (bounds[index - 1] ?? -Infinity)))
      at.at('buckets').error('must have bounds that rise');
  });
}

const FILE_FIELDS = ['outputPath', 'maxMegabytesBeforeRotation', 'maxDaysBeforeRotation', 'maxRotatedFiles'];
const NO_FILES = {
  code: 'not-implemented',
  note: 'no object can make Mixer write a file; entries go to standard output',
};

/** Fields that tuned what there is none of here. */
const IDLE: Readonly<Record<string, string>> = {
  validUseCount: 'proxies cache no verdict',
  cachingInterval: 'proxies cache no verdict',
  cachingUseCount: 'proxies cache no verdict',
  validDuration: 'proxies cache no verdict',
  minDeduplicationDuration: 'proxies never ask twice about one request',
  connectionPoolSize: 'all calls share one connection',
};

export function checkAdapterParams(adapter: BuiltInAdapter, params: Fields, report: Report): void {
  for (const name of Object.keys(params)) {
    if (IDLE[name]) report.at(name).add('info', `has no effect, since ${IDLE[name]}`, { code: 'no-effect' });
    if (FILE_FIELDS.includes(name)) report.at(name).warn('is not implemented', NO_FILES);
  }
  if (adapter === 'listchecker') checkList(params, report);
  if (adapter === 'memquota' || adapter === 'redisquota') checkQuotas(params, report);
  if (adapter === 'prometheus') checkMetrics(params, report);
  const { logStream } = params as StdioParams;
  if (logStream?.endsWith('FILE')) report.at('logStream').warn(`${logStream} is not implemented`, NO_FILES);
}
