import type { Database } from '../base/database.ts';
import { field, from } from '../base/origin.ts';
import { setting } from '../base/query.ts';
import { meshSettings } from '../mesh/settings.ts';
import type { ResolvedProxy } from './proxy.ts';
import type { ClusterRef } from './route/cluster-ref.ts';

/** Where a sidecar sends traffic for a destination that the mesh does not know. */
export interface UnknownTraffic {
  readonly to: 'nowhere' | 'anywhere' | ClusterRef;
}

const meshPolicy = setting('outbound traffic policy', (db) => meshSettings(db).outboundTrafficPolicy);

export function unknownTrafficOf(db: Database, { sidecar }: ResolvedProxy): UnknownTraffic {
  const own = sidecar?.spec.outboundTrafficPolicy;
  const policy = own ?? meshPolicy(db);
  // An absent mode is REGISTRY_ONLY.
  if (policy?.mode !== 'ALLOW_ANY')
    return from([policy, field(sidecar?.spec, 'outboundTrafficPolicy')], { to: 'nowhere' });
  const via = own?.egressProxy;
  return from(policy, {
    to: via ? { host: via.host ?? '', port: via.port?.number ?? 0, subset: via.subset } : 'anywhere',
  });
}
