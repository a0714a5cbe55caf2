// The telemetry settings of a ProxyConfig and of a pod's annotations.
import { sortedEntries } from '../base/collections.ts';
import { parseJsonObject } from '../envoy/json.ts';
import type { Istio } from './istio.ts';
import type { Report } from './report.ts';
import { mustBe, portNumber } from './syntax.ts';

const BUCKETS_ANNOTATION = 'sidecar.istio.io/statsHistogramBuckets';

type Annotations = Readonly<Record<string, string>> | undefined;

export function remoteAddress(text: string): { readonly host: string; readonly port: number } | undefined {
  const [, name, ipv6, digits] = /^(?:([\w.-]+)|\[([\da-f:.]+)\]):(\d+)$/i.exec(text) ?? [];
  const host = name ?? ipv6;
  return host && !portNumber(Number(digits)) ? { host, port: Number(digits) } : undefined;
}

const areBounds = (list: unknown): list is number[] =>
  Array.isArray(list) &&
  list.length > 0 &&
  new Set(list).size === list.length &&
  list.every((bound) => Number.isFinite(bound) && bound > 0);

/** The bounds of histograms, by the prefix of their names. None if the annotation is absent or Envoy would refuse it. */
export function histogramBuckets(annotations: Annotations): [prefix: string, bounds: number[]][] | undefined {
  const written = parseJsonObject(annotations?.[BUCKETS_ANNOTATION]);
  const entries = written && sortedEntries<unknown>(written);
  return entries?.every((entry): entry is [string, number[]] => entry[0] !== '' && areBounds(entry[1]))
    ? entries
    : undefined;
}

export function checkBucketsAnnotation(annotations: Annotations, report: Report): void {
  const text = annotations?.[BUCKETS_ANNOTATION];
  if (text === undefined || histogramBuckets(annotations)) return;
  const form = 'JSON that gives prefixes their distinct positive bounds, such as {"istiocustom":[1,10,100]}';
  report.at(BUCKETS_ANNOTATION).warn(mustBe(text, form), { note: 'histograms keep the default buckets' });
}

export function checkProxyTelemetry(
  config: Istio<'istio.mesh.v1alpha1.ProxyConfig'> | undefined,
  report: Report,
): void {
  const { tracing, envoyAccessLogService, envoyMetricsService } = config ?? {};
  const remotes = [
    [tracing?.zipkin, report.at('tracing', 'zipkin')],
    [tracing?.datadog, report.at('tracing', 'datadog')],
    [envoyAccessLogService, report.at('envoyAccessLogService')],
    [envoyMetricsService, report.at('envoyMetricsService')],
  ] as const;
  for (const [{ address } = {}, at] of remotes) {
    if (address && !remoteAddress(address))
      at.at('address').warn(mustBe(address, 'HOST:PORT'), { note: 'nothing is sent' });
  }
}
