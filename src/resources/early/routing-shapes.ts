// The fields of early Istio's routing kinds, in the form of 0.1 and in that of 0.2 to 0.8.
import { parseDuration } from '../../envoy/duration.ts';
import { choice, list, port, record, text, textOf } from '../kubernetes-shapes.ts';
import type { Shape } from '../shape.ts';
import { dnsLabel, labelKey, labelValue, mustBe, type Syntax } from '../syntax.ts';
import { isToken } from '../webhook/headers.ts';
import { corsMethod, grpcStatus } from '../webhook/http-route.ts';
import { duration, hostName, ipOrRange, notEmpty, regex, wildcardHost } from '../webhook/values.ts';
import { type EarlyRoutingKind, EGRESS_HTTP_PROTOCOLS, FIRST_FORMAT } from './routing.ts';

type Properties = Readonly<Record<string, Shape>>;

const fields = (properties: Properties, ...required: string[]): Shape => record(properties, '', ...required);
const checked = (syntax: Syntax): Shape => ({ type: 'string', syntax });
const mapOf = (values: Shape, keySyntax: Syntax): Shape => ({
  type: 'object',
  additionalProperties: values,
  keySyntax,
});
const onlyOneOf = (properties: Properties): Shape => ({
  ...fields(properties),
  oneOf: Object.keys(properties).map((name) => ({ required: [name] })),
  minProperties: 1,
});

const flag: Shape = { type: 'boolean' };
const count: Shape = { type: 'integer', format: 'int32', minimum: 0 };
const percent: Shape = { type: 'number', minimum: 0, maximum: 100 };
const wholePercent: Shape = { ...percent, type: 'integer' };
const time = checked(duration);
/** It is reported as not implemented, whatever it holds. */
const unread: Shape = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const labels = mapOf(textOf(labelValue), labelKey);

const headerName: Syntax = (name) => (isToken(name) ? undefined : 'is not a valid header name');
const addedHeader: Syntax = (name) =>
  /^host$/i.test(name) ? 'cannot be added; use rewrite.authority' : headerName(name);
const oneLine = checked((value) =>
  /\p{Cc}/u.test(value) ? 'holds a line break or another control character' : undefined,
);
const wholeSeconds: Syntax = (age) =>
  /^[1-9]\d*0{9}$/.test(String(parseDuration(age))) ? undefined : mustBe(age, 'whole seconds, such as 24h');

const fullName = checked(
  (name) =>
    wildcardHost(name) ??
    (name.includes('.') ? undefined : mustBe(name, 'a full name, such as web.shop.svc.cluster.local')),
);
const serviceParts = {
  name: checked(dnsLabel),
  namespace: checked(dnsLabel),
  domain: checked(hostName),
  service: fullName,
};
const serviceVersion = fields({ ...serviceParts, labels });

const headers = mapOf(onlyOneOf({ exact: text, prefix: checked(notEmpty), regex: checked(regex) }), headerName);
const place: Shape = {
  ...fields({ uri: { ...oneLine, minLength: 1 }, authority: { ...oneLine, minLength: 1 } }),
  minProperties: 1,
};

const delay = fields({ percent, fixedDelay: time, exponentialDelay: text, overrideHeaderName: text });
const abort = fields({
  percent,
  httpStatus: { type: 'integer', minimum: 200, maximum: 599 },
  grpcStatus: checked(grpcStatus),
  http2Error: text,
  overrideHeaderName: text,
});

const corsPolicy = fields({
  allowOrigin: list(checked(notEmpty)),
  allowMethods: list(checked(corsMethod)),
  allowHeaders: list(checked(headerName)),
  exposeHeaders: list(checked(headerName)),
  maxAge: checked(wholeSeconds),
  allowCredentials: flag,
});

function routeRule(isFirst: boolean): Shape {
  const destination = isFirst ? fullName : fields(serviceParts);
  const conditions: Properties = isFirst
    ? { source: fullName, sourceTags: labels, httpHeaders: headers }
    : { source: serviceVersion, request: fields({ headers }) };
  const version = fields({ destination, [isFirst ? 'tags' : 'labels']: labels, weight: wholePercent });
  const simpleTimeout = fields({ timeout: time, overrideHeaderName: text }, 'timeout');
  const simpleRetry = fields({ attempts: count, perTryTimeout: time, overrideHeaderName: text });
  return fields(
    {
      destination,
      precedence: { type: 'integer', format: 'int32' },
      match: fields({ ...conditions, tcp: unread, udp: unread }),
      route: list(version),
      redirect: place,
      rewrite: place,
      websocketUpgrade: flag,
      httpReqTimeout: onlyOneOf({ simpleTimeout, custom: unread }),
      httpReqRetries: onlyOneOf({ simpleRetry, custom: unread }),
      httpFault: { ...fields({ delay, abort }), minProperties: 1 },
      l4Fault: unread,
      ...(!isFirst && { mirror: serviceVersion, corsPolicy, appendHeaders: mapOf(oneLine, addedHeader) }),
    },
    'destination',
  );
}

const simpleCb = fields({
  maxConnections: count,
  httpMaxPendingRequests: count,
  httpMaxRequests: count,
  httpMaxRequestsPerConnection: count,
  httpMaxRetries: count,
  httpConsecutiveErrors: count,
  httpDetectionInterval: time,
  sleepWindow: time,
  httpMaxEjectionPercent: wholePercent,
});

const policy = {
  loadBalancing: onlyOneOf({ name: choice('ROUND_ROBIN', 'LEAST_CONN', 'RANDOM'), ringHash: unread, custom: unread }),
  circuitBreaker: onlyOneOf({ simpleCb, custom: unread }),
  custom: unread,
};

const EGRESS_PROTOCOLS = [...EGRESS_HTTP_PROTOCOLS, 'TCP', 'MONGO', 'REDIS'];
const protocol = checked((name) =>
  EGRESS_PROTOCOLS.includes(name.toUpperCase())
    ? undefined
    : mustBe(name, `one of ${EGRESS_PROTOCOLS.join(', ').toLowerCase()}`),
);
const outside = checked((name) =>
  wildcardHost(name) && ipOrRange(name) ? mustBe(name, 'a host name, an IP address or a range') : undefined,
);
const egressPorts = list(fields({ port, protocol }, 'port', 'protocol'), {
  minItems: 1,
  'x-kubernetes-list-map-keys': ['port'],
});

const SPECS: Readonly<Record<EarlyRoutingKind, Shape>> = {
  RouteRule: routeRule(false),
  DestinationPolicy: fields({ destination: serviceVersion, source: serviceVersion, ...policy }, 'destination'),
  EgressRule: fields(
    { destination: fields({ service: outside }, 'service'), ports: egressPorts, useEgressProxy: flag },
    'destination',
    'ports',
  ),
};

const versionPolicy = { tags: labels, ...policy };
const FIRST_SPECS: Readonly<Record<EarlyRoutingKind, Shape>> = {
  ...SPECS,
  RouteRule: routeRule(true),
  DestinationPolicy: fields(
    { destination: fullName, policy: list(fields(versionPolicy)), ...versionPolicy },
    'destination',
  ),
};

export const earlyRoutingShape = (kind: EarlyRoutingKind, apiVersion: string): Shape =>
  record({ spec: (apiVersion === FIRST_FORMAT ? FIRST_SPECS : SPECS)[kind] }, 'status', 'spec');
