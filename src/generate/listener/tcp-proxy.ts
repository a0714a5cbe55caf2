import { nonEmpty, present } from '../../base/collections.ts';
import { field, from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy, Filter } from '../../envoy/types.ts';
import type { Protocol } from '../../mesh/service.ts';
import type { NetworkSettings } from '../../view/listener/settings.ts';
import type { TcpForward } from '../../view/listener/tcp-forward.ts';
import type { ClusterRef } from '../../view/route/cluster-ref.ts';
import { hostPort } from '../../view/route/domains.ts';
import { BLACK_HOLE_CLUSTER, sniClusterName } from '../cluster-name.ts';
import { clusterName } from '../route/forward.ts';
import { statName } from '../stat-name.ts';
import { accessLogs } from '../telemetry/access-log.ts';
import { statsFilters } from '../telemetry/stats.ts';

type TcpProxy = Envoy<'envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy'>;

const tcpProxy = (config: TcpProxy): Filter => ({
  name: 'envoy.filters.network.tcp_proxy',
  typedConfig: any('envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy', config),
});

export const sniName = ({ host, port, subset }: ClusterRef): string => sniClusterName(host, port, subset);

/** The network filters of a chain that proxies bytes. */
export function streamFilters(config: TcpProxy, protocol: Protocol, network: NetworkSettings): Filter[] {
  return present([
    ...statsFilters(network),
    protocol === 'Mongo' && {
      name: 'envoy.filters.network.mongo_proxy',
      typedConfig: any(
        'envoy.extensions.filters.network.mongo_proxy.v3.MongoProxy',
        from(field(config, 'statPrefix'), { statPrefix: config.statPrefix }),
      ),
    },
    tcpProxy({
      ...from(field(network, 'idleTimeout'), { idleTimeout: network.idleTimeout }),
      ...config,
      accessLog: accessLogs(network.reporting.logging, 'tcp'),
    }),
  ]);
}

export function blackHoleFilters(network: NetworkSettings): Filter[] {
  return [...statsFilters(network), tcpProxy({ statPrefix: BLACK_HOLE_CLUSTER, cluster: BLACK_HOLE_CLUSTER })];
}

function destination({ to }: TcpForward): TcpProxy {
  if ('split' in to) {
    const clusters = to.split.map((target) =>
      from([target, target.cluster], { name: clusterName(target.cluster), weight: target.weight }),
    );
    return from(to, { statPrefix: to.statPrefix, weightedClusters: { clusters: nonEmpty(clusters) } });
  }
  const { stats } = to;
  const cluster = (to.bySni ? sniName : clusterName)(to.cluster);
  const statPrefix = stats ? statName(stats.pattern, stats.service, stats) : cluster;
  return from(to.cluster, { ...from(stats, { statPrefix }), cluster });
}

export function forwardingFilters(forward: TcpForward, network: NetworkSettings): Filter[] {
  const { idleTimeout, maxConnectionDuration, hashesSourceIp, tunnel } = forward;
  const config: TcpProxy = {
    ...destination(forward),
    ...(idleTimeout && from(field(forward, 'idleTimeout'), { idleTimeout })),
    ...from(field(forward, 'maxConnectionDuration'), { maxDownstreamConnectionDuration: maxConnectionDuration }),
    ...from(field(forward, 'hashesSourceIp'), { hashPolicy: hashesSourceIp ? [{ sourceIp: {} }] : undefined }),
    ...from(tunnel, {
      tunnelingConfig: tunnel && {
        hostname: hostPort(tunnel.targetHost ?? '', tunnel.targetPort ?? 0),
        usePost: tunnel.protocol === 'POST' || undefined,
      },
    }),
  };
  return streamFilters(config, forward.protocol, network);
}
