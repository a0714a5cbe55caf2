import { formatPath } from '../../../base/diagnostic.ts';
import { outboundClusterName } from '../../../generate/cluster-name.ts';
import { hostOf } from '../../../mesh/destination-rules.ts';
import { hostWithin } from '../../../mesh/host.ts';
import { objects } from '../../../mesh/objects.ts';
import { idOf } from '../../../resources/kinds.ts';
import { ruleFor } from '../../../view/client.ts';
import { hasCluster } from '../clusters.ts';
import { deadEnds, failureOf } from '../destinations.ts';
import type { Rule } from '../rule.ts';
import { didYouMean, listOf } from '../words.ts';

export const missingSubset: Rule = {
  code: 'missing-subset',
  severity: 'error',
  explanation: `A route names a subset that the DestinationRule of its host does not define, so its requests get 503. A
    proxy uses one rule for a host: that of its own namespace, or else the service's, or else the root namespace's. The
    finding lists that rule's subsets, and names a rule that has the subset but does not reach the proxy.`,
  *check(survey) {
    const { db } = survey;
    for (const end of deadEnds(survey)) {
      const {
        object,
        path,
        view,
        cluster: { host, subset },
      } = end;
      const rule = ruleFor(db, view.proxy.client, host);
      const names = (rule?.subsets ?? []).map(({ name = '' }) => name);
      if (!subset || names.includes(subset)) continue;
      const defining = objects('DestinationRule')
        .all(db)
        .filter(({ spec }) => spec.subsets?.some(({ name }) => name === subset));
      const hidden = defining.find((each) => hostWithin(host, hostOf(each)));
      const misnamed = defining.find(({ spec }) => host.startsWith(`${spec.host}.`));
      const there = rule
        ? `${rule.object} has ${names.length ? `only the subsets ${listOf(names)}` : 'no subsets'}`
        : `no DestinationRule for that host reaches ${view.proxy.id}`;
      const add = `add the subset ${subset} to ${rule?.object ?? `a DestinationRule for ${host}`}`;
      yield {
        object,
        path: [...path, 'subset'],
        cause: `destination ${path}`,
        // The sidecars that lack it may never call that host.
        severity:
          view.proxy.role === 'sidecar' &&
          survey.views.some(
            (other) =>
              other.proxy.role === 'sidecar' && hasCluster(other, outboundClusterName(host, end.cluster.port, subset)),
          )
            ? 'warning'
            : 'error',
        message: `${formatPath(path)} of ${object} names the subset ${subset} of ${host}, but ${there}${hidden ? `; ${idOf(hidden)} defines it, and ${view.proxy.id} does not use that rule` : ''}. So ${failureOf(end)}${hidden ? ' there' : ''}`,
        help: hidden
          ? `${rule ? `${add}, or ` : ''}put ${idOf(hidden)} in the service's namespace and export it to ${view.proxy.namespace}`
          : misnamed
            ? `set spec.host of ${idOf(misnamed)} to ${host}`
            : `${didYouMean(subset, names)}${names.length ? `use one of ${listOf(names)}, or ` : ''}${add}`,
      };
    }
  },
};
