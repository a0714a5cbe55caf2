import { celSyntax } from '../cel.ts';
import type { SpecOf } from '../kinds.ts';
import type { Report } from '../report.ts';
import { checkPolicyTargets } from './selectors.ts';

export function checkTelemetry(spec: SpecOf<'Telemetry'>, report: Report): void {
  const code = 'no-effect';
  checkPolicyTargets(spec, report);
  report.each('accessLogging', spec.accessLogging, ({ filter }, at) => {
    if (filter) at.at('filter', 'expression').check(celSyntax(filter.expression ?? ''));
  });
  if (spec.tracing?.[1]) report.at('tracing', 1).warn('is a second entry, and Istio supports only one');
  report.each('tracing', spec.tracing, ({ providers, customTags }, at) => {
    if (providers?.[1]) at.at('providers', 1).warn('is ignored, since tracing has only one provider', { code });
    if (customTags?.['']) at.at('customTags').error('has a tag without a name');
  });
  report.each('metrics', spec.metrics, ({ overrides }, metrics) =>
    metrics.each('overrides', overrides, ({ tagOverrides = {} }, at) => {
      for (const [name, { operation, value }] of Object.entries(tagOverrides)) {
        if (!name) at.at('tagOverrides').warn('has a tag without a name');
        if (!operation && !value) at.at('tagOverrides', name).missing('value', 'unless the operation is REMOVE');
      }
    }),
  );
}
