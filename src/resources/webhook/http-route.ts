import type { Istio } from '../istio.ts';
import { nearest } from '../nearest.ts';
import { quote, type Report } from '../report.ts';
import { mustBe, portNumber, type Syntax } from '../syntax.ts';
import { checkDestination, checkWeighted } from './destinations.ts';
import { checkAuthority, checkHeaderChanges, isToken } from './headers.ts';
import { checkHttpMatch } from './matches.ts';
import { between, duration, notNegative, regex } from './values.ts';

type Route = Istio<'istio.networking.v1alpha3.HTTPRoute'>;
type Part<Name extends keyof Route> = NonNullable<Route[Name]>;

/** What a rule needs to know of its VirtualService. */
export interface RouteContext {
  readonly isDelegate: boolean;
  readonly onlyGateways: boolean;
  /** istiod made it from the Gateway API. */
  readonly isGenerated: boolean;
}

const percent = between(0, 100);
const httpStatus = between(200, 600);

export function checkHttpRoute(route: Route, context: RouteContext, report: Report): void {
  checkAction(route, context.isDelegate, report);
  report.each('match', route.match, (match, at) => checkHttpMatch(match, context.onlyGateways, at));
  checkWeighted(route.route, context.isGenerated, report);
  report.each('route', route.route, ({ headers }, at) => checkHeaderChanges(headers, at.at('headers')));
  checkHeaderChanges(route.headers, report.at('headers'));
  checkAuthority(route.rewrite?.authority, route.headers, report.at('headers'));
  report.fields(route, ['timeout'], duration);
  checkMirrors(route, report);
  if (route.redirect) checkRedirect(route.redirect, report.at('redirect'));
  if (route.directResponse) checkDirectResponse(route.directResponse, report.at('directResponse'));
  if (route.rewrite) checkRewrite(route.rewrite, report.at('rewrite'));
  if (route.retries) checkRetries(route.retries, report.at('retries'));
  if (route.fault) checkFault(route.fault, report.at('fault'));
  if (route.corsPolicy) checkCors(route.corsPolicy, report.at('corsPolicy'));
}

function checkAction(route: Route, isDelegate: boolean, report: Report): void {
  if (route.delegate && !isDelegate) {
    report.forbid(route, ['route', 'redirect'], 'with delegate');
    return;
  }
  report.forbid(route, ['delegate'], 'in a VirtualService without hosts, which is itself a delegate');
  if (route.redirect) report.forbid(route, ['route', 'fault', 'rewrite', 'directResponse'], 'with redirect');
  else if (route.directResponse) report.forbid(route, ['route', 'fault', 'rewrite'], 'with directResponse');
  else if (!route.delegate) report.needsOne(route, ['route', 'redirect', 'directResponse']);
  if (route.mirror) report.forbid(route, ['mirrors'], 'with mirror');
}

function checkMirrors(route: Route, report: Report): void {
  checkDestination(route.mirror, report.at('mirror'));
  report.fields(route, ['mirrorPercent'], percent);
  if (route.mirrorPercent !== undefined)
    report.at('mirrorPercent').warn('is deprecated', { code: 'deprecated', help: 'use mirrorPercentage' });
  report.at('mirrorPercentage').fields(route.mirrorPercentage, ['value'], percent);
  report.each('mirrors', route.mirrors, ({ destination, percentage }, at) => {
    checkDestination(destination, at.at('destination'));
    at.at('percentage').fields(percentage, ['value'], percent);
  });
}

function checkRedirect(redirect: Part<'redirect'>, report: Report): void {
  report.needsOne(redirect, ['uri', 'authority', 'scheme', 'port', 'derivePort']);
  report.fields(redirect, ['redirectCode'], between(300, 399));
  report.fields(redirect, ['scheme'], (scheme: string) =>
    /^https?$/.test(scheme) ? undefined : mustBe(scheme, 'http or https'),
  );
  if (redirect.port) report.at('port').check(portNumber(redirect.port));
}

function checkDirectResponse({ status = 0, body }: Part<'directResponse'>, report: Report): void {
  report.at('status').check(httpStatus(status));
  const size = Buffer.byteLength(body?.string ?? '') + Buffer.byteLength(body?.bytes ?? '', 'base64');
  if (size > 1024 * 1024) report.at('body').error(`has ${size} bytes, and may have at most 1 MiB`);
  else if (size > 100 * 1024) report.at('body').warn(`has ${size} bytes, which every proxy must be sent`);
}

function checkRewrite(rewrite: Part<'rewrite'>, report: Report): void {
  report.needsOne(rewrite, ['uri', 'uriRegexRewrite', 'authority']);
  if (!rewrite.uriRegexRewrite) return;
  report.forbid(rewrite, ['uri'], 'with uriRegexRewrite');
  const at = report.at('uriRegexRewrite');
  for (const name of ['match', 'rewrite'] as const) if (!rewrite.uriRegexRewrite[name]) at.missing(name);
  at.fields(rewrite.uriRegexRewrite, ['match'], regex);
}

const RETRY_CONDITIONS = `5xx gateway-error reset reset-before-request connect-failure retriable-4xx refused-stream
  retriable-status-codes retriable-headers envoy-ratelimited http3-post-connect-failure cancelled deadline-exceeded
  internal resource-exhausted unavailable`.split(/\s+/);
const REGISTERED_STATUS = /^\+?0*(10[0-3]|20[0-8]|226|30[0-578]|40\d|41[0-8]|42[1-689]|431|451|50[0-8]|51[01])$/;

function checkRetries(retries: Part<'retries'>, report: Report): void {
  report.fields(retries, ['attempts'], notNegative);
  report.fields(retries, ['perTryTimeout', 'backoff'], duration);
  if (!retries.attempts)
    report.forbid(retries, ['perTryTimeout', 'retryOn', 'retryRemoteLocalities'], 'unless attempts is 1 or more');
  for (const condition of retries.retryOn?.split(',') ?? []) {
    if (RETRY_CONDITIONS.includes(condition) || REGISTERED_STATUS.test(condition)) continue;
    const meant = nearest(condition, RETRY_CONDITIONS);
    let help = meant ? `did you mean "${meant}"?` : `use ${RETRY_CONDITIONS.join(', ')}`;
    if (/\s/.test(condition)) help = 'put no spaces around the commas';
    report
      .at('retryOn')
      .error(`has ${quote(condition)}, which is neither a retry condition nor an HTTP status`, { help });
  }
}

const oneOf = (words: string): Syntax => {
  const choices = words.split(/\s+/);
  return (text) => (choices.includes(text) ? undefined : mustBe(text, `one of ${choices.join(', ')}`));
};

export const grpcStatus =
  oneOf(`OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS PERMISSION_DENIED
  RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED`);

function checkFault(fault: Part<'fault'>, report: Report): void {
  report.needsOne(fault, ['delay', 'abort']);
  for (const name of ['delay', 'abort'] as const)
    report.at(name, 'percentage').fields(fault[name]?.percentage, ['value'], between(0.0001, 100));
  const { delay = {}, abort } = fault;
  report.at('delay').fields(delay, ['fixedDelay'], duration);
  report.at('delay').forbid(delay, ['exponentialDelay'], 'since Istio does not support it');
  if (!abort) return;
  const at = report.at('abort');
  at.fields(abort, ['httpStatus'], httpStatus);
  at.fields(abort, ['grpcStatus'], grpcStatus);
  at.forbid(abort, ['http2Error'], 'since Istio does not support it');
  if ((abort.httpStatus ?? abort.grpcStatus ?? abort.http2Error) === undefined)
    at.warn('has neither httpStatus nor grpcStatus');
}

export const corsMethod = oneOf('GET HEAD POST PUT PATCH DELETE CONNECT OPTIONS TRACE *');

function checkCors(policy: Part<'corsPolicy'>, report: Report): void {
  report.each('allowOrigins', policy.allowOrigins, (origin, at) => {
    if (origin.regex) at.fields(origin, ['regex'], regex);
    else if (!origin.exact && !origin.prefix) at.error('needs an exact, prefix or regex that is not empty');
  });
  report.fields(policy, ['allowMethods'], corsMethod);
  report.fields(policy, ['allowHeaders', 'exposeHeaders'], (name: string) =>
    isToken(name) ? undefined : mustBe(name, 'one header name'),
  );
  report.fields(policy, ['maxAge'], (age: string) => (age.includes('.') ? mustBe(age, 'whole seconds') : undefined));
}
