import { intern, query } from '../base/query.ts';
import { type ClusterView, clusterViewOf } from './clusters.ts';
import { type ListenerView, listenerViewOf } from './listeners.ts';
import { type Place, placeOf } from './place.ts';
import type { ResolvedProxy } from './proxy.ts';
import { type RouteView, routeViewOf } from './routes.ts';

/** All that a proxy's generated config depends on. It holds nothing of the pod, so replicas share it. */
export interface View {
  readonly listeners: ListenerView;
  readonly routes: RouteView;
  readonly clusters: ClusterView;
  /** With the clusters' client, this chooses the endpoints. */
  readonly place: Place;
}

export const viewOf = query('view', (db, proxy: ResolvedProxy): View => {
  const listeners = listenerViewOf(db, proxy);
  return intern(db, {
    listeners,
    routes: routeViewOf(db, proxy),
    clusters: clusterViewOf(db, proxy, listeners),
    place: placeOf(db, proxy, 'all'),
  });
});
