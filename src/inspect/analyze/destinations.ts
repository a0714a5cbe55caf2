import { byIdentity } from '../../base/cached.ts';
import { groupBy, present } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { FieldPath, ObjectId } from '../../base/diagnostic.ts';
import { unpack } from '../../envoy/any.ts';
import { chainsOf } from '../../envoy/filter-chains.ts';
import type { Listener, VirtualHost } from '../../envoy/types.ts';
import { type ClusterName, parseClusterName } from '../../generate/cluster-name.ts';
import { qualifyHost } from '../../mesh/host.ts';
import { objects } from '../../mesh/objects.ts';
import { servicesWithHost } from '../../mesh/services.ts';
import type { Destination } from '../../mesh/virtual-services.ts';
import { idOf, type ResourceOf } from '../../resources/kinds.ts';
import { hasCluster } from './clusters.ts';
import { ownerOf } from './routes.ts';
import type { Survey } from './survey.ts';
import type { View } from './views.ts';

/** A destination of a VirtualService, where it is written. */
export interface WrittenDestination {
  readonly object: ObjectId;
  readonly path: FieldPath;
  readonly destination: Destination;
  /** In full. */
  readonly host: string;
  /** Its routes are those of the VirtualServices that delegate to it. */
  readonly isDelegate: boolean;
}

/** One that a proxy sends traffic to, and has no cluster for. */
export interface DeadEnd extends WrittenDestination {
  readonly view: View;
  readonly cluster: ClusterName;
}

function destinationsIn(resource: ResourceOf<'VirtualService'>): WrittenDestination[] {
  const { metadata, spec } = resource;
  const written = (destination: Destination | undefined, ...path: FieldPath): WrittenDestination[] =>
    destination?.host
      ? [
          {
            object: idOf(resource),
            path: ['spec', ...path],
            destination,
            host: qualifyHost(destination.host, metadata.namespace),
            isDelegate: !spec.hosts,
          },
        ]
      : [];
  return [
    ...(['http', 'tcp', 'tls'] as const).flatMap((list) =>
      (spec[list] ?? []).flatMap(({ route = [] }, rule) =>
        route.flatMap(({ destination }, at) => written(destination, list, rule, 'route', at, 'destination')),
      ),
    ),
    ...(spec.http ?? []).flatMap(({ mirror, mirrors = [] }, rule) => [
      ...written(mirror, 'http', rule, 'mirror'),
      ...mirrors.flatMap(({ destination }, at) => written(destination, 'http', rule, 'mirrors', at, 'destination')),
    ]),
  ];
}

export const writtenDestinations = byIdentity(({ db }: Survey): readonly WrittenDestination[] =>
  objects('VirtualService').all(db).flatMap(destinationsIn),
);

interface Use {
  readonly name: string;
  /** A TCP proxy does not say. */
  readonly owner?: ObjectId;
}

const usesInHost = byIdentity(({ routes = [] }: VirtualHost): readonly Use[] =>
  routes.flatMap((route) => {
    const { cluster, weightedClusters, requestMirrorPolicies = [] } = route.route ?? {};
    const owner = ownerOf(route);
    const names = [
      cluster,
      ...(weightedClusters?.clusters ?? []).map(({ name }) => name),
      ...requestMirrorPolicies.map((each) => each.cluster),
    ];
    return owner ? present(names).map((name) => ({ name, owner })) : [];
  }),
);

const usesInListeners = byIdentity((part: readonly Listener[]): readonly Use[] =>
  part.flatMap(chainsOf).flatMap(({ filters = [] }) => {
    const proxy = unpack(filters.at(-1)?.typedConfig, 'envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy');
    return present([proxy?.cluster, ...(proxy?.weightedClusters?.clusters ?? []).map(({ name }) => name)]).map(
      (name) => ({ name }),
    );
  }),
);

/** A sidecar serves every VirtualService on port 80 too, where no client of a service without that port arrives. */
function isUnreached(db: Database, { proxy }: View, { name = '' }: VirtualHost): boolean {
  const services =
    proxy.role === 'sidecar' && name.endsWith(':80') ? servicesWithHost(db, name.slice(0, -':80'.length)) : [];
  return services.length > 0 && !services.some(({ ports }) => ports.some(({ port }) => port === 80));
}

export const deadEnds = byIdentity((survey: Survey): readonly DeadEnd[] => {
  const { db, views } = survey;
  const byHost = groupBy(
    writtenDestinations(survey),
    ({ host }) => servicesWithHost(db, host)[0]?.externalName ?? host,
  );
  return views.flatMap((view) => {
    const { routes, listeners } = view.draft.config;
    const uses = [
      ...routes
        .flat()
        .flatMap(({ virtualHosts = [] }) =>
          virtualHosts.filter((host) => usesInHost(host).length && !isUnreached(db, view, host)).flatMap(usesInHost),
        ),
      ...listeners.flatMap(usesInListeners),
    ];
    return uses.flatMap(({ name, owner }) => {
      const cluster = hasCluster(view, name) ? undefined : parseClusterName(name);
      if (!cluster) return [];
      return (byHost.get(cluster.host) ?? [])
        .filter(({ object, isDelegate, path }) =>
          owner ? path[1] === 'http' && (isDelegate || object === owner) : path[1] !== 'http',
        )
        .filter(
          ({ destination: { subset = '', port } }) =>
            subset === cluster.subset && (port?.number ?? cluster.port) === cluster.port,
        )
        .map((written) => ({ ...written, view, cluster }));
    });
  });
});

export const failureOf = ({ path }: WrittenDestination): string =>
  path[1] !== 'http'
    ? 'its connections are closed'
    : path[3] === 'route'
      ? 'its requests get 503'
      : 'nothing is mirrored';
