import type { Diagnostic } from '../base/diagnostic.ts';
import { GlassmeshError } from '../base/error.ts';
import { field, from } from '../base/origin.ts';
import type { Target } from '../base/target.ts';
import { formatDuration, parseDuration } from '../envoy/duration.ts';
import { isObject } from '../envoy/json.ts';
import { idOf, type ResourceOf } from './kinds.ts';
import { parseYaml } from './yaml.ts';

const HEALTH_CHECK_ANNOTATION = 'glassmesh/health-check';

/** One active health check. It has exactly one of `http`, `tcp` and `grpc`. Durations are canonical. */
export interface HealthCheck {
  readonly http?: {
    readonly path: string;
    readonly host?: string;
    /** Ranges, with both ends included. */
    readonly statuses?: readonly (readonly [number, number])[];
  };
  readonly tcp?: { readonly send?: string; readonly receive?: string };
  readonly grpc?: { readonly service?: string };
  /** The service ports to check. */
  readonly ports?: readonly number[];
  readonly interval?: string;
  readonly idleInterval?: string;
  readonly timeout?: string;
  readonly healthyThreshold?: number;
  readonly unhealthyThreshold?: number;
}

/** Gives the value in the form that the mesh uses, or throws. `at` names its place for the message. */
type Reader = (value: unknown, at: string) => unknown;

function fail(at: string, wanted: string, value: unknown): never {
  const found = value === undefined ? 'but is missing' : `not ${JSON.stringify(value).slice(0, 60)}`;
  throw new GlassmeshError('invalid-health-check', `${at || 'a check'} must be ${wanted}, ${found}`);
}

const text =
  (wanted: string, pattern: RegExp): Reader =>
  (value, at) =>
    typeof value === 'string' && pattern.test(value) ? value : fail(at, wanted, value);

const wholeNumber =
  (highest: number): Reader =>
  (value, at) =>
    Number.isInteger(value) && Number(value) >= 1 && Number(value) <= highest
      ? value
      : fail(at, `a whole number from 1 to ${highest}`, value);

const listOf =
  (read: Reader): Reader =>
  (value, at) =>
    Array.isArray(value) && value.length
      ? value.map((item, index) => read(item, `${at}[${index}]`))
      : fail(at, 'a list that is not empty', value);

const duration: Reader = (value, at) => {
  const nanoseconds = (typeof value === 'string' && parseDuration(value)) || 0n;
  const fits = nanoseconds >= 10_000_000n && nanoseconds <= 86_400_000_000_000n;
  return fits ? formatDuration(nanoseconds) : fail(at, 'a duration from 10ms to 24h', value);
};

const statusRange: Reader = (value, at) => {
  const [, first, last = first] = /^([1-5]\d\d)(?:-([1-5]\d\d))?$/.exec(String(value)) ?? [];
  return Number(first) <= Number(last)
    ? [Number(first), Number(last)]
    : fail(at, 'a status or a range such as 200-299', value);
};

const mapping =
  (readers: Readonly<Record<string, Reader>>, ...required: string[]): Reader =>
  (written, at) => {
    const value = written ?? {};
    if (!isObject(value)) return fail(at, 'a mapping', value);
    const inside = (name: string): string => (at ? `${at}.${name}` : name);
    const unknown = Object.keys(value).find((name) => !Object.hasOwn(readers, name));
    if (unknown !== undefined) {
      const known = Object.keys(readers).join(', ');
      throw new GlassmeshError('invalid-health-check', `${inside(unknown)} is not a field; the fields are ${known}`);
    }
    const given = Object.entries(readers).filter(([name]) => name in value || required.includes(name));
    return Object.fromEntries(given.map(([name, read]) => [name, read(value[name], inside(name))]));
  };

const payload = text('text that is not empty', /./s);

const checkFields = mapping({
  http: mapping(
    {
      path: text('a path that starts with / and has no spaces', /^\/[!-~]*$/),
      host: text('a host name', /^[\w.:[\]-]+$/),
      statuses: listOf(statusRange),
    },
    'path',
  ),
  tcp: mapping({ send: payload, receive: payload }),
  grpc: mapping({ service: text('the name of a gRPC service', /^[!-~]+$/) }),
  ports: listOf(wholeNumber(65535)),
  interval: duration,
  idleInterval: duration,
  timeout: duration,
  healthyThreshold: wholeNumber(1000),
  unhealthyThreshold: wholeNumber(1000),
});

const check: Reader = (value, at) => {
  const fields = checkFields(value, at) as HealthCheck;
  const kinds = ['http', 'tcp', 'grpc'].filter((kind) => kind in fields);
  if (kinds.length === 1) return fields;
  const message = `${at || 'a check'} must have one of http, tcp and grpc, but has ${kinds.join(' and ') || 'none'}`;
  throw new GlassmeshError('invalid-health-check', message);
};

function parse(annotation: string): readonly HealthCheck[] | GlassmeshError {
  try {
    const value = parseYaml(annotation);
    return (Array.isArray(value) ? listOf(check)(value, '') : [check(value, '')]) as HealthCheck[];
  } catch (error) {
    if (error instanceof GlassmeshError) return error;
    throw error;
  }
}

/** None if the annotation is absent or invalid. */
export function healthChecksOf({ metadata }: ResourceOf<'DestinationRule'>): readonly HealthCheck[] | undefined {
  const annotation = metadata.annotations?.[HEALTH_CHECK_ANNOTATION];
  const checks = annotation === undefined ? undefined : parse(annotation);
  return checks instanceof GlassmeshError
    ? undefined
    : from(field(metadata.annotations, HEALTH_CHECK_ANNOTATION), checks);
}

export function healthCheckDiagnostics(rule: ResourceOf<'DestinationRule'>, target: Target): Diagnostic[] {
  const annotation = rule.metadata.annotations?.[HEALTH_CHECK_ANNOTATION];
  if (annotation === undefined) return [];
  const where = { object: idOf(rule), path: ['metadata', 'annotations', HEALTH_CHECK_ANNOTATION] };
  const checks = parse(annotation);
  if (target.activeHealthChecks && checks instanceof GlassmeshError) {
    const message = `The annotation ${HEALTH_CHECK_ANNOTATION} is invalid: ${checks.message}`;
    const note = 'The rest of the rule applies, without health checks.';
    const help = 'A valid value is `http: {path: /healthz}`; see docs/health-checks.md.';
    return [{ code: 'invalid-health-check', severity: 'error', message, note, help, ...where }];
  }
  return [
    {
      code: 'not-in-istio',
      severity: target.activeHealthChecks ? 'warning' : 'error',
      message: `Istio has no active health checks, and ignores the annotation ${HEALTH_CHECK_ANNOTATION}`,
      help: 'With Istio, use readiness probes and `outlierDetection`.',
      ...where,
    },
  ];
}
