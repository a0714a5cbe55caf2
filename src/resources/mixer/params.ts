// The parameters of the built-in adapters, as they are once read. Durations stay as they were written.
import { parseDuration } from '../../envoy/duration.ts';

/** In the order of their numbers. */
export const RPC_CODES = [
  'OK',
  'CANCELLED',
  'UNKNOWN',
  'INVALID_ARGUMENT',
  'DEADLINE_EXCEEDED',
  'NOT_FOUND',
  'ALREADY_EXISTS',
  'PERMISSION_DENIED',
  'RESOURCE_EXHAUSTED',
  'FAILED_PRECONDITION',
  'ABORTED',
  'OUT_OF_RANGE',
  'UNIMPLEMENTED',
  'INTERNAL',
  'UNAVAILABLE',
  'DATA_LOSS',
  'UNAUTHENTICATED',
] as const;

export const LOG_LEVELS = ['INFO', 'WARNING', 'ERROR'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

export interface DenierParams {
  readonly status?: { readonly code?: number | string; readonly message?: string };
}

export interface ListParams {
  readonly providerUrl?: string;
  readonly refreshInterval?: string;
  readonly ttl?: string;
  readonly overrides?: readonly string[];
  readonly entryType?: 'STRINGS' | 'CASE_INSENSITIVE_STRINGS' | 'IP_ADDRESSES' | 'REGEX';
  readonly blacklist?: boolean;
}

interface LimitParams {
  readonly maxAmount?: number;
  readonly validDuration?: string;
}

export interface QuotaLimits extends LimitParams {
  readonly name: string;
  readonly overrides?: readonly (LimitParams & { readonly dimensions?: Readonly<Record<string, string>> })[];
  readonly bucketDuration?: string;
  readonly rateLimitAlgorithm?: 'FIXED_WINDOW' | 'ROLLING_WINDOW';
}

export interface QuotaParams {
  readonly quotas?: readonly QuotaLimits[];
  readonly redisServerUrl?: string;
}

export interface Buckets {
  readonly linearBuckets?: { readonly numFiniteBuckets: number; readonly width: number; readonly offset?: number };
  readonly exponentialBuckets?: {
    readonly numFiniteBuckets: number;
    readonly growthFactor: number;
    readonly scale: number;
  };
  readonly explicitBuckets?: { readonly bounds: readonly number[] };
}

export interface MetricParams {
  readonly namespace?: string;
  readonly name?: string;
  readonly instanceName: string;
  readonly description?: string;
  readonly kind: 'GAUGE' | 'COUNTER' | 'DISTRIBUTION';
  readonly labelNames?: readonly string[];
  readonly buckets?: Buckets;
}

export interface PrometheusParams {
  readonly metrics?: readonly MetricParams[];
  readonly metricsExpirationPolicy?: { readonly metricsExpiryDuration?: string };
}

export interface StdioParams {
  readonly logStream?: string;
  readonly severityLevels?: Readonly<Record<string, LogLevel>>;
  readonly metricLevel?: LogLevel;
  readonly outputLevel?: LogLevel;
  readonly outputAsJson?: boolean;
}

export const millisecondsOf = (duration: string | undefined, otherwise = 0): number =>
  duration === undefined ? otherwise : Number(parseDuration(duration) ?? 0n) / 1e6;

export const LIST_DEFAULTS = { refreshInterval: 60_000, ttl: 300_000 } as const;

/** `HOST:PORT`, or a URL with the scheme `redis` or `rediss`. */
export function redisUrl(text: string): URL | undefined {
  const written = text.includes('://') ? text : `redis://${text}`;
  const url = URL.canParse(written) ? new URL(written) : undefined;
  // A user name and a password are percent-decoded.
  if (/%(?![\da-f]{2})/i.test(text)) return undefined;
  return url?.hostname && /^rediss?:$/.test(url.protocol) && /^(\/\d*)?$/.test(url.pathname) ? url : undefined;
}
