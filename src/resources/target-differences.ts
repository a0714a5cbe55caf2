import type { Target } from '../base/target.ts';
import { healthCheckDiagnostics } from './health-check.ts';
import { isIstioKind, type Resource } from './kinds.ts';
import { reportSpellings } from './policy-differences.ts';
import type { Report } from './report.ts';

/** Input that istiod takes, but treats otherwise: a warning where it works, and an error where it would not. */
export function reportTargetDifferences(resource: Resource, target: Target, report: Report): void {
  if (resource.kind === 'DestinationRule') report.diagnostics.push(...healthCheckDiagnostics(resource, target));
  if (!isIstioKind(resource.kind)) return;
  const spec = report.at('spec');
  const checkTarget = ({ kind }: { readonly kind?: string }, at: Report): void => {
    const note = "istiod selects only the Service's waypoint, and no sidecar";
    if (kind === 'Service') differs(at.at('kind'), target.serviceTargetRefs, kind, note);
  };
  if (resource.kind === 'AuthorizationPolicy') reportSpellings(resource.spec, target.everySpelling, spec);
  if (resource.kind === 'AuthorizationPolicy' || resource.kind === 'RequestAuthentication') {
    checkTarget(resource.spec.targetRef ?? {}, spec.at('targetRef'));
    spec.each('targetRefs', resource.spec.targetRefs, checkTarget);
  }
  if (resource.kind !== 'EnvoyFilter') return;
  spec.each('targetRefs', resource.spec.targetRefs, checkTarget);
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
