// The files of Mixer 0.1.
import type { Fields } from '../../envoy/json.ts';
import { choice, list, text } from '../../resources/kubernetes-shapes.ts';
import type { Buckets } from '../../resources/mixer/params.ts';
import {
  anything,
  buckets,
  count,
  duration,
  EXPRESSION,
  fields,
  flag,
  mapOf,
  SPEC_SHAPES,
} from '../../resources/mixer/shapes.ts';
import type { Shape } from '../../resources/shape.ts';

export type Expressions = Readonly<Record<string, string>>;

export interface FirstAspect {
  readonly kind: string;
  readonly adapter?: string;
  readonly params?: Fields;
}

interface FirstAdapter {
  readonly name?: string;
  readonly kind?: string;
  readonly impl: string;
  readonly params?: Fields;
}

export interface FirstRule {
  readonly selector?: string;
  readonly aspects?: readonly FirstAspect[];
  readonly rules?: readonly FirstRule[];
}

interface FirstMetric {
  readonly name: string;
  readonly kind: string;
  readonly description?: string;
  readonly buckets?: Buckets;
}

export interface FirstFile {
  readonly subject?: string;
  readonly rules?: readonly FirstRule[];
  readonly adapters?: readonly FirstAdapter[];
  readonly metrics?: readonly FirstMetric[];
}

const expressions = mapOf(EXPRESSION);
const log = { descriptorName: text, templateExpressions: expressions, labels: expressions };

export const ASPECT_PARAMS: Readonly<Record<string, Shape>> = {
  denials: fields({}),
  lists: fields({ blacklist: flag, checkExpression: EXPRESSION }, 'checkExpression'),
  quotas: fields(
    {
      quotas: list(
        fields(
          { descriptorName: text, maxAmount: count, expiration: duration, labels: expressions },
          'descriptorName',
          'maxAmount',
        ),
      ),
    },
    'quotas',
  ),
  metrics: fields(
    {
      metrics: list(
        fields({ descriptorName: text, value: EXPRESSION, labels: expressions }, 'descriptorName', 'value'),
      ),
    },
    'metrics',
  ),
  'access-logs': fields({ logName: text, log: fields(log) }, 'log'),
  'application-logs': fields(
    { logName: text, logs: list(fields({ ...log, severity: EXPRESSION, timestamp: EXPRESSION, timeFormat: text })) },
    'logs',
  ),
};

/** Each with the aspects that it serves. The first for an aspect is its default. */
export const IMPLEMENTATIONS: Readonly<
  Record<string, { readonly aspects: readonly string[]; readonly params: Shape }>
> = {
  denyChecker: { aspects: ['denials'], params: fields({ error: SPEC_SHAPES.denier.properties?.status as Shape }) },
  genericListChecker: { aspects: ['lists'], params: fields({ listEntries: list(text) }) },
  ipListChecker: {
    aspects: ['lists'],
    params: fields({ providerUrl: text, refreshInterval: duration, ttl: duration }, 'providerUrl'),
  },
  memQuota: {
    aspects: ['quotas'],
    params: { ...fields({}), unread: new Set(['minDeduplicationDuration', 'min_deduplication_duration']) },
  },
  redisQuota: {
    aspects: ['quotas'],
    params: { ...fields({ redisServerUrl: text }, 'redisServerUrl'), unread: 'all others' },
  },
  prometheus: { aspects: ['metrics'], params: fields({}) },
  stdioLogger: {
    aspects: ['access-logs', 'application-logs'],
    params: fields({ logStream: choice('STDOUT', 'STDERR') }),
  },
};

const aspect = fields({ kind: choice(...Object.keys(ASPECT_PARAMS)), adapter: text, params: anything }, 'kind');

const rule = (depth: number): Shape =>
  fields({ selector: EXPRESSION, aspects: list(aspect), ...(depth > 0 && { rules: list(rule(depth - 1)) }) });

export const FIRST_FILE: Shape = {
  ...fields({
    subject: text,
    rules: list(rule(4)),
    adapters: list(fields({ name: text, kind: text, impl: text, params: anything }, 'impl')),
    metrics: list({
      ...fields(
        { name: text, kind: choice('GAUGE', 'COUNTER', 'DISTRIBUTION'), description: text, buckets },
        'name',
        'kind',
      ),
      unread: 'all others',
    }),
  }),
  // These only declare types, which follow from the expressions.
  unread: new Set(['revision', 'manifests', 'quotas', 'logs']),
};
