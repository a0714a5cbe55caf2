// Stands in for `istio.stats`, with access loggers that write to statistics.
import { byIdentity } from '../../base/cached.ts';
import { nonEmpty, present } from '../../base/collections.ts';
import { any } from '../../envoy/any.ts';
import { decode } from '../../envoy/decode.ts';
import { envoySchema } from '../../envoy/envoy-schema.ts';
import type { Any, Envoy, HttpConnectionManager } from '../../envoy/types.ts';
import { withFilter } from '../../generate/telemetry/access-log.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { factsTag, type MeteredProtocol, overrideTags, type Reporter, SCOPE } from './tags.ts';

const LOGGER = 'envoy.extensions.access_loggers.stats.v3.Config';

type AccessLog = Envoy<'envoy.config.accesslog.v3.AccessLog'>;
type LogFilter = Envoy<'envoy.config.accesslog.v3.AccessLogFilter'>;
type TcpProxy = Envoy<'envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy'>;
type Settings = Envoy<'stats.PluginConfig'>;
type LogType = NonNullable<NonNullable<LogFilter['logTypeFilter']>['types']>[number];

interface Metric {
  readonly name: string;
  /** None counts one. */
  readonly value?: string;
  /** Only a histogram has one. */
  readonly unit?: 'Milliseconds' | 'Bytes';
}

/** Metrics that are recorded together, when the filter passes. */
interface Occasion {
  readonly protocol: MeteredProtocol;
  readonly filter: LogFilter;
  readonly metrics: readonly Metric[];
  readonly countsMessages?: boolean;
}

const on = (type: LogType): LogFilter => ({ logTypeFilter: { types: [type] } });
const all = (...filters: LogFilter[]): LogFilter => ({ andFilter: { filters } });

const GRPC = { name: 'content-type', stringMatch: { prefix: 'application/grpc' }, treatMissingHeaderAsEmpty: true };
const CALL_ENDED = all({ headerFilter: { header: GRPC } }, on('DownstreamEnd'));
const REQUEST_ENDED = all({ headerFilter: { header: { ...GRPC, invertMatch: true } } }, on('DownstreamEnd'));
const NEVER_CONNECTED = all(on('TcpConnectionEnd'), { responseFlagFilter: { flags: ['UF', 'UH', 'UO', 'NC', 'NR'] } });

const REQUEST_METRICS: readonly Metric[] = [
  { name: 'requests_total' },
  { name: 'request_duration_milliseconds', value: '%DURATION%', unit: 'Milliseconds' },
  { name: 'request_bytes', value: '%DOWNSTREAM_WIRE_BYTES_RECEIVED%', unit: 'Bytes' },
  { name: 'response_bytes', value: '%DOWNSTREAM_WIRE_BYTES_SENT%', unit: 'Bytes' },
];

const HTTP_OCCASIONS: readonly Occasion[] = [
  { protocol: 'http', filter: REQUEST_ENDED, metrics: REQUEST_METRICS },
  { protocol: 'grpc', filter: CALL_ENDED, metrics: REQUEST_METRICS },
  {
    protocol: 'grpc',
    filter: CALL_ENDED,
    metrics: [{ name: 'request_messages_total' }, { name: 'response_messages_total' }],
    countsMessages: true,
  },
];

const TCP_OCCASIONS: readonly Occasion[] = [
  {
    protocol: 'tcp',
    filter: { orFilter: { filters: [on('TcpUpstreamConnected'), NEVER_CONNECTED] } },
    metrics: [{ name: 'tcp_connections_opened_total' }],
  },
  {
    protocol: 'tcp',
    filter: on('TcpConnectionEnd'),
    metrics: [
      { name: 'tcp_connections_closed_total' },
      { name: 'tcp_sent_bytes_total', value: '%BYTES_SENT%' },
      { name: 'tcp_received_bytes_total', value: '%BYTES_RECEIVED%' },
    ],
  },
];

// Without a shared name, each new version of a listener would start its counters afresh.
const SHARED_SCOPE = { prefix: SCOPE, sharingName: SCOPE };
// Envoy gives a call's message counts only as one text, so calls are counted by that text. Streams can have very many.
const MESSAGES = { name: 'messages', valueFormat: '%FILTER_STATE(envoy.filters.http.grpc_stats:PLAIN)%' };
const MESSAGES_SCOPE = { prefix: SCOPE, sharingName: `${SCOPE}_messages`, maxCounters: 10_000 };

const EARLY_DATA_BYTES = 16_384;

/** Came with Envoy 1.39, as shared scopes did. An older Envoy would reject the loggers. */
const NEW_ENOUGH = 'envoy.filters.http.filter_chain';

export function canRecordMetrics(extensions: NonNullable<ProxyIdentity['extensions']>): boolean {
  return extensions === 'stock' || (extensions.includes(LOGGER) && extensions.includes(NEW_ENOUGH));
}

function loggerFor(occasion: Occasion, settings: Settings, reporter: Reporter): AccessLog | undefined {
  const { protocol, filter, metrics, countsMessages } = occasion;
  const fallsBackToHost = protocol !== 'tcp' && !settings.disableHostHeaderFallback;
  const facts = [factsTag(reporter, protocol, fallsBackToHost), ...(countsMessages ? [MESSAGES] : [])];
  const recorded = metrics.flatMap(({ name, value: valueFormat, unit }) => {
    const overrides = (settings.metrics ?? []).filter((override) => (override.name ?? name) === name);
    if (overrides.some(({ drop }) => drop)) return [];
    const stat = { name, tags: [...facts, ...overrideTags(overrides)] };
    return [{ stat, valueFormat, unit, valueFixed: valueFormat ? undefined : '1' }];
  });
  if (!recorded.length) return undefined;
  return {
    name: 'glassmesh.stats',
    filter,
    typedConfig: any(LOGGER, {
      statsScope: countsMessages ? MESSAGES_SCOPE : SHARED_SCOPE,
      histograms: nonEmpty(recorded.filter(({ unit }) => unit)),
      counters: nonEmpty(recorded.filter(({ unit }) => !unit)),
    }),
  };
}

function loggerSource(occasions: readonly Occasion[]): (stats: readonly Any[], reporter: Reporter) => AccessLog[] {
  const madeFor = (reporter: Reporter): ((stats: Any) => AccessLog[]) =>
    byIdentity((stats) => {
      const settings = settingsIn(stats);
      return present(occasions.map((occasion) => loggerFor(occasion, settings, reporter)));
    });
  const byReporter = { source: madeFor('source'), destination: madeFor('destination') };
  return (stats, reporter) => stats.flatMap((each) => byReporter[reporter](each));
}

/** An EnvoyFilter may give the settings in a TypedStruct. */
function settingsIn(stats: Any): Settings {
  return 'value' in stats ? decode(envoySchema, 'stats.PluginConfig', stats.value).value : (stats as Settings);
}

const httpLoggers = loggerSource(HTTP_OCCASIONS);
const tcpLoggers = loggerSource(TCP_OCCASIONS);

/** `stats` has the config of each `istio.stats` filter that is replaced. */
export function meterHttp(
  manager: HttpConnectionManager,
  stats: readonly Any[],
  reporter: Reporter,
): HttpConnectionManager {
  const loggers = httpLoggers(stats, reporter);
  return loggers.length ? { ...manager, accessLog: [...(manager.accessLog ?? []), ...loggers] } : manager;
}

/** Counting opened connections makes every log of a TCP proxy fire once more. */
export const NOT_ON_CONNECTING: LogFilter = { logTypeFilter: { types: ['TcpUpstreamConnected'], exclude: true } };

export function meterTcp(proxy: TcpProxy, stats: readonly Any[], reporter: Reporter, endsTls: boolean): TcpProxy {
  const loggers = tcpLoggers(stats, reporter);
  if (!loggers.length) return proxy;
  const { accessLog = [], accessLogOptions, accessLogFlushInterval, flushAccessLogOnConnected } = proxy;
  // Envoy refuses the older fields beside the options.
  const options = accessLogOptions ?? { accessLogFlushInterval, flushAccessLogOnConnected };
  const own = options.flushAccessLogOnConnected
    ? accessLog
    : accessLog.map((log) => withFilter(log, NOT_ON_CONNECTING));
  return {
    // The caller is known only after the handshake, so a connection must not count as opened before it.
    ...(endsTls &&
      reporter === 'destination' && {
        upstreamConnectMode: 'ON_DOWNSTREAM_TLS_HANDSHAKE',
        maxEarlyDataBytes: EARLY_DATA_BYTES,
      }),
    ...proxy,
    accessLog: [...own, ...loggers],
    accessLogOptions: { ...options, flushAccessLogOnConnected: true },
    accessLogFlushInterval: undefined,
    flushAccessLogOnConnected: undefined,
  };
}
