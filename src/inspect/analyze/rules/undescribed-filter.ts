import { present } from '../../../base/collections.ts';
import { objects } from '../../../mesh/objects.ts';
import { rootNamespace } from '../../../mesh/settings.ts';
import { idOf } from '../../../resources/kinds.ts';
import type { Rule } from '../rule.ts';

const DESCRIPTION = 'glassmesh/description';

export const undescribedFilter: Rule = {
  code: 'undescribed-filter',
  severity: 'info',
  explanation: `An EnvoyFilter for the whole mesh has no description or no priority. It touches every team's proxies, so
    say what it is for in the annotation ${DESCRIPTION}, and fix its place among other filters with a priority other
    than 0.`,
  *check({ db }) {
    for (const filter of objects('EnvoyFilter').inNamespace(db, rootNamespace(db))) {
      const { metadata, spec } = filter;
      const lacks = present([
        !metadata.annotations?.[DESCRIPTION] && {
          what: 'no description',
          fix: `add the annotation ${DESCRIPTION}, saying what it is for and who owns it`,
        },
        !spec.priority && { what: 'no priority', fix: 'set spec.priority to a number other than 0' },
      ]);
      if (spec.workloadSelector?.labels || spec.targetRefs || !lacks.length) continue;
      yield {
        object: idOf(filter),
        path: ['metadata', 'name'],
        message: `${idOf(filter)} applies to the whole mesh, and has ${lacks.map(({ what }) => what).join(' and ')}`,
        help: lacks.map(({ fix }) => fix).join(', and '),
      };
    }
  },
};
