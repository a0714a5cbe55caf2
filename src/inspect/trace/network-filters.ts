import { field } from '../../base/origin.ts';
import { unpack } from '../../envoy/any.ts';
import type { Envoy, FilterChain, Listener } from '../../envoy/types.ts';
import { MANAGER_TYPE } from '../../patch/filters.ts';
import { enterCluster } from './cluster.ts';
import { enterManager } from './connection-manager.ts';
import { decideExternally } from './external-authorization.ts';
import { configOf, decide, type FilterCall, type FilterModels, follow, passes } from './filter.ts';
import { close, type Hop, step } from './hop.ts';
import { decideWithMixer } from './mixer.ts';
import { decideRbac } from './rbac.ts';
import { after, cite, fork, type Way } from './way.ts';

const NETWORK = 'envoy.extensions.filters.network';

const NETWORK_MODELS: FilterModels = {
  [`${NETWORK}.set_filter_state.v3.Config`]: passes,
  [`${NETWORK}.mongo_proxy.v3.MongoProxy`]: passes,
  [`${NETWORK}.mysql_proxy.v3.MySQLProxy`]: passes,
  [`${NETWORK}.rbac.v3.RBAC`]: ({ hop, config }) => decideRbac(hop, config, 'network'),
  [`${NETWORK}.ext_authz.v3.ExtAuthz`]: ({ hop, config }) => decideExternally(hop, config, hop.metadata, hop.failure),
  [`${NETWORK}.direct_response.v3.Config`]: () => ({ says: 'answers by itself and closes the connection', status: 0 }),
  [`${NETWORK}.sni_cluster.v3.SniCluster`]: ({ hop }: FilterCall) =>
    hop.sni ? { says: `picks the cluster by the SNI, ${hop.sni}`, changes: { cluster: hop.sni } } : undefined,
};

function proxyTcp(hop: Hop, config: Envoy<'envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy'>): Way {
  const { cluster = '', weightedClusters, tunnelingConfig } = config;
  const options = hop.cluster === undefined ? weightedClusters?.clusters : undefined;
  const tunnel = tunnelingConfig
    ? [
        step(
          hop,
          'filter',
          `the TCP proxy tunnels to ${tunnelingConfig.hostname}, which is not followed`,
          cite(tunnelingConfig),
          'uncertain',
        ),
      ]
    : [];
  if (!options)
    return after(tunnel, enterCluster(hop, { name: hop.cluster ?? cluster, source: field(config, 'cluster') }));
  return after(
    tunnel,
    fork(
      options,
      ({ weight = 0 }) => weight,
      (option) => enterCluster(hop, { name: option.name ?? '', source: option }),
    ),
  );
}

/** Runs a chain's filters from `at` on, up to the one that takes the connection. */
export function runNetworkFilters(hop: Hop, chain: FilterChain, listener: Listener, at = 0): Way {
  const filter = chain.filters?.[at];
  if (!filter) return close(hop, 'filter', 'no filter that is evaluated takes the connection');
  const config = configOf(hop, filter);
  if (!config) return close(hop, 'filter', `${filter.name} has no extension config`, cite(filter));
  const manager = unpack(config, MANAGER_TYPE);
  if (manager) return enterManager(hop, manager, listener);
  const tcp = unpack(config, `${NETWORK}.tcp_proxy.v3.TcpProxy`);
  if (tcp)
    return after(
      [step(hop, 'filter', `${filter.name} passes the bytes on without reading them`, cite(filter))],
      proxyTcp(hop, tcp),
    );
  const decision = decideWithMixer(hop, filter, 'network', (own) => decide(NETWORK_MODELS, hop, own));
  return follow(hop, filter, decision, (next) => runNetworkFilters(next, chain, listener, at + 1));
}
