import { objects } from '../../../mesh/objects.ts';
import { httpRulesOf } from '../../../mesh/virtual-services.ts';
import { idOf, objectId } from '../../../resources/kinds.ts';
import type { Rule } from '../rule.ts';
import { listOf } from '../words.ts';

export const missingDelegate: Rule = {
  code: 'missing-delegate',
  severity: 'error',
  explanation: `A route delegates to a VirtualService, and gets no routes from it. A delegate must exist, have no hosts, be
    exported to the delegating namespace, and have matches that lie within the delegating route's.`,
  *check({ db }) {
    const table = objects('VirtualService');
    for (const resource of table.all(db)) {
      const { namespace } = resource.metadata;
      for (const [at, rule] of (resource.spec.http ?? []).entries()) {
        if (!rule.delegate || httpRulesOf(db, rule, namespace).length) continue;
        const id = objectId('VirtualService', rule.delegate.namespace ?? namespace, rule.delegate.name ?? '');
        const delegate = table.get(db, id);
        const candidates = listOf(
          table
            .all(db)
            .filter(({ spec }) => !spec.hosts)
            .map(idOf),
        );
        const [why, help] = !delegate
          ? [
              `does not exist${candidates && `; the delegates are ${candidates}`}`,
              "set the delegate's name and namespace to those of a VirtualService without hosts",
            ]
          : delegate.spec.hosts
            ? ['has hosts of its own', `remove hosts and gateways from ${id}`]
            : [
                `is not exported to ${namespace}, or has no match within this route's`,
                `add ${namespace} to the exportTo of ${id}, and keep its matches within this route's`,
              ];
        yield {
          object: idOf(resource),
          path: ['spec', 'http', at, 'delegate'],
          message: `http[${at}] of ${idOf(resource)} gives no routes: it delegates to ${id}, which ${why}`,
          help,
        };
      }
    }
  },
};
