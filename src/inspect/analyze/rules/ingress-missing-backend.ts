import { present } from '../../../base/collections.ts';
import { backendAt } from '../../../lower/ingress/paths.ts';
import { objects, targetOf } from '../../../mesh/objects.ts';
import type { ServicePortName } from '../../../resources/ingress.ts';
import type { ResourceOf } from '../../../resources/kinds.ts';
import { nearest } from '../../../resources/nearest.ts';
import { quote } from '../../../resources/report.ts';
import { servedIngresses } from '../ingresses.ts';
import type { Finding, Rule } from '../rule.ts';

type Words = Pick<Finding, 'message' | 'help'>;

function missingPort({ metadata, spec }: ResourceOf<'Service'>, { port }: ServicePortName): Words | undefined {
  const ports = spec.ports ?? [];
  if (ports.some((each) => each.port === port || each.name === port)) return undefined;
  if (spec.type === 'ExternalName' && typeof port === 'number') return undefined;
  const meant = ports.find(({ targetPort }) => targetPort === port);
  const all = ports.map((each) => (each.name ? `${each.port} (${each.name})` : each.port)).join(', ');
  return {
    message: `the Service ${metadata.namespace}/${metadata.name} has no port ${quote(port)}${meant ? ', which is a target port' : ''}`,
    help: meant ? `use the Service's own port, ${meant.port}` : `use one of its ports: ${all || 'it has none'}`,
  };
}

export const ingressMissingBackend: Rule = {
  code: 'ingress-missing-backend',
  severity: 'error',
  explanation: `An Ingress's backend names a Service that is not in the Ingress's namespace, or a port that the Service does not have.
    Its requests get 503. istiod leaves out a path whose port name is unknown, so those go to a shorter path or get 404.`,
  *check({ db }) {
    const services = objects('Service');
    const missingService = (namespace: string, name: string): Words => {
      const elsewhere = services.all(db).find(({ metadata }) => metadata.name === name)?.metadata.namespace;
      const meant = nearest(
        name,
        services.inNamespace(db, namespace).map(({ metadata }) => metadata.name),
      );
      const other = elsewhere
        ? `move the Ingress to ${elsewhere}, which has that Service`
        : `add the Service to ${namespace}`;
      return { message: `there is no Service ${namespace}/${name}`, help: meant ? `did you mean "${meant}"?` : other };
    };
    for (const { plan } of servedIngresses(db)) {
      const { id, namespace, fallback } = plan.settings;
      for (const entry of present([...[...plan.entries.values()].flat(), fallback])) {
        for (const named of entry.services ?? []) {
          const service = services.named(db, namespace, named.name);
          const words = service ? missingPort(service, named) : missingService(namespace, named.name);
          const isLeftOut = typeof named.port === 'string' && !targetOf(db).ingressSpecification;
          const result = isLeftOut ? 'istiod leaves the path out' : 'its requests get 503';
          const path = entry.path ? `the path ${quote(entry.path.path ?? '/')}` : 'the default backend';
          if (words)
            yield {
              object: id,
              path: backendAt(entry),
              ...words,
              message: `${path} leads nowhere, as ${words.message}: ${result}`,
            };
        }
      }
    }
  },
};
