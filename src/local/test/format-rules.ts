// What must hold among a test's fields. Each rule keeps out a test that would check less than it seems to.
import { GlassmeshError } from '../../base/error.ts';
import type { Report } from '../../resources/report.ts';
import { callOf } from '../sandbox/request.ts';
import type { BackendSpec, BodySpec, ConfigSpec, ExpectSpec, RequestSpec, TestSpec } from './spec.ts';

const CONFIG_FIELDS = {
  patch: ['index', 'appliesTo'],
  filter: ['proxy', 'listener', 'before', 'after', 'absent'],
  field: ['proxy', 'listener', 'route', 'cluster', 'is', 'absent'],
  baseline: ['proxy', 'only', 'except'],
} as const;

type ConfigKind = keyof typeof CONFIG_FIELDS;

export function configRule(spec: ConfigSpec, report: Report): void {
  const kinds = Object.keys(CONFIG_FIELDS) as ConfigKind[];
  const kind = kinds.find((each) => each in spec);
  if (!kind) return void report.needsOne(spec, kinds);
  const allowed: readonly string[] = [kind, ...CONFIG_FIELDS[kind]];
  report.forbid(
    spec as Record<string, unknown>,
    Object.keys(spec).filter((key) => !allowed.includes(key)),
    `with ${kind}`,
  );
  if (kind === 'patch' && !spec.appliesTo) report.missing('appliesTo', 'with patch');
  if ((kind === 'filter' || kind === 'field') && !spec.proxy) report.missing('proxy', `with ${kind}`);
  if (kind === 'field') report.needsOne(spec, ['is', 'absent']);
  if (spec.absent) report.forbid(spec, ['is', 'before', 'after'], 'with absent');
  if (spec.listener) report.forbid(spec, ['route', 'cluster'], 'with listener');
  else if (spec.route) report.forbid(spec, ['cluster'], 'with route');
}

function bodyRule(spec: BodySpec, report: Report): void {
  if (spec.body !== undefined) report.forbid(spec, ['bodyBase64'], 'with body');
}

export function backendRule(spec: BackendSpec, report: Report): void {
  bodyRule(spec, report);
  if (spec.fail) report.forbid(spec, ['status', 'grpcStatus', 'headers', 'body', 'bodyBase64'], 'with fail');
}

export function requestRule(spec: RequestSpec, report: Report): void {
  bodyRule(spec, report);
  try {
    const { protocol, scheme } = callOf({ url: spec.url, method: spec.method });
    if (protocol === 'tcp') report.forbid(spec, ['headers'], 'with a tcp:// URL');
    if (protocol !== 'http') report.forbid(spec, ['method', 'http2'], 'unless the URL is http:// or https://');
    if (scheme !== 'https') report.forbid(spec, ['tls'], 'unless the URL is https://, grpcs:// or wss://');
    if (spec.tls && !spec.tls.cert !== !spec.tls.key) report.at('tls').error('needs both cert and key, or neither');
  } catch (error) {
    if (!(error instanceof GlassmeshError)) throw error;
    const { code, message, help } = error.diagnostic;
    report.at(code === 'bad-url' ? 'url' : 'method').error(`is not valid: ${message}`, { code, help });
  }
}

export function expectRule(spec: ExpectSpec, report: Report): void {
  if (!spec.split) return void report.forbid(spec, ['tolerance'], 'without split');
  report.forbid(spec, ['pod', 'failure'], 'with split');
  const sum = Object.values(spec.split).reduce((total, share) => total + share, 0);
  if (Math.abs(sum - 100) > 1) report.at('split').error(`adds up to ${sum}, but must add up to 100`);
}

export function testRule(spec: TestSpec, report: Report): void {
  const { request, expect, cost } = spec;
  report.needsOne(spec, ['config', 'request', 'cost']);
  if (!request) report.forbid(spec, cost ? ['expect'] : ['expect', 'backends'], 'without a request');
  else if (!expect && !cost) report.missing('expect', 'with a request');
  if (expect && request?.url.startsWith('tcp:'))
    report.at('expect').forbid(expect, ['status', 'headers'], 'with a tcp:// URL');
  if (expect && request && !request.url.startsWith('grpc'))
    report.at('expect').forbid(expect, ['grpcStatus'], 'unless the URL is grpc:// or grpcs://');
}
