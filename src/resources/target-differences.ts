import type { Target } from '../base/target.ts';
import { healthCheckDiagnostics } from './health-check.ts';
import type { Resource } from './kinds.ts';
import type { Report } from './report.ts';

/** Input that istiod takes, but treats otherwise: a warning where it works, and an error where it would not. */
export function reportTargetDifferences(resource: Resource, target: Target, report: Report): void {
  if (resource.kind === 'DestinationRule') report.diagnostics.push(...healthCheckDiagnostics(resource, target));
  if (resource.kind !== 'EnvoyFilter') return;
  const spec = report.at('spec');
  spec.each('targetRefs', resource.spec.targetRefs, ({ kind }, at) => {
    if (kind !== 'Service') return;
    differs(
      at.at('kind'),
      target.serviceTargetRefs,
      'Service',
      "istiod selects only the Service's waypoint, and no sidecar",
    );
  });
  spec.each('configPatches', resource.spec.configPatches, ({ applyTo, patch }, at) => {
    if (applyTo === 'BOOTSTRAP')
      differs(at.at('applyTo'), target.bootstrapPatches, applyTo, 'istiod 1.29 ignores such a patch');
    if (patch?.filterClass && patch.operation === 'ADD' && applyTo === 'HTTP_FILTER') {
      const note = 'istiod ignores the class and adds the filter after the router, so that Envoy rejects the listener';
      differs(
        at.at('patch', 'filterClass'),
        target.filterClass,
        patch.filterClass,
        note,
        'use INSERT_BEFORE or INSERT_FIRST',
      );
    }
  });
}

export function differs(report: Report, works: boolean, value: string, note: string, help?: string): void {
  const text = `is ${value}, which ${works ? 'works in glassmesh but not' : 'does not work'} in Istio 1.29`;
  report.add(works ? 'warning' : 'error', text, { code: 'not-in-istio', note, help });
}
