// The one way through a proxy that is drawn: a listener, a chain of it, a route, and what that leads to.
import type {
  Part,
  Picture,
  PicturedChain,
  PicturedCluster,
  PicturedHost,
  PicturedListener,
  PicturedRoute,
  Share,
} from '../../../inspect/picture/parts.ts';
import { fits } from '../../format.ts';
import type { Params } from '../../route.ts';

interface HostedRoute extends PicturedRoute {
  readonly host: PicturedHost;
  readonly id: string;
}

interface Target extends Partial<Share> {
  readonly cluster: string;
  /** None if the proxy lacks it. */
  readonly part?: PicturedCluster;
}

export interface Selection {
  readonly listeners: readonly PicturedListener[];
  readonly listener?: PicturedListener;
  readonly chain?: PicturedChain;
  readonly routes: readonly HostedRoute[];
  readonly route?: HostedRoute;
  readonly targets: readonly Target[];
}

/** What a part is called in the address. */
export const labelOf = ({ path, name }: Part): string => String(path.at(-1) ?? name);

const MOST_FOUND = 8;

export function select(picture: Picture, params: Params): Selection {
  const listeners = picture.listeners.filter(({ name, address, direction }) =>
    fits(params.q, name, address, direction),
  );
  const listener = listeners.find(({ name }) => name === params.listener) ?? listeners[0];
  const chain = listener?.chains.find((each) => labelOf(each) === params.chain) ?? listener?.chains[0];
  const routes = (picture.routeTables[chain?.routeTable ?? -1] ?? [])
    .flatMap((host) => host.routes.map((route) => ({ ...route, host, id: `${labelOf(host)} ${labelOf(route)}` })))
    .filter(({ host, name, match, action }) => fits(params.routes, host.name, name, match, action))
    // Envoy tries the catch-all last, wherever it is listed.
    .sort(
      (a, b) =>
        Number(/^(allow_any|block_all)$/.test(a.host.name)) - Number(/^(allow_any|block_all)$/.test(b.host.name)),
    );
  const route = routes.find(({ id }) => id === params.route) ?? routes[0];
  const targets: Target[] = params.clusters
    ? picture.clusters
        .filter(({ name }) => fits(params.clusters, name))
        .slice(0, MOST_FOUND)
        .map((part) => ({ cluster: part.name, part }))
    : ((route ?? chain)?.to ?? []).map((to) => ({
        ...to,
        part: picture.clusters.find(({ name }) => name === to.cluster),
      }));
  return { listeners, listener, chain, routes, route, targets };
}

/** The part whose fields are open. `part` is its kind, and then its label if the selection has several. */
export function openPart({ listener, chain, route, routes, targets }: Selection, part = ''): Part | undefined {
  const clusters = targets.flatMap((target) => target.part ?? []);
  return new Map<string, Part | undefined>([
    ['listener', listener],
    ['chain', chain],
    ['route', route],
    ...routes.map(({ host }) => [`host ${labelOf(host)}`, host] as const),
    ...(chain?.filters ?? []).map((filter) => [`${filter.level} filter ${labelOf(filter)}`, filter] as const),
    ...clusters.map((cluster) => [`cluster ${cluster.name}`, cluster] as const),
    ...clusters.flatMap(({ name, endpoints }) =>
      endpoints.map((each) => [`endpoint ${each.name} ${name}`, each] as const),
    ),
  ]).get(part);
}
