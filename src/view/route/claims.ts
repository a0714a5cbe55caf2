import { chunkwise } from '../../base/chunks.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { field, from } from '../../base/origin.ts';
import type { VirtualService } from '../../mesh/virtual-services.ts';
import type { Client } from '../client.ts';
import { type Entrance, hasHttpRules } from './http-rules.ts';

/** A VirtualService's hosts without its rules: all that the layout of virtual hosts depends on. */
export interface Claim {
  readonly id: ObjectId;
  readonly namespace: string;
  readonly hosts: readonly string[];
  /** Whether any of its HTTP rules applies here. */
  readonly routes: boolean;
}

export const claimsOf = chunkwise(
  'claims',
  (_db, all: readonly VirtualService[], client: Client, entrance: Entrance): Claim[] =>
    all.map((each) =>
      from(field(each, 'hosts', 'gateways', 'exportTo'), {
        id: each.id,
        namespace: each.namespace,
        hosts: each.hosts,
        routes: hasHttpRules(each, client, entrance),
      }),
    ),
);
