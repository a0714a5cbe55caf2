import type { Database } from '../base/database.ts';
import { from } from '../base/origin.ts';
import { query } from '../base/query.ts';
import { USES_FILTERS } from '../lower/ingress/lowered.ts';
import { type GatewayLayout, type GatewayServer, serversOf, settleServers } from '../mesh/gateways.ts';
import { type Labels, selects } from '../mesh/labels.ts';
import { objects } from '../mesh/objects.ts';
import type { ServiceTarget } from '../mesh/service.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import type { ResolvedProxy } from './proxy.ts';

const NO_PORT_TRANSLATION = 'experimental.istio.io/disable-gateway-port-translation';

const layoutOf = query(
  'gateway layout',
  (_db, gateways: readonly ResourceOf<'Gateway'>[], targets: readonly ServiceTarget[]): GatewayLayout => {
    const translating = targets.filter(({ service }) => service.labels?.[NO_PORT_TRANSLATION] === undefined);
    const listenerPort = (serverPort: number): { port: number } => {
      const target = translating.find(({ port }) => port.port === serverPort);
      return from([target, target?.port], { port: target?.targetPort ?? serverPort });
    };
    return settleServers(gateways.flatMap((gateway) => serversOf(gateway, listenerPort)));
  },
);

export function gatewayLayout(db: Database, proxy: ResolvedProxy): GatewayLayout {
  const candidates = proxy.role === 'gateway' ? objects('Gateway').all(db) : [];
  const selecting = candidates.filter(({ spec }) => selects(spec.selector, proxy.labels));
  return layoutOf(db, selecting, selecting.length ? proxy.targets : []);
}

const usingFilters = objects('Gateway').index(({ loweredFrom, metadata }) =>
  loweredFrom && metadata.annotations?.[USES_FILTERS] ? [''] : [],
);

export const servesAnnotations = query('serves annotations', (db, labels: Labels) =>
  usingFilters(db, '').some(({ spec }) => selects(spec.selector, labels)),
);

export function gatewayServers(db: Database, proxy: ResolvedProxy): readonly GatewayServer[] {
  return gatewayLayout(db, proxy).groups.flat();
}
