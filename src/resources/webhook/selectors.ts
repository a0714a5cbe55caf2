import type { Istio } from '../istio.ts';
import type { Report } from '../report.ts';

/** The older selector, which has `labels`. The CRDs check the newer one's `matchLabels` in full. */
export function checkWorkloadSelector(
  selector: Istio<'istio.networking.v1alpha3.WorkloadSelector'> | undefined,
  report: Report,
): void {
  if (!selector) return;
  if (!selector.labels) report.warn('has no labels, so it selects every workload in the namespace');
  for (const key in selector.labels) {
    if (key === '' || key.includes('*'))
      report.at('labels', key).error('is not a valid key: it must not be empty, or hold "*"');
  }
}
