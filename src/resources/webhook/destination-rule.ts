import type { ResourceOf } from '../kinds.ts';
import type { Report } from '../report.ts';
import { checkExportTo, checkSelector } from './selectors.ts';
import { checkTrafficPolicy } from './traffic-policy.ts';
import { checkLabels, distinct, label, wildcardHost } from './values.ts';

export function checkDestinationRule(
  { metadata: { namespace }, spec }: ResourceOf<'DestinationRule'>,
  report: Report,
): void {
  report.at('host').check(wildcardHost(spec.host ?? ''));
  checkTrafficPolicy(spec.trafficPolicy, namespace, report.at('trafficPolicy'));
  const checkName = distinct();
  report.each('subsets', spec.subsets, ({ name = '', labels, trafficPolicy }, at) => {
    at.at('name').check(label(name));
    checkName(name, at.at('name'));
    checkLabels(labels, at.at('labels'));
    checkTrafficPolicy(trafficPolicy, namespace, at.at('trafficPolicy'));
  });
  checkSelector(spec.workloadSelector, report.at('workloadSelector'));
  checkExportTo(spec.exportTo, namespace, report);
  if (spec.workloadSelector && spec.exportTo?.some((entry) => entry !== '.' && entry !== namespace)) {
    report
      .at('exportTo')
      .error('can only be "." in a rule that has a workloadSelector', { code: 'conflicting-fields' });
  }
}
