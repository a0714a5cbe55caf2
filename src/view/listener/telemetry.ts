import type { Database } from '../../base/database.ts';
import { field, from } from '../../base/origin.ts';
import { query } from '../../base/query.ts';
import { type MeshSettings, meshSettings } from '../../mesh/settings.ts';
import type { Istio } from '../../resources/istio.ts';
import type { ResolvedProxy } from '../proxy.ts';

export type AccessLogging = Pick<
  MeshSettings,
  'accessLogFile' | 'accessLogFormat' | 'accessLogEncoding' | 'enableEnvoyAccessLogService' | 'disableEnvoyListenerLog'
>;

/** What every filter chain reports. */
export interface Reporting {
  /** How many Prometheus providers the mesh uses. Each gets a filter. */
  readonly metricProviders: number;
  readonly logging: AccessLogging;
}

export interface Tracing {
  readonly settings: Istio<'istio.mesh.v1alpha1.Tracing'>;
  /** The tags that say who made a span. */
  readonly identity: Readonly<Record<string, string>>;
}

export const reportingOf = query('reporting', (db): Reporting => {
  const mesh = meshSettings(db);
  const isPrometheus = (name: string): boolean =>
    mesh.extensionProviders?.find((each) => each.name?.toLowerCase() === name.toLowerCase())?.prometheus !== undefined;
  const { accessLogFile, accessLogFormat, accessLogEncoding, enableEnvoyAccessLogService, disableEnvoyListenerLog } =
    mesh;
  return {
    ...from(field(mesh, 'defaultProviders', 'extensionProviders'), {
      metricProviders: [...new Set(mesh.defaultProviders?.metrics)].filter(isPrometheus).length,
    }),
    logging: {
      ...from(field(mesh, 'accessLogFile', 'accessLogFormat', 'accessLogEncoding'), {
        accessLogFile,
        accessLogFormat,
        accessLogEncoding,
      }),
      ...from(field(mesh, 'enableEnvoyAccessLogService'), { enableEnvoyAccessLogService }),
      ...from(field(mesh, 'disableEnvoyListenerLog'), { disableEnvoyListenerLog }),
    },
  };
});

const tracingSwitch = query('tracing switch', (db) => {
  const mesh = meshSettings(db);
  return from(field(mesh, 'enableTracing'), { on: mesh.enableTracing === true });
});

export function tracingOf(db: Database, proxy: ResolvedProxy): Tracing | undefined {
  if (!tracingSwitch(db).on) return undefined;
  const { labels, metadata, config } = proxy;
  const tag = <Fields extends Readonly<Record<string, string>>>(
    name: string,
    fields: Fields,
    key: string,
    absent: string,
  ): object => from(field(fields, key), { [name]: fields[key] || absent });
  return from(tracingSwitch(db), {
    settings: config.tracing ?? {},
    identity: {
      ...tag('istio.canonical_revision', labels, 'service.istio.io/canonical-revision', 'latest'),
      ...tag('istio.canonical_service', labels, 'service.istio.io/canonical-name', 'unknown'),
      ...tag('istio.cluster_id', metadata, 'CLUSTER_ID', 'unknown'),
      ...tag('istio.mesh_id', metadata, 'MESH_ID', 'unknown'),
      ...from(field(proxy, 'namespace'), { 'istio.namespace': proxy.namespace }),
    },
  });
}
