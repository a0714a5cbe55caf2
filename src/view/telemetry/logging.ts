import { compareText, unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { condition, field, from } from '../../base/origin.ts';
import { setting } from '../../base/query.ts';
import { type MeshSettings, meshSettings } from '../../mesh/settings.ts';
import type { Istio } from '../../resources/istio.ts';
import {
  type Collector,
  collectorOf,
  defaultProviders,
  type Provider,
  providerNamed,
  providerNames,
  withProviders,
} from './providers.ts';
import { isFor, type Side, sectionsOf, type TelemetrySpec } from './selection.ts';

export type MeshLogging = Pick<
  MeshSettings,
  'accessLogFile' | 'accessLogFormat' | 'accessLogEncoding' | 'enableEnvoyAccessLogService' | 'disableEnvoyListenerLog'
>;

export interface LogSink {
  readonly provider: Provider;
  /** Every provider but a file has one. */
  readonly collector?: Collector;
  readonly filter?: Istio<'istio.telemetry.v1alpha1.AccessLogging.Filter'>;
}

export interface AccessLogging extends MeshLogging {
  /** Absent where no usable provider is named, not even to disable it. Then the mesh's own settings hold. */
  readonly sinks?: readonly LogSink[];
}

const meshLogging = setting('mesh logging', (db): MeshLogging => {
  const mesh = meshSettings(db);
  const { accessLogFile, accessLogFormat, accessLogEncoding, enableEnvoyAccessLogService, disableEnvoyListenerLog } =
    mesh;
  return {
    ...from(field(mesh, 'accessLogFile'), { accessLogFile }),
    ...from(field(mesh, 'accessLogFormat', 'accessLogEncoding'), { accessLogFormat, accessLogEncoding }),
    ...from(field(mesh, 'enableEnvoyAccessLogService'), { enableEnvoyAccessLogService }),
    ...from(field(mesh, 'disableEnvoyListenerLog'), { disableEnvoyListenerLog }),
  };
});

interface Choice extends Pick<LogSink, 'filter'> {
  readonly name: string;
  readonly disabled?: boolean;
}

/** The last Telemetry that names providers for this side decides which there are. */
function choicesOf(specs: readonly TelemetrySpec[], defaults: readonly string[], side: Side): Choice[] {
  const sections = specs.flatMap(({ accessLogging }) => (accessLogging ? [accessLogging] : []));
  if (!sections.length) return unique(defaults).map((name) => ({ name }));
  const named = sections
    .map((section) => section.filter(({ match }) => isFor(side, match)).flatMap((entry) => providerNames(entry) ?? []))
    .findLast((names) => names.length);
  const entries = withProviders(sections.flat(), defaults).filter(([{ match }]) => isFor(side, match));
  return unique(named ?? defaults).flatMap((name) => {
    const last = entries.findLast(([, names]) => names.includes(name))?.[0];
    // A filter counts only on an entry that names its providers itself.
    const filter = entries.findLast(([entry]) => providerNames(entry)?.includes(name))?.[0].filter;
    return last ? [{ name, filter, disabled: last.disabled }] : [];
  });
}

function sinkNamed(db: Database, name: string): LogSink | undefined {
  const provider = providerNamed(db, name);
  if (provider?.envoyFileAccessLog) return { provider };
  const service = provider?.envoyHttpAls ?? provider?.envoyTcpAls ?? provider?.envoyOtelAls;
  const collector = service && collectorOf(db, service);
  return provider && collector && { provider, collector };
}

export function loggingOf(db: Database, specs: readonly TelemetrySpec[], side: Side): AccessLogging {
  const defaults = defaultProviders(db);
  const usable = choicesOf(specs, defaults.accessLogging ?? [], side).flatMap(({ name, filter, disabled }) => {
    const sink = sinkNamed(db, name);
    return sink ? [{ sink: { ...sink, filter }, disabled }] : [];
  });
  const sinks = usable
    .filter(({ disabled }) => !disabled)
    .map(({ sink }) => sink)
    .sort((a, b) => compareText(a.provider.name ?? '', b.provider.name ?? ''));
  const sources = [condition(field(defaults, 'accessLogging')), sectionsOf(specs, 'accessLogging')];
  return { ...meshLogging(db), ...from(sources, { sinks: usable.length ? sinks : undefined }) };
}
