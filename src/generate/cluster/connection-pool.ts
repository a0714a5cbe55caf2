import { field, from } from '../../base/origin.ts';
import { toSeconds } from '../../envoy/duration.ts';
import type { Cluster, Envoy } from '../../envoy/types.ts';
import type { TrafficPolicy } from '../../mesh/destination-rules.ts';
import type { MeshSettings } from '../../mesh/settings.ts';
import type { Istio } from '../../resources/istio.ts';

type Keepalive = Istio<'istio.networking.v1alpha3.ConnectionPoolSettings.TCPSettings.TcpKeepalive'>;
type Thresholds = Envoy<'envoy.config.cluster.v3.CircuitBreakers.Thresholds'>;

// Envoy's own limits are low enough to trip on healthy traffic.
const NO_LIMIT = 0xffff_ffff;
const limit = (value = 0): number => (value > 0 ? value : NO_LIMIT);

export const percent = (value: number | undefined): Envoy<'envoy.type.v3.Percent'> => ({ value: value || undefined });

function circuitBreakers({ connectionPool, retryBudget }: TrafficPolicy): Cluster['circuitBreakers'] {
  const { tcp, http } = connectionPool ?? {};
  const thresholds: Thresholds = {
    ...from(field(tcp, 'maxConnections'), { maxConnections: limit(tcp?.maxConnections) }),
    ...from(field(http, 'http1MaxPendingRequests'), { maxPendingRequests: limit(http?.http1MaxPendingRequests) }),
    ...from(field(http, 'http2MaxRequests'), { maxRequests: limit(http?.http2MaxRequests) }),
    ...from(field(http, 'maxRetries'), { maxRetries: limit(http?.maxRetries) }),
    ...from(retryBudget, {
      retryBudget: retryBudget && {
        budgetPercent: percent(retryBudget.percent ?? 20),
        minRetryConcurrency: retryBudget.minRetryConcurrency ?? 3,
      },
    }),
  };
  return { thresholds: [thresholds] };
}

const UNLIMITED = circuitBreakers({});

const wholeSeconds = (duration: string | undefined): number | undefined =>
  duration === undefined ? undefined : Math.trunc(toSeconds(duration));

/** A rule's settings lie over the mesh's, one by one. */
function keepalive(layers: Keepalive): Envoy<'envoy.config.core.v3.TcpKeepalive'> {
  return {
    ...from(field(layers, 'probes'), { keepaliveProbes: layers.probes }),
    ...from(field(layers, 'time'), { keepaliveTime: wholeSeconds(layers.time) }),
    ...from(field(layers, 'interval'), { keepaliveInterval: wholeSeconds(layers.interval) }),
  };
}

export function connectionPoolFields(settings: MeshSettings, policy: TrafficPolicy): Cluster {
  const tcp = policy.connectionPool?.tcp;
  const timed = tcp?.connectTimeout ? tcp : settings;
  return {
    ...from(field(timed, 'connectTimeout'), { connectTimeout: timed.connectTimeout }),
    ...from(field(policy, 'connectionPool'), {
      circuitBreakers: policy.connectionPool || policy.retryBudget ? circuitBreakers(policy) : UNLIMITED,
    }),
    ...((settings.tcpKeepalive || tcp?.tcpKeepalive) &&
      from([field(tcp, 'tcpKeepalive'), field(settings, 'tcpKeepalive')], {
        upstreamConnectionOptions: { tcpKeepalive: keepalive({ ...settings.tcpKeepalive, ...tcp?.tcpKeepalive }) },
      })),
  };
}
