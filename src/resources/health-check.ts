import type { Diagnostic } from '../base/diagnostic.ts';
import { GlassmeshError } from '../base/error.ts';
import { field, from } from '../base/origin.ts';
import type { Target } from '../base/target.ts';
import { duration, listOf, mapping, type Reader, statusRange, text, wholeNumber } from './health-check-readers.ts';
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
