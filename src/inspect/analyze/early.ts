// What the rules about early Istio's routing share.
import type { Database } from '../../base/database.ts';
import type { Idle } from '../../lower/early/lowered.ts';
import { qualifyHost } from '../../mesh/host.ts';
import { objects } from '../../mesh/objects.ts';
import { MESH_GATEWAY, virtualService } from '../../mesh/virtual-services.ts';
import { idOf, type ResourceOf } from '../../resources/kinds.ts';
import type { Finding } from './rule.ts';

export function inWords({ why, ...idle }: Idle): Pick<Finding, 'object' | 'path' | 'message' | 'help'> {
  const [list, index] = idle.path.slice(-2);
  const part = typeof index === 'number' ? `${list}[${index}] of ` : '';
  return { ...idle, message: `${part}${idle.object} has no effect: ${why}` };
}

const writtenByHost = objects('VirtualService').index(({ loweredFrom, metadata, spec }) =>
  loweredFrom || !spec.http ? [] : (spec.hosts ?? []).map((host) => qualifyHost(host, metadata.namespace)),
);

/** The user's own VirtualServices that route a host for every sidecar. They win over RouteRules. */
export function writtenRoutesFor(db: Database, host: string): ResourceOf<'VirtualService'>[] {
  return writtenByHost(db, host).filter((each) => {
    const routes = virtualService(db, idOf(each));
    return routes?.gateways.includes(MESH_GATEWAY) && routes.exportTo.includes('*');
  });
}
