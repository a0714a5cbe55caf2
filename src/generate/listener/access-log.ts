import { nonEmpty, present } from '../../base/collections.ts';
import { field, from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import { isObject } from '../../envoy/json.ts';
import type { Envoy, JsonObject } from '../../envoy/types.ts';
import type { AccessLogging } from '../../view/listener/telemetry.ts';

type AccessLog = Envoy<'envoy.config.accesslog.v3.AccessLog'>;
type Format = Envoy<'envoy.config.core.v3.SubstitutionFormatString'>;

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

const TEXT_LINE = [
  '[start_time] "method path protocol" response_code response_flags response_code_details connection_termination_details',
  '"upstream_transport_failure_reason" bytes_received bytes_sent duration upstream_service_time "x_forwarded_for"',
  '"user_agent" "request_id" "authority" "upstream_host" upstream_cluster upstream_local_address',
  'downstream_local_address downstream_remote_address requested_server_name route_name\n',
]
  .join(' ')
  .replace(/\w+/g, (name) => FIELDS[name as keyof typeof FIELDS]);

const PEER_STATE = [
  'upstream_peer',
  'downstream_peer',
  ...['upstream_peer', 'upstream_peer_id', 'downstream_peer', 'downstream_peer_id'].map((key) => `wasm.${key}`),
];

function formatters(templates: readonly unknown[]): Format['formatters'] {
  if (!templates.some((each) => typeof each === 'string' && each.includes('%REQ_WITHOUT_QUERY'))) return undefined;
  const typedConfig = any('envoy.extensions.formatter.req_without_query.v3.ReqWithoutQuery', {});
  return [{ name: 'envoy.formatter.req_without_query', typedConfig }];
}

function jsonFields(format: string | undefined): JsonObject {
  try {
    const fields: unknown = format && JSON.parse(format);
    return isObject(fields) ? (fields as JsonObject) : FIELDS;
  } catch {
    return FIELDS;
  }
}

function logFormat({ accessLogEncoding, accessLogFormat }: AccessLogging): Format {
  if (accessLogEncoding === 'JSON') {
    const jsonFormat = jsonFields(accessLogFormat);
    return { jsonFormat, formatters: formatters(Object.values(jsonFormat)), jsonFormatOptions: {} };
  }
  const inlineString = accessLogFormat?.replace(/\n?$/, '\n') ?? TEXT_LINE;
  return { textFormatSource: { inlineString }, formatters: formatters([inlineString]) };
}

function serviceLog(kind: 'http' | 'tcp' | 'listener'): AccessLog {
  const commonConfig = {
    logName: `${kind}_envoy_accesslog`,
    grpcService: { envoyGrpc: { clusterName: 'envoy_accesslog_service' } },
    transportApiVersion: 'V3',
    filterStateObjectsToLog: PEER_STATE,
  } as const;
  return kind === 'http'
    ? {
        name: 'envoy.access_loggers.http_grpc',
        typedConfig: any('envoy.extensions.access_loggers.grpc.v3.HttpGrpcAccessLogConfig', { commonConfig }),
      }
    : {
        name: 'envoy.tcp_grpc_access_log',
        typedConfig: any('envoy.extensions.access_loggers.grpc.v3.TcpGrpcAccessLogConfig', { commonConfig }),
      };
}

/** A listener logs only the connections that matched none of its chains. */
export function accessLogs(
  logging: AccessLogging,
  kind: 'http' | 'tcp' | 'listener',
): readonly AccessLog[] | undefined {
  if (kind === 'listener' && logging.disableEnvoyListenerLog) return undefined;
  const path = logging.accessLogFile;
  const logs = present<AccessLog>([
    path !== undefined &&
      from(field(logging, 'accessLogFile'), {
        name: 'envoy.access_loggers.file',
        typedConfig: any('envoy.extensions.access_loggers.file.v3.FileAccessLog', {
          path,
          logFormat: logFormat(logging),
        }),
      }),
    logging.enableEnvoyAccessLogService && from(field(logging, 'enableEnvoyAccessLogService'), serviceLog(kind)),
  ]);
  if (kind !== 'listener') return nonEmpty(logs);
  const unmatched = { responseFlagFilter: { flags: ['NR'] } };
  return nonEmpty(logs.map((log) => from(field(logging, 'disableEnvoyListenerLog'), { ...log, filter: unmatched })));
}
