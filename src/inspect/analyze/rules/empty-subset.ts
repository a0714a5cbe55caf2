import { groupBy } from '../../../base/collections.ts';
import { hostOf } from '../../../mesh/destination-rules.ts';
import { endpointsOf } from '../../../mesh/endpoints.ts';
import { pickLabels, selects } from '../../../mesh/labels.ts';
import { objects } from '../../../mesh/objects.ts';
import { servicesWithHost } from '../../../mesh/services.ts';
import { idOf } from '../../../resources/kinds.ts';
import { formatLabels } from '../../names.ts';
import { writtenDestinations } from '../destinations.ts';
import { valueAt } from '../effects.ts';
import type { Rule } from '../rule.ts';
import { listOf } from '../words.ts';

export const emptySubset: Rule = {
  code: 'empty-subset',
  severity: 'warning',
  explanation: `A route sends traffic to a subset whose labels select none of the service's endpoints, so those requests get
    503. The finding lists the labels that the endpoints have. A subset that no route uses, or only with weight 0, is not
    reported.`,
  *check(survey) {
    const { db } = survey;
    const isUsed = (object: string, path: readonly (string | number)[]): boolean => {
      const shares = valueAt(objects('VirtualService').get(db, object), path.slice(0, 4)) as { weight?: number }[];
      return path[3] !== 'route' || shares.length === 1 || !!shares[Number(path[4])]?.weight;
    };
    const users = groupBy(
      writtenDestinations(survey).filter(({ object, path }) => isUsed(object, path)),
      ({ host, destination }) => `${host} ${destination.subset}`,
    );
    for (const rule of objects('DestinationRule').all(db)) {
      const host = hostOf(rule);
      const [service] = servicesWithHost(db, host);
      const used = [...(rule.spec.subsets ?? []).entries()].filter(([, { name }]) => users.has(`${host} ${name}`));
      const endpoints =
        used.length && service?.ports[0]
          ? endpointsOf(db, service, service.ports[0].port).map(({ workload }) => workload)
          : [];
      // Endpoints whose pods are not in the input have no labels to go by.
      if (
        !endpoints.length ||
        endpoints.some(({ labels }) => !Object.keys(labels).some((key) => !key.includes('topology')))
      )
        continue;
      for (const [at, { name, labels = {} }] of used) {
        if (endpoints.some((endpoint) => selects(labels, endpoint.labels))) continue;
        const found = listOf(
          endpoints.map(
            (endpoint) => formatLabels(pickLabels(endpoint.labels, Object.keys(labels))) || 'no such label',
          ),
        );
        yield {
          object: idOf(rule),
          path: ['spec', 'subsets', at, 'labels'],
          message: `the subset ${name} of ${idOf(rule)} selects ${formatLabels(labels)}, but the endpoints of ${host} have ${found}. ${users.get(`${host} ${name}`)?.[0].object} routes to it, and those requests get 503`,
          help: "set the subset's labels to those of the pods, or deploy pods with these labels before routing to it",
        };
      }
    }
  },
};
