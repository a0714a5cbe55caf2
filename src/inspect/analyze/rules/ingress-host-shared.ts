import { membersOn } from '../../../lower/ingress/candidates.ts';
import { ANY_HOST } from '../../../lower/ingress/paths.ts';
import { servedIngresses } from '../ingresses.ts';
import type { Rule } from '../rule.ts';

export const ingressHostShared: Rule = {
  code: 'ingress-host-shared',
  severity: 'warning',
  explanation: `Ingresses of two namespaces have rules for one host. Their paths are merged, so either namespace can take requests
    from the other with a longer path, and some annotations hold for the whole host. Members of one ALB group are meant to share.`,
  *check({ db }) {
    for (const { plan } of servedIngresses(db)) {
      const { id, namespace, gateway, alb } = plan.settings;
      for (const [host, [entry]] of plan.entries) {
        const first = membersOn(db, host, gateway).find(({ entries }) => entries.length);
        if (host === ANY_HOST || !entry || !first || first.namespace === namespace) continue;
        if (alb && alb.group === first.alb?.group) continue;
        yield {
          object: id,
          path: [...entry.at.slice(0, 3), 'host'],
          message: `the host ${host} is claimed by two namespaces: ${first.id} has it too. Their paths are merged, and either can take requests from the other`,
          help: `keep the host's Ingresses in one namespace, ${first.namespace} or ${namespace}, or use another host`,
        };
      }
    }
  },
};
