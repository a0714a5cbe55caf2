// Telemetry that Istio accepts, but that does not do what it says.
import type { Target } from '../base/target.ts';
import { parseJsonObject } from '../envoy/json.ts';
import type { JsonObject } from '../envoy/types.ts';
import type { Istio } from './istio.ts';
import type { Resource, SpecOf } from './kinds.ts';
import { labelSource } from './label-expression.ts';
import { METRIC_NAMES, prometheusName } from './metric-names.ts';
import { checkProxyTelemetry } from './proxy-telemetry.ts';
import type { Report } from './report.ts';

const ON_STOCK_ENVOY = { code: 'not-on-stock-envoy' };

function checkStandIn({ metrics }: SpecOf<'Telemetry'>, report: Report): void {
  report.each('metrics', metrics, ({ reportingInterval, overrides }, entry) => {
    if (reportingInterval) {
      const note = 'it counts the bytes of a connection, and the messages of a gRPC call, when that ends';
      entry.at('reportingInterval').warn('has no effect on stock Envoy', { ...ON_STOCK_ENVOY, note });
    }
    entry.each('overrides', overrides, ({ match, tagOverrides = {} }, at) => {
      const custom = match?.customMetric;
      if (custom && !Object.values(METRIC_NAMES).includes(prometheusName(custom))) {
        const note = "it records only Istio's standard metrics";
        at.at('match', 'customMetric').warn('has no effect on stock Envoy', { ...ON_STOCK_ENVOY, note });
      }
      for (const [name, { value }] of Object.entries(tagOverrides)) {
        const source = value ? labelSource(value) : undefined;
        if (!source || !('problem' in source)) continue;
        const note = 'on stock Envoy the label is always "unknown"';
        at.at('tagOverrides', name, 'value').warn(source.problem, { ...ON_STOCK_ENVOY, note });
      }
    });
  });
}

export function checkTelemetryEffects(resource: Resource, target: Target, report: Report): void {
  const spec = report.at('spec');
  if (resource.kind === 'EnvoyFilter' && target.standIns) {
    spec.each('configPatches', resource.spec.configPatches, ({ patch }, at) => {
      const text = JSON.stringify(patch?.value ?? {});
      if (!text.includes('/stats.PluginConfig"') || !text.includes('"definitions":')) return;
      at.at('patch', 'value').warn('defines metrics, which stock Envoy does not record', ON_STOCK_ENVOY);
    });
  }
  if (resource.kind !== 'Telemetry') return;
  if (target.standIns) checkStandIn(resource.spec, spec);
  spec.each('accessLogging', resource.spec.accessLogging, ({ filter, providers }, at) => {
    if (!filter || providers) return;
    at.at('filter').warn('has no effect, since its entry names no providers', {
      code: 'no-effect',
      help: 'list the providers in the same entry, even if they are the default ones',
    });
  });
}

const WITHOUT_QUERY = '%REQ_WITHOUT_QUERY';

/** istiod loads the formatter for that command only if it finds it in a top-level field. */
function checkLogFields(fields: JsonObject | undefined, report: Report): void {
  const uses = Object.values(fields ?? {}).filter((value) => JSON.stringify(value).includes(WITHOUT_QUERY));
  if (!uses.length || uses.some((value) => typeof value === 'string')) return;
  report.warn(`has ${WITHOUT_QUERY} only in nested fields, so Envoy rejects every listener that logs with it`, {
    help: 'use it in a top-level field too, or use %PATH(NQ)%',
  });
}

export function checkMeshTelemetry(mesh: Istio<'istio.mesh.v1alpha1.MeshConfig'>, report: Report): void {
  checkProxyTelemetry(mesh.defaultConfig, report.at('defaultConfig'));
  if (mesh.accessLogEncoding === 'JSON' && mesh.accessLogFormat) {
    const fields = parseJsonObject(mesh.accessLogFormat);
    if (!fields) report.at('accessLogFormat').warn('is not a JSON object, so the default fields are logged');
    checkLogFields(fields, report.at('accessLogFormat'));
  }
  report.each('extensionProviders', mesh.extensionProviders, ({ opentelemetry, envoyFileAccessLog }, at) => {
    checkLogFields(envoyFileAccessLog?.logFormat?.labels, at.at('envoyFileAccessLog', 'logFormat', 'labels'));
    if (!opentelemetry?.http || opentelemetry.http.timeout) return;
    at.at('opentelemetry', 'http').warn('has no timeout, so Envoy rejects every listener that traces to it', {
      code: 'missing-field',
      help: 'add "timeout: 5s"',
    });
  });
}
