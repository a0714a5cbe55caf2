import { present } from '../../../base/collections.ts';
import type { Source } from '../../../base/origin.ts';
import { query } from '../../../base/query.ts';
import { idOf } from '../../../resources/kinds.ts';
import { objects } from '../../../resources/objects.ts';
import { PREFIXES } from '../annotations.ts';
import type { Range } from '../formats.ts';
import { planOf } from '../plan.ts';

/** What the members of a group have in common, as they had one load balancer. */
export interface Group {
  readonly sslPort?: number;
  /** The ranges that members allow, with the ports that each listens on. A client must be in all that apply. */
  readonly firewalls: readonly { readonly ports: readonly number[]; readonly allowed: readonly Range[] }[];
  /** The members whose guard on the whole load balancer cannot be applied. */
  readonly closedBy: readonly string[];
  readonly source: Source;
}

const NAME = `${PREFIXES.alb[0]}group.name`;

const inGroup = objects('Ingress').index((ingress) =>
  present([ingress.metadata.annotations?.[NAME]?.trim(), idOf(ingress)]),
);

const isNamedByClass = query('group of a class', (db, name: string) => {
  const own = [...objects('IngressParameters').all(db), ...objects('ClusterIngressParameters').all(db)];
  return (
    own.some(({ spec }) => spec?.annotations?.[NAME]?.trim() === name) ||
    objects('IngressClassParams')
      .all(db)
      .some(({ spec }) => spec?.group?.name === name)
  );
});

export const groupOf = query('ingress group', (db, name: string): Group => {
  const members = (isNamedByClass(db, name) ? objects('Ingress').all(db) : inGroup(db, name)).flatMap((ingress) => {
    const alb = planOf(db, idOf(ingress))?.settings.alb;
    return alb?.group === name ? [{ ...alb, id: idOf(ingress) }] : [];
  });
  const firewalls = members.flatMap(({ listeners, allowed }) =>
    allowed ? [{ ports: listeners.map(({ port }) => port), allowed }] : [],
  );
  return {
    sslPort: members.find(({ sslPort }) => sslPort)?.sslPort,
    firewalls: [...new Map(firewalls.map((each) => [JSON.stringify(each), each])).values()],
    closedBy: members.flatMap(({ id, isClosed }) => (isClosed ? [id] : [])),
    source: present(members.map(({ source }) => source)),
  };
});
