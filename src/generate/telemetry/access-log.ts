import { byIdentity } from '../../base/cached.ts';
import { nonEmpty, present, sortedEntries } from '../../base/collections.ts';
import { condition, field, from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy } from '../../envoy/types.ts';
import type { AccessLogging, LogSink, MeshLogging } from '../../view/telemetry/logging.ts';
import type { Collector, Provider } from '../../view/telemetry/providers.ts';
import { grpcService } from './collector.ts';
import { formattersFor, jsonFormat, type LogFormat, meshFormat, TEXT_LINE, textFormat } from './log-format.ts';

type AccessLog = Envoy<'envoy.config.accesslog.v3.AccessLog'>;
type LogFilter = Envoy<'envoy.config.accesslog.v3.AccessLogFilter'>;
type GrpcLog = Envoy<'envoy.extensions.access_loggers.grpc.v3.HttpGrpcAccessLogConfig'>;
type Kind = 'http' | 'tcp' | 'listener';

export const STANDARD_OUTPUT = '/dev/stdout';

/** The bootstrap's cluster for ProxyConfig's `envoyAccessLogService`. */
export const LOG_SERVICE_CLUSTER = 'envoy_accesslog_service';

const PEERS = ['upstream_peer', 'downstream_peer'];
const PEERS_OLD_AND_NEW = [...PEERS, ...PEERS.flatMap((peer) => [`wasm.${peer}`, `wasm.${peer}_id`])];

/** A listener logs only the connections that matched none of its chains. */
const UNMATCHED: LogFilter = { responseFlagFilter: { flags: ['NR'] } };

export const fileLog = (path: string | undefined, logFormat: LogFormat | undefined): AccessLog => ({
  name: 'envoy.access_loggers.file',
  typedConfig: any('envoy.extensions.access_loggers.file.v3.FileAccessLog', { path, logFormat }),
});

function providerFileLog({ name, envoyFileAccessLog: file = {} }: Provider, mesh: MeshLogging): AccessLog {
  const { path, logFormat, omitEmptyValues } = file;
  if (name === 'envoy' && !logFormat && !omitEmptyValues) return fileLog(path, meshFormat(mesh));
  const { text, labels } = logFormat ?? {};
  if (logFormat && text === undefined && !labels) return fileLog(path ?? STANDARD_OUTPUT, undefined);
  const format = labels ? jsonFormat(Object.keys(labels).length ? labels : undefined) : textFormat(text);
  return fileLog(path ?? STANDARD_OUTPUT, { ...format, omitEmptyValues });
}

function stream(
  logName: string,
  service: Envoy<'envoy.config.core.v3.GrpcService'>,
  filterStateObjectsToLog: readonly string[],
): Pick<GrpcLog, 'commonConfig'> {
  return { commonConfig: { logName, grpcService: service, transportApiVersion: 'V3', filterStateObjectsToLog } };
}

const httpServiceLog = (config: GrpcLog): AccessLog => ({
  name: 'envoy.access_loggers.http_grpc',
  typedConfig: any('envoy.extensions.access_loggers.grpc.v3.HttpGrpcAccessLogConfig', config),
});

const tcpServiceLog = (config: Pick<GrpcLog, 'commonConfig'>): AccessLog => ({
  name: 'envoy.tcp_grpc_access_log',
  typedConfig: any('envoy.extensions.access_loggers.grpc.v3.TcpGrpcAccessLogConfig', config),
});

function openTelemetryLog(settings: NonNullable<Provider['envoyOtelAls']>, collector: Collector): AccessLog {
  const { logName = 'otel_envoy_accesslog', logFormat: { text = TEXT_LINE, labels = {} } = {} } = settings;
  const values = sortedEntries(labels).map(([key, value]) => ({
    key,
    value: { stringValue: typeof value === 'string' ? value : '' },
  }));
  return {
    name: 'envoy.access_loggers.open_telemetry',
    typedConfig: any('envoy.extensions.access_loggers.open_telemetry.v3.OpenTelemetryAccessLogConfig', {
      ...stream(logName, grpcService(collector), PEERS_OLD_AND_NEW),
      disableBuiltinLabels: true,
      body: { stringValue: text },
      attributes: values.length ? { values } : undefined,
      formatters: formattersFor([text, ...Object.values(labels)]),
    }),
  };
}

function providerLog({ provider, collector }: LogSink, mesh: MeshLogging): AccessLog {
  const { envoyOtelAls: otel, envoyHttpAls: http, envoyTcpAls: tcp } = provider;
  if (!collector) return providerFileLog(provider, mesh);
  if (otel) return openTelemetryLog(otel, collector);
  const { logName = `${http ? 'http' : 'tcp'}_envoy_accesslog`, filterStateObjectsToLog = PEERS } = http ?? tcp ?? {};
  const common = stream(logName, grpcService(collector), filterStateObjectsToLog);
  if (!http) return tcpServiceLog(common);
  const { additionalRequestHeadersToLog, additionalResponseHeadersToLog, additionalResponseTrailersToLog } = http;
  return httpServiceLog({
    ...common,
    additionalRequestHeadersToLog,
    additionalResponseHeadersToLog,
    additionalResponseTrailersToLog,
  });
}

function expressionFilter({ filter }: LogSink): LogFilter | undefined {
  const type = 'envoy.extensions.access_loggers.filters.cel.v3.ExpressionFilter';
  const name = 'envoy.access_loggers.extension_filters.cel';
  return filter && { extensionFilter: { name, typedConfig: any(type, filter) } };
}

function meshLogs(mesh: MeshLogging, kind: Kind): AccessLog[] {
  const service = { envoyGrpc: { clusterName: LOG_SERVICE_CLUSTER } };
  const serviceLog = kind === 'http' ? httpServiceLog : tcpServiceLog;
  return present<AccessLog>([
    mesh.accessLogFile !== undefined &&
      from(field(mesh, 'accessLogFile'), fileLog(mesh.accessLogFile, meshFormat(mesh))),
    mesh.enableEnvoyAccessLogService &&
      from(
        field(mesh, 'enableEnvoyAccessLogService'),
        serviceLog(stream(`${kind}_envoy_accesslog`, service, PEERS_OLD_AND_NEW)),
      ),
  ]);
}

/** A log keeps only the entries that pass all of its filters. */
export function withFilter(log: AccessLog, first: LogFilter): AccessLog {
  return { ...log, filter: log.filter ? { andFilter: { filters: [first, log.filter] } } : first };
}

const logsOf = byIdentity((logging: AccessLogging): Record<Kind, readonly AccessLog[] | undefined> => {
  const chosen = logging.sinks?.map((sink) => ({
    ...from(sink.provider, providerLog(sink, logging)),
    filter: expressionFilter(sink),
  }));
  const logs = (kind: Kind): AccessLog[] => from(field(logging, 'sinks'), chosen ?? meshLogs(logging, kind));
  const unmatched = logging.disableEnvoyListenerLog ? [] : logs('listener').map((log) => withFilter(log, UNMATCHED));
  return {
    http: nonEmpty(logs('http')),
    tcp: nonEmpty(logs('tcp')),
    listener: nonEmpty(from(condition(field(logging, 'disableEnvoyListenerLog')), unmatched)),
  };
});

export function accessLogs(logging: AccessLogging, kind: Kind): readonly AccessLog[] | undefined {
  return logsOf(logging)[kind];
}
