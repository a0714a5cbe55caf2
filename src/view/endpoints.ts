import type { Database } from '../base/database.ts';
import { intern } from '../base/query.ts';
import { type Destinations, destinationsOf } from './destination.ts';
import { type Place, placeOf } from './place.ts';
import type { ResolvedProxy } from './proxy.ts';
import { scopeServices } from './scope.ts';

/** All that a proxy's endpoints depend on. It names no namespace, so proxies that see the same services share it. */
export interface EndpointView {
  readonly destinations: Destinations;
  readonly place: Place;
}

export function endpointViewOf(db: Database, proxy: ResolvedProxy): EndpointView {
  const client = { namespace: proxy.namespace, labels: proxy.client.labels };
  const destinations = destinationsOf(db, scopeServices(db, proxy.scope), client);
  return intern(db, { destinations, place: placeOf(db, proxy, destinations.services) });
}
