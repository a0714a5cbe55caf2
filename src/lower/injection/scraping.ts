import { isPort } from '../../resources/capture-settings.ts';
import type { StringMap } from '../../resources/kubernetes.ts';
import type { Report } from '../../resources/report.ts';
import { type HttpGet, METRICS_PATH, PORTS } from './layout.ts';

export interface Scraping {
  readonly annotations?: StringMap;
  /** Where the agent finds the application's own metrics. */
  readonly app?: HttpGet;
}

const SCRAPE = 'prometheus.io/scrape';
const PORT = 'prometheus.io/port';
const PATH = 'prometheus.io/path';
const SCHEME = 'prometheus.io/scheme';

/** Prometheus scrapes one port of a pod, so it is sent to the agent, which adds the application's metrics to Envoy's. */
export function mergeScraping(
  annotations: StringMap,
  statusPort: number,
  byDefault: boolean,
  report: Report,
): Scraping {
  const merges = annotations['prometheus.istio.io/merge-metrics'] ?? String(byDefault);
  if (merges !== 'true' || annotations[SCRAPE] === 'false') return {};
  const written = annotations[PORT] ?? (annotations[SCRAPE] === 'true' ? '80' : undefined);
  if (written !== undefined && !isPort(written)) {
    report.at(PORT).warn('is not one port, so metrics are not merged');
    return {};
  }
  const port = Number(written);
  const hasOwn = written !== undefined && port !== statusPort && port !== PORTS.metrics;
  const scheme = annotations[SCHEME];
  return {
    annotations: {
      [SCRAPE]: 'true',
      [PORT]: String(statusPort),
      [PATH]: METRICS_PATH,
      ...(scheme && { [SCHEME]: 'http' }),
    },
    app: hasOwn ? { port, path: annotations[PATH] ?? '/metrics', scheme: scheme?.toUpperCase() } : undefined,
  };
}
