// How an object chooses its workloads and its audience.
import type { Istio } from '../istio.ts';
import type { Report } from '../report.ts';
import { mustBe } from '../syntax.ts';
import { distinct, label } from './values.ts';

type TargetRef = Istio<'istio.type.v1beta1.PolicyTargetReference'>;
type Selector = Istio<'istio.type.v1beta1.WorkloadSelector'>;

const SELECTS_ALL = 'has no labels, so it selects every workload in the namespace';

/** The older selector, which has `labels`. */
export function checkWorkloadSelector(
  selector: Istio<'istio.networking.v1alpha3.WorkloadSelector'> | undefined,
  report: Report,
): void {
  if (selector && !selector.labels) report.warn(SELECTS_ALL);
  for (const key in selector?.labels) {
    if (key === '' || key.includes('*'))
      report.at('labels', key).error('is not a valid key: it must not be empty, or hold "*"');
  }
}

/** The newer one. Its CRD checks the labels. */
export function checkSelector(selector: Selector | undefined, report: Report): void {
  if (selector && !selector.matchLabels) report.warn(SELECTS_ALL);
}

const TARGETS = [
  'core/Service',
  'networking.istio.io/ServiceEntry',
  'gateway.networking.k8s.io/Gateway',
  'gateway.networking.k8s.io/GatewayClass',
];

export function checkPolicyTargets(
  {
    selector,
    targetRef,
    targetRefs,
  }: { readonly selector?: Selector; readonly targetRef?: TargetRef; readonly targetRefs?: readonly TargetRef[] },
  report: Report,
): void {
  const checkTarget = ({ group = 'core', kind }: TargetRef, at: Report): void => {
    if (!TARGETS.includes(`${group}/${kind}`)) at.error(mustBe(`${group}/${kind}`, `one of ${TARGETS.join(', ')}`));
  };
  checkSelector(selector, report.at('selector'));
  if (targetRef) checkTarget(targetRef, report.at('targetRef'));
  report.each('targetRefs', targetRefs, checkTarget);
}

/** `alone` has the entries, besides `*`, that may stand only by themselves. */
export function checkExportTo(
  exportTo: readonly string[] | undefined,
  namespace: string,
  report: Report,
  alone: readonly string[] = [],
): void {
  const checkDistinct = distinct();
  report.each('exportTo', exportTo, (entry, at) => {
    checkDistinct(entry === '.' ? namespace : entry, at);
    if (entry === '*' || alone.includes(entry)) {
      if (exportTo?.length !== 1) at.error(`is "${entry}", which cannot stand beside other entries`);
    } else if (entry !== '.' && label(entry)) at.error(mustBe(entry, 'a namespace, "." or "*"'));
  });
}
