import { targetOf } from '../../../mesh/objects.ts';
import { servedIngresses } from '../ingresses.ts';
import { istiodDifferences } from '../istiod-differences.ts';
import type { Rule } from '../rule.ts';

export const ingressNotInIstio: Rule = {
  code: 'ingress-not-in-istio',
  severity: 'warning',
  explanation: `istiod does something else with this part of an Ingress than the Kubernetes specification, or its annotations, ask
    for. glassmesh does what is asked, so this is a warning by default and an error under --target istio.`,
  *check({ db }) {
    const severity = targetOf(db).ingressSpecification ? 'warning' : 'error';
    for (const served of servedIngresses(db)) {
      for (const difference of istiodDifferences(db, served))
        yield { object: served.plan.settings.id, severity, ...difference };
    }
  },
};
