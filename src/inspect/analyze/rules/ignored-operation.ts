import { OPERATIONS } from '../../../patch/kinds.ts';
import type { Patch } from '../../../view/patch.ts';
import type { Rule } from '../rule.ts';
import { atPatch } from '../survey.ts';
import { titleOf } from '../words.ts';

function advise({ applyTo, operation }: Patch): string {
  if (applyTo === 'EXTENSION_CONFIG') return 'use ADD, with the whole config, and edit that patch to change it';
  if (operation === 'MERGE_AND_REPLACE_LIST')
    return 'use MERGE, or REPLACE with the whole filter if a list is to be replaced';
  if (applyTo === 'ROUTE_CONFIGURATION')
    return 'use MERGE; to add or remove hosts or routes, use applyTo VIRTUAL_HOST or HTTP_ROUTE';
  if (applyTo === 'HTTP_ROUTE')
    return 'use MERGE, or one patch to REMOVE the route and one to INSERT_FIRST the new one';
  return applyTo === 'BOOTSTRAP' ? 'use MERGE' : 'use MERGE, or one patch to REMOVE it and one to ADD the new one';
}

export const ignoredOperation: Rule = {
  code: 'ignored-operation',
  severity: 'warning',
  explanation: `A patch has an operation that its applyTo ignores. Istio accepts every pair, and does nothing for those
    that it lacks: REPLACE on a cluster, a route or a listener, or anything but MERGE on a route configuration. The
    finding lists the operations that work.`,
  *check({ runs }) {
    for (const { filter, patch } of runs) {
      const { applyTo, index } = patch;
      if (patch.error || OPERATIONS[applyTo].includes(patch.operation)) continue;
      yield {
        ...atPatch(patch, 'patch', 'operation'),
        cause: `effect ${index}`,
        message: `${titleOf(patch)} does nothing: applyTo ${applyTo} ignores ${filter.spec.configPatches?.[index]?.patch?.operation}, and takes only ${OPERATIONS[applyTo].join(', ')}`,
        help: advise(patch),
      };
    }
  },
};
