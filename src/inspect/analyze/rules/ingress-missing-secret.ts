import { groupBy } from '../../../base/collections.ts';
import { objects, targetOf } from '../../../mesh/objects.ts';
import { servedIngresses } from '../ingresses.ts';
import type { Rule } from '../rule.ts';

export const ingressMissingSecret: Rule = {
  code: 'ingress-missing-secret',
  severity: 'warning',
  explanation: `The Secret with an Ingress's certificate is not in the input, so TLS handshakes for its hosts fail until it exists.
    glassmesh looks in the Ingress's namespace and then in the gateway's; istiod looks only in the gateway's.`,
  *check({ db }) {
    for (const { plan } of servedIngresses(db)) {
      const { id, namespace, gateway } = plan.settings;
      for (const uses of groupBy(plan.certificates, ([, { origin }]) => `${origin.path}`).values()) {
        const [[, { secretName, secret, origin, isDefault }]] = uses;
        if (secret || objects('Secret').named(db, gateway.namespace, secretName)) continue;
        const owner = targetOf(db).ingressSpecification && !isDefault ? namespace : gateway.namespace;
        yield {
          object: id,
          path: origin.path,
          message: `there is no Secret ${owner}/${secretName}, so TLS handshakes for ${uses
            .slice(0, 3)
            .map(([host]) => host)
            .join(', ')} fail`,
          help: `create it with \`kubectl create secret tls ${secretName} -n ${owner}\`, unless something such as cert-manager will`,
        };
      }
    }
  },
};
