import { typeUrl, unpack } from '../envoy/any.ts';
import type { Envoy, Listener } from '../envoy/types.ts';
import { fileLog, STANDARD_OUTPUT, withFilter } from '../generate/telemetry/access-log.ts';
import { textFormat } from '../generate/telemetry/log-format.ts';
import { NOT_ON_CONNECTING } from './metrics/loggers.ts';
import { rewriter } from './rewrite.ts';
import { CONNECTION_MANAGER, TCP_PROXY } from './stand-ins.ts';

type AccessLog = Envoy<'envoy.config.accesslog.v3.AccessLog'>;

const FILE_LOG = 'envoy.extensions.access_loggers.file.v3.FileAccessLog';
const ALWAYS_LOGGED = new Set<unknown>([CONNECTION_MANAGER, TCP_PROXY].map(typeUrl));

/** Sends to `path` what a listener logs to standard output. Where that is nothing, it logs in Istio's default format. */
export function withAccessLogAt(listener: Listener, path: string): Listener {
  const usual = withFilter(fileLog(path, textFormat()), NOT_ON_CONNECTING);
  return rewriter((fields) => {
    if (fields['@type'] === typeUrl(FILE_LOG) && fields.path === STANDARD_OUTPUT) return { ...fields, path };
    if (!ALWAYS_LOGGED.has(fields['@type'])) return fields;
    const logs = (fields.accessLog ?? []) as readonly AccessLog[];
    const isShown = logs.some(({ typedConfig }) => unpack(typedConfig, FILE_LOG)?.path === path);
    return isShown ? fields : { ...fields, accessLog: [...logs, usual] };
  })(listener);
}
