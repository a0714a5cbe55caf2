// Who calls whom, as far as the config says. Only traffic shows the rest.
import { groupBy, uniqueBy } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { objects } from '../../mesh/objects.ts';
import { MESH_GATEWAY, type VirtualService, virtualServicesFor } from '../../mesh/virtual-services.ts';
import { idOf } from '../../resources/kinds.ts';
import { gatewayServers } from '../../view/gateway.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { targetsOf } from '../../view/scope.ts';
import { authorizationPoliciesFor } from '../../view/security/selection.ts';
import { type GraphNode, type Member, nodesOf } from './nodes.ts';

export interface DeclaredCall {
  readonly from: string;
  readonly to: string;
  /** A route leads there, a policy allows the caller by name, or the caller's Sidecar names the host. */
  readonly reason: 'routed' | 'allowed' | 'imported';
  readonly object: ObjectId;
}

export interface ServiceGraph {
  readonly nodes: readonly GraphNode[];
  readonly calls: readonly DeclaredCall[];
}

function routedCalls(db: Database, from: string, route: VirtualService): DeclaredCall[] {
  const object = objects('VirtualService').get(db, route.id)?.loweredFrom?.object ?? route.id;
  return targetsOf(route).map(({ host }) => ({ from, to: host, reason: 'routed', object }));
}

function gatewayCalls(db: Database, { id, members }: Member): DeclaredCall[] {
  const served = members.flatMap((proxy) =>
    gatewayServers(db, proxy).map(({ gateway }) => ({ gateway, viewer: proxy.namespace })),
  );
  return uniqueBy(served, ({ gateway, viewer }) => `${gateway} ${viewer}`)
    .flatMap(({ gateway, viewer }) => virtualServicesFor(db, gateway, viewer))
    .flatMap((route) => routedCalls(db, id, route));
}

/** Calls to one host that go to another. */
function diversions(db: Database, nodes: readonly Member[]): DeclaredCall[] {
  return [...groupBy(nodes, ({ namespace }) => namespace).keys()].flatMap((namespace) =>
    virtualServicesFor(db, MESH_GATEWAY, namespace)
      .filter((route) => route.namespace === namespace)
      .flatMap((route) => route.hosts.flatMap((host) => routedCalls(db, host, route))),
  );
}

function importedCalls({ id, members }: Member): DeclaredCall[] {
  return members.flatMap(({ sidecar, scope }) =>
    // A namespace's default lists what any of its workloads may call.
    sidecar?.spec.workloadSelector
      ? (scope.egress ?? []).flatMap(({ imports }) =>
          imports.map(([, to]): DeclaredCall => ({ from: id, to, reason: 'imported', object: idOf(sidecar) })),
        )
      : [],
  );
}

function allowedCalls(db: Database, nodes: readonly Member[]): DeclaredCall[] {
  const accounts = groupBy(
    nodes.flatMap(({ id, members }) =>
      members.map((each) => ({ id, account: `${each.namespace}/${each.serviceAccount}` })),
    ),
    ({ account }) => account,
  );
  return nodes.flatMap(({ id: to, members }) =>
    uniqueBy(
      members.flatMap((proxy) => authorizationPoliciesFor(db, proxy)),
      idOf,
    ).flatMap((policy) => {
      const { action = 'ALLOW', rules = [] } = policy.spec;
      const sources =
        action === 'ALLOW' ? rules.flatMap(({ from = [] }) => from.flatMap((each) => each.source ?? [])) : [];
      return sources
        .flatMap(({ principals = [], serviceAccounts = [] }) => [
          ...principals.map((principal) => /\/ns\/([^/]+)\/sa\/([^/]+)$/.exec(principal)?.slice(1).join('/') ?? ''),
          ...serviceAccounts.map((name) => (name.includes('/') ? name : `${policy.metadata.namespace}/${name}`)),
        ])
        .flatMap((account) => accounts.get(account) ?? [])
        .map(({ id: from }): DeclaredCall => ({ from, to, reason: 'allowed', object: idOf(policy) }));
    }),
  );
}

export function serviceGraph(db: Database, proxies: readonly ProxyIdentity[]): ServiceGraph {
  const nodes = nodesOf(db, proxies);
  const ids = new Set(nodes.map(({ id }) => id));
  const calls = [
    ...nodes.flatMap((node) => gatewayCalls(db, node)),
    ...diversions(db, nodes),
    ...allowedCalls(db, nodes),
    ...nodes.flatMap(importedCalls),
  ].filter(({ from, to }) => from !== to && ids.has(from) && ids.has(to));
  return {
    nodes: nodes.map(({ members: _members, ...node }) => node),
    calls: uniqueBy(calls, ({ from, to }) => `${from} ${to}`),
  };
}
