import { groupBy, uniqueBy } from '../../../base/collections.ts';
import { type GatewayServer, serversOf } from '../../../mesh/gateways.ts';
import { isWildcard } from '../../../mesh/host.ts';
import { selects } from '../../../mesh/labels.ts';
import { objects } from '../../../mesh/objects.ts';
import { idOf } from '../../../resources/kinds.ts';
import { egressVirtualServices } from '../../../view/egress.ts';
import { gatewayServers } from '../../../view/gateway.ts';
import { ownerOf, virtualHostsOf } from '../routes.ts';
import type { Finding, Rule } from '../rule.ts';
import type { Survey } from '../survey.ts';
import { listOf } from '../words.ts';

/** Unlike a gateway, a sidecar does not join the VirtualServices of one host. */
function* onSidecars({ db, views }: Survey): Iterable<Finding> {
  for (const view of uniqueBy(views, ({ proxy }) => proxy.client)) {
    const visible = (view.proxy.scope.egress ?? [])
      .flatMap((egress) => egressVirtualServices(db, egress))
      .filter(({ http }) => http);
    const claims = visible.flatMap((routes) =>
      routes.hosts.map((host, at) => ({ id: routes.id, isPrivate: !routes.exportTo.includes('*'), host, at })),
    );
    for (const [host, rivals] of groupBy(claims, (claim) => claim.host.toLowerCase())) {
      if (rivals.length < 2 || isWildcard(host)) continue;
      const owners = new Set(
        virtualHostsOf(view)
          .filter(({ name }) => name?.startsWith(`${host}:`))
          .flatMap(({ routes = [] }) => routes.map(ownerOf)),
      );
      const winner = rivals.find(({ id }) => owners.has(id));
      // A namespace's private VirtualService overrides a public one by design.
      for (const loser of rivals.filter(({ id, isPrivate }) => !owners.has(id) && (isPrivate || !winner?.isPrivate))) {
        if (!winner) continue;
        yield {
          object: loser.id,
          path: ['spec', 'hosts', loser.at],
          message: `${loser.id} is ignored for ${host} on ${view.proxy.id}: ${winner.id} has the same host, and a sidecar uses only the oldest VirtualService of a domain`,
          help: `move its routes into ${winner.id}, or make it a delegate of that one`,
        };
      }
    }
  }
}

function* onGateways({ db, views }: Survey): Iterable<Finding> {
  const keyOf = ({ gateway, spec }: GatewayServer): string =>
    `${gateway} ${spec.port?.number} ${spec.port?.name} ${spec.hosts}`;
  for (const { proxy } of views.filter((view) => view.proxy.role === 'gateway')) {
    const served = gatewayServers(db, proxy);
    const kept = new Set(served.map(keyOf));
    for (const gateway of objects('Gateway')
      .all(db)
      .filter(({ spec }) => selects(spec.selector, proxy.labels))) {
      for (const [at, server] of serversOf(gateway, (port) => ({ port })).entries()) {
        if (kept.has(keyOf(server))) continue;
        const { port, hosts = [], tls } = server.spec;
        const rivals = served.filter(({ spec }) => spec.port?.number === port?.number);
        const twin = tls && rivals.find(({ spec }) => spec.tls && spec.hosts?.some((host) => hosts.includes(host)));
        const winner = twin ?? rivals[0];
        if (!winner) continue;
        const why = twin
          ? `already has the TLS host ${listOf(hosts.filter((host) => twin.spec.hosts?.includes(host)))}`
          : `already uses that port for ${winner.protocol}`;
        yield {
          object: idOf(gateway),
          path: ['spec', 'servers', at, twin ? 'hosts' : 'port'],
          message: `the ${server.protocol} server on port ${port?.number} of ${idOf(gateway)} (${listOf(hosts)}) is dropped whole on ${proxy.id}: Gateway/${winner.gateway} ${why}`,
          help: twin
            ? `keep that host in only one server, and bind the VirtualServices to its Gateway`
            : 'give one of the two servers another port',
        };
      }
    }
  }
}

export const duplicateHost: Rule = {
  code: 'duplicate-host',
  severity: 'warning',
  explanation: `Two objects claim the same domain, and the newer one is ignored. A sidecar uses only one VirtualService for a
    host. A gateway drops a whole server that repeats a TLS host of an earlier one on that port, or that cannot share the
    port with it. Keep each host in one object.`,
  check: (survey) => [...onSidecars(survey), ...onGateways(survey)],
};
