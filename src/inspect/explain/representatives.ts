import { Compiler } from '../../compile/compiler.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { viewsOf } from '../analyze/views.ts';
import type { Inspection } from '../inspection.ts';

type Representative = readonly [proxy: ProxyIdentity, standsFor: readonly string[]];

const alone = (proxy: ProxyIdentity): Representative => [proxy, [proxy.id]];

/**
 * One proxy to compile for all whose patches come out the same. What is withheld goes by each workload's past, so
 * where anything may be, a proxy stands only for itself.
 */
export function representatives({ source, troubled }: Inspection, proxies: readonly ProxyIdentity[]): Representative[] {
  if (!(source instanceof Compiler)) return proxies.map(alone);
  const byId = new Map(proxies.map((proxy) => [proxy.id, proxy]));
  const calm = proxies.filter(({ id }) => !troubled?.has(id));
  const shared = viewsOf(source.db, calm).flatMap(({ identity, proxies: members, draft }): Representative[] => {
    const ids = members.map(({ id }) => id);
    const isDoubtful = draft.faults.length > 0 || draft.selection.refusals.length > 0;
    return isDoubtful ? ids.map((id) => alone(byId.get(id) as ProxyIdentity)) : [[identity, ids]];
  });
  return [...shared, ...proxies.filter(({ id }) => troubled?.has(id)).map(alone)];
}
