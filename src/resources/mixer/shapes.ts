// The fields of Mixer's kinds, and of the parameters of its adapters and templates.
import { parseDuration } from '../../envoy/duration.ts';
import { choice, list, record, text } from '../kubernetes-shapes.ts';
import type { Shape } from '../shape.ts';
import { mustBe } from '../syntax.ts';
import type { MixerKind } from './kinds.ts';
import { LOG_LEVELS, RPC_CODES, redisUrl } from './params.ts';

export const fields = (properties: Readonly<Record<string, Shape>>, ...required: string[]): Shape =>
  record(properties, '', ...required);
export const mapOf = (values: Shape): Shape => ({ type: 'object', additionalProperties: values });

export const flag: Shape = { type: 'boolean' };
const number: Shape = { type: 'number' };
export const count: Shape = { type: 'integer', minimum: 0, maximum: Number.MAX_SAFE_INTEGER };
export const anything: Shape = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
export const duration: Shape = {
  type: 'string',
  syntax: (value) => ((parseDuration(value) ?? -1n) >= 0n ? undefined : mustBe(value, 'a duration such as 5s')),
};

export const EXPRESSION: Shape = { type: 'string', isExpression: true };
const expressions = mapOf(EXPRESSION);

const MOST_BUCKETS = 100;

const headerOperations = list(
  fields({ name: text, values: list(EXPRESSION), operation: choice('REPLACE', 'REMOVE', 'APPEND') }, 'name'),
);
const limit = { maxAmount: count, validDuration: duration };
const dimensions = mapOf(EXPRESSION);
const monitored = { monitoredResourceType: EXPRESSION, monitoredResourceDimensions: expressions };
const level = choice(...LOG_LEVELS);
const numFiniteBuckets: Shape = { type: 'integer', minimum: 1, maximum: MOST_BUCKETS };
export const buckets = fields({
  linearBuckets: fields({ numFiniteBuckets, width: number, offset: number }, 'numFiniteBuckets', 'width'),
  exponentialBuckets: fields(
    { numFiniteBuckets, growthFactor: number, scale: number },
    'numFiniteBuckets',
    'growthFactor',
    'scale',
  ),
  explicitBuckets: fields({ bounds: list(number, { minItems: 1, maxItems: MOST_BUCKETS }) }, 'bounds'),
});
const code: Shape = {
  'x-kubernetes-int-or-string': true,
  minimum: 0,
  maximum: RPC_CODES.length - 1,
  syntax: (name) =>
    RPC_CODES.some((each) => each === name) ? undefined : mustBe(name, 'a gRPC code such as 7 or PERMISSION_DENIED'),
};
const providerUrl: Shape = {
  type: 'string',
  syntax: (url) => (!url || (URL.canParse(url) && /^https?:/i.test(url)) ? undefined : 'must be an http or https URL'),
};
const redisServerUrl: Shape = {
  type: 'string',
  secret: true,
  syntax: (url) =>
    redisUrl(url) ? undefined : 'must be HOST:PORT, or a redis:// or rediss:// URL with %25 for each percent sign',
};
const clause = mapOf(fields({ exact: text, prefix: text, regex: text }));

export const SPEC_SHAPES: Readonly<Record<MixerKind, Shape>> = {
  rule: fields({
    match: EXPRESSION,
    actions: list(fields({ handler: text, instances: list(text), name: text }, 'handler')),
    requestHeaderOperations: headerOperations,
    responseHeaderOperations: headerOperations,
    sampling: anything,
  }),
  handler: fields({ compiledAdapter: text, adapter: text, params: anything, connection: anything }),
  instance: fields({ compiledTemplate: text, template: text, params: anything, attributeBindings: mapOf(text) }),
  QuotaSpec: fields({
    rules: list(
      fields({ match: list(fields({ clause })), quotas: list(fields({ quota: text, charge: count }, 'quota')) }),
    ),
  }),
  QuotaSpecBinding: fields(
    {
      services: list(fields({ name: text, namespace: text, domain: text, service: text, labels: mapOf(text) })),
      quotaSpecs: list(fields({ name: text, namespace: text }, 'name')),
    },
    'services',
    'quotaSpecs',
  ),
  denier: fields({
    status: fields({ code, message: { type: 'string', maxLength: 1024 } }),
    validDuration: duration,
    validUseCount: count,
  }),
  listchecker: fields({
    providerUrl,
    refreshInterval: duration,
    ttl: duration,
    cachingInterval: duration,
    cachingUseCount: count,
    overrides: list(text),
    entryType: choice('STRINGS', 'CASE_INSENSITIVE_STRINGS', 'IP_ADDRESSES', 'REGEX'),
    blacklist: flag,
  }),
  memquota: fields({
    quotas: list(fields({ name: text, ...limit, overrides: list(fields({ dimensions, ...limit })) }, 'name')),
    minDeduplicationDuration: duration,
  }),
  redisquota: fields(
    {
      quotas: list(
        fields(
          {
            name: text,
            ...limit,
            bucketDuration: duration,
            rateLimitAlgorithm: choice('FIXED_WINDOW', 'ROLLING_WINDOW'),
            overrides: list(fields({ dimensions, ...limit })),
          },
          'name',
        ),
      ),
      redisServerUrl,
      connectionPoolSize: count,
    },
    'redisServerUrl',
  ),
  prometheus: fields({
    metrics: list(
      fields(
        {
          namespace: text,
          name: text,
          instanceName: text,
          description: text,
          kind: choice('GAUGE', 'COUNTER', 'DISTRIBUTION'),
          labelNames: list(text),
          buckets,
        },
        'instanceName',
        'kind',
      ),
    ),
    metricsExpirationPolicy: fields({ metricsExpiryDuration: duration, expiryCheckIntervalDuration: duration }),
  }),
  stdio: fields({
    logStream: choice('STDOUT', 'STDERR', 'FILE', 'ROTATED_FILE'),
    severityLevels: mapOf(level),
    metricLevel: level,
    outputLevel: level,
    outputAsJson: flag,
    outputPath: text,
    maxMegabytesBeforeRotation: count,
    maxDaysBeforeRotation: count,
    maxRotatedFiles: count,
  }),
  checknothing: fields({}),
  listentry: fields({ value: EXPRESSION }, 'value'),
  quota: fields({ dimensions }),
  metric: fields({ value: EXPRESSION, dimensions, ...monitored }, 'value'),
  logentry: fields({ variables: expressions, timestamp: EXPRESSION, severity: EXPRESSION, ...monitored }),
};
