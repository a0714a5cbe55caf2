import { field, from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import { parseJsonObject } from '../../envoy/json.ts';
import type { Envoy, JsonObject } from '../../envoy/types.ts';
import type { MeshLogging } from '../../view/telemetry/logging.ts';

export type LogFormat = Envoy<'envoy.config.core.v3.SubstitutionFormatString'>;

/** Istio's default fields. Log pipelines parse both forms, so they must not change. */
const FIELDS = {
  start_time: '%START_TIME%',
  method: '%REQ(:METHOD)%',
  path: '%REQ(X-ENVOY-ORIGINAL-PATH?:PATH)%',
  protocol: '%PROTOCOL%',
  response_code: '%RESPONSE_CODE%',
  response_flags: '%RESPONSE_FLAGS%',
  response_code_details: '%RESPONSE_CODE_DETAILS%',
  connection_termination_details: '%CONNECTION_TERMINATION_DETAILS%',
  upstream_transport_failure_reason: '%UPSTREAM_TRANSPORT_FAILURE_REASON%',
  bytes_received: '%BYTES_RECEIVED%',
  bytes_sent: '%BYTES_SENT%',
  duration: '%DURATION%',
  upstream_service_time: '%RESP(X-ENVOY-UPSTREAM-SERVICE-TIME)%',
  x_forwarded_for: '%REQ(X-FORWARDED-FOR)%',
  user_agent: '%REQ(USER-AGENT)%',
  request_id: '%REQ(X-REQUEST-ID)%',
  authority: '%REQ(:AUTHORITY)%',
  upstream_host: '%UPSTREAM_HOST%',
  upstream_cluster: '%UPSTREAM_CLUSTER_RAW%',
  upstream_local_address: '%UPSTREAM_LOCAL_ADDRESS%',
  downstream_local_address: '%DOWNSTREAM_LOCAL_ADDRESS%',
  downstream_remote_address: '%DOWNSTREAM_REMOTE_ADDRESS%',
  requested_server_name: '%REQUESTED_SERVER_NAME%',
  route_name: '%ROUTE_NAME%',
};

export const TEXT_LINE = [
  '[start_time] "method path protocol" response_code response_flags response_code_details connection_termination_details',
  '"upstream_transport_failure_reason" bytes_received bytes_sent duration upstream_service_time "x_forwarded_for"',
  '"user_agent" "request_id" "authority" "upstream_host" upstream_cluster upstream_local_address',
  'downstream_local_address downstream_remote_address requested_server_name route_name\n',
]
  .join(' ')
  .replace(/\w+/g, (name) => FIELDS[name as keyof typeof FIELDS]);

export function formattersFor(templates: readonly unknown[]): LogFormat['formatters'] {
  if (!templates.some((each) => typeof each === 'string' && each.includes('%REQ_WITHOUT_QUERY'))) return undefined;
  const typedConfig = any('envoy.extensions.formatter.req_without_query.v3.ReqWithoutQuery', {});
  return [{ name: 'envoy.formatter.req_without_query', typedConfig }];
}

export function textFormat(text?: string): LogFormat {
  const inlineString = text ? text.replace(/\n?$/, '\n') : TEXT_LINE;
  return { textFormatSource: { inlineString }, formatters: formattersFor([inlineString]) };
}

export function jsonFormat(fields: JsonObject = FIELDS): LogFormat {
  return { jsonFormat: fields, formatters: formattersFor(Object.values(fields)), jsonFormatOptions: {} };
}

export function meshFormat(mesh: MeshLogging): LogFormat {
  const { accessLogEncoding, accessLogFormat } = mesh;
  return from(
    field(mesh, 'accessLogFormat', 'accessLogEncoding'),
    accessLogEncoding === 'JSON' ? jsonFormat(parseJsonObject(accessLogFormat)) : textFormat(accessLogFormat),
  );
}
