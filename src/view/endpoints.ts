import { intern, query } from '../base/query.ts';
import type { Client } from './client.ts';
import { type Destinations, destinationsOf } from './destination.ts';
import type { Place } from './place.ts';
import { scopeServices } from './scope.ts';

/** All that a proxy's endpoints depend on. It names no namespace, so proxies that see the same services share it. */
export interface EndpointView {
  readonly destinations: Destinations;
  readonly place: Place;
}

/** The services that a client sees, with its rules for them. */
export const destinationsFor = query('destinations of a client', (db, { scope, labels }: Client) =>
  destinationsOf(db, scopeServices(db, scope), { namespace: scope.namespace, labels }),
);

export const endpointViewOf = query(
  'endpoint view',
  (db, client: Client, place: Place): EndpointView => intern(db, { destinations: destinationsFor(db, client), place }),
);
