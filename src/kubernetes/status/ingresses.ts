import { compareText, groupBy, unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { Diagnostic, ObjectId } from '../../base/diagnostic.ts';
import { equal } from '../../base/equal.ts';
import { query } from '../../base/query.ts';
import { servedAs } from '../../lower/ingress/classes.ts';
import type { IngressGateway } from '../../lower/ingress/gateways.ts';
import { ingressProblems } from '../../lower/ingress/problems.ts';
import { objects } from '../../mesh/objects.ts';
import { idOf } from '../../resources/kinds.ts';
import { matchesSelector } from '../../resources/pod.ts';
import type { Address, StatusHolder } from '../../sources/kubernetes/cluster-objects.ts';
import type { Due } from './writer.ts';

export interface IngressStatus {
  /** Undefined for an Ingress that is another controller's, whose status is left alone. */
  readonly addresses?: readonly Address[];
  readonly problems: readonly Diagnostic[];
}

function nodeAddresses(db: Database, { namespace, selector }: IngressGateway): string[] {
  const running = objects('Pod')
    .inNamespace(db, namespace)
    .filter(
      ({ metadata, status }) =>
        status?.phase === 'Running' && matchesSelector({ matchLabels: selector }, metadata.labels),
    );
  return running
    .flatMap(({ spec }) => objects('Node').named(db, undefined, spec.nodeName ?? '')?.status?.addresses ?? [])
    .flatMap(({ type, address }) => (type === 'ExternalIP' && address ? address : []));
}

/** Where clients reach a gateway: its load balancer, its external IPs, or else the nodes that it runs on. */
const addressesOf = query('gateway addresses', (db, gateway: IngressGateway): readonly Address[] => {
  const service = objects('Service').named(db, gateway.namespace, gateway.service);
  if (!service) return [];
  const { type, externalName, externalIPs = [] } = service.spec;
  if (type === 'ExternalName') return [{ hostname: externalName }];
  const balancers = service.status?.loadBalancer?.ingress ?? [];
  const ips = type === 'NodePort' && !externalIPs.length ? nodeAddresses(db, gateway) : externalIPs;
  return [
    ...balancers,
    ...unique(ips)
      .sort(compareText)
      .map((ip) => ({ ip })),
  ];
});

export const ingressStatuses = query('ingress statuses', (db): Readonly<Record<ObjectId, IngressStatus>> => {
  const ingresses = objects('Ingress').all(db);
  const problems = groupBy(ingresses.length ? ingressProblems(db) : [], ({ object }) => object);
  return Object.fromEntries(
    ingresses.map((ingress): [ObjectId, IngressStatus] => {
      const gateway = servedAs(db, ingress)?.gateway;
      const found = problems.get(idOf(ingress))?.filter(({ severity }) => severity !== 'info') ?? [];
      return [idOf(ingress), gateway ? { addresses: addressesOf(db, gateway), problems: found } : { problems: [] }];
    }),
  );
});

export function ingressDue(holder: StatusHolder, { addresses, problems }: IngressStatus = { problems: [] }): Due {
  const isCurrent = !addresses || equal(addresses, holder.status.loadBalancer?.ingress ?? []);
  const events = problems.map(({ message, help }) => ({
    reason: 'NotAsWritten',
    message: help ? `${message}; ${help}` : message,
  }));
  return { holder, events, status: isCurrent ? undefined : { loadBalancer: { ingress: addresses } } };
}
