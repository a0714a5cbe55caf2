import { present } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { intern, query } from '../base/query.ts';
import type { Listener } from '../envoy/types.ts';
import { gatewayLayout } from '../view/gateway.ts';
import { gatewayListeners } from '../view/listener/gateway.ts';
import { inboundViewOf } from '../view/listener/inbound.ts';
import { type OutboundView, outboundListeners, outboundViewOf } from '../view/listener/outbound.ts';
import type { OutboundListener } from '../view/listener/outbound-slot.ts';
import { portLimitsOf } from '../view/listener/port-limits.ts';
import { serverTlsSettingsOf } from '../view/listener/server-tls.ts';
import { capturePorts, type HttpSettings, httpSettingsOf, type NetworkSettings } from '../view/listener/settings.ts';
import { type Capture, captureOf, httpProxyListenerOf } from '../view/listener/sidecar-entrances.ts';
import { mixerViewOf } from '../view/mixer/sites.ts';
import { type UnknownTraffic, unknownTrafficOf } from '../view/outbound-policy.ts';
import type { ResolvedProxy } from '../view/proxy.ts';
import type { Batch, Context } from './batch.ts';
import { gatewayListener } from './listener/gateway.ts';
import { inboundListeners } from './listener/inbound.ts';
import { outboundListener, virtualOutbound } from './listener/outbound.ts';
import { withMixer } from './mixer/listeners.ts';
import type { Plan } from './mixer/plan.ts';

const batchOf = (db: Database, context: Context, resources: readonly Listener[]): Batch<Listener> =>
  intern(db, { context, resources });

const servesHttp = ({ chains }: OutboundListener): boolean => chains.some((chain) => 'routeName' in chain);

const plansWhere = query('outbound listener plans by kind', (db, view: OutboundView, http: boolean) =>
  outboundListeners(db, view).filter((plan) => servesHttp(plan) === http),
);

// HTTP listeners carry their workload's tracing tags. The rest are a batch apart, which workloads share.
const outboundBatch = query(
  'outbound listeners',
  (
    db,
    view: OutboundView,
    unknown: UnknownTraffic,
    network: NetworkSettings,
    http: HttpSettings | undefined,
  ): Batch<Listener> => ({
    context: 'SIDECAR_OUTBOUND',
    resources: plansWhere(db, view, http !== undefined).map((plan) =>
      outboundListener(db, plan, unknown, network, http),
    ),
  }),
);

const entranceBatch = query(
  'outbound entrances',
  (
    db,
    httpProxy: OutboundListener | undefined,
    capture: Capture | undefined,
    unknown: UnknownTraffic,
    network: NetworkSettings,
    http: HttpSettings | undefined,
  ): Batch<Listener> =>
    batchOf(
      db,
      'SIDECAR_OUTBOUND',
      present([
        httpProxy && outboundListener(db, httpProxy, unknown, network, http),
        capture && virtualOutbound(db, capture, unknown, network),
      ]),
    ),
);

function sidecarListeners(db: Database, proxy: ResolvedProxy): Batch<Listener>[] {
  if (capturePorts(db).outbound <= 0) return [];
  const view = outboundViewOf(db, proxy);
  const unknown = unknownTrafficOf(db, proxy);
  const http = httpSettingsOf(db, proxy, 'SIDECAR_OUTBOUND');
  const { network } = http;
  const httpProxy = httpProxyListenerOf(db, proxy);
  return [
    outboundBatch(db, view, unknown, network, undefined),
    outboundBatch(db, view, unknown, network, http),
    entranceBatch(db, httpProxy, captureOf(db, proxy, 'outbound'), unknown, network, httpProxy && http),
    inboundListeners(
      db,
      inboundViewOf(db, proxy),
      httpSettingsOf(db, proxy, 'SIDECAR_INBOUND'),
      serverTlsSettingsOf(db, proxy),
    ),
  ];
}

function istioListeners(db: Database, proxy: ResolvedProxy): Batch<Listener>[] {
  if (proxy.role === 'sidecar') return sidecarListeners(db, proxy);
  const plans = gatewayListeners(db, proxy.client, gatewayLayout(db, proxy).groups, portLimitsOf(db, proxy));
  const settings = httpSettingsOf(db, proxy, 'GATEWAY');
  const tls = serverTlsSettingsOf(db, proxy);
  return [
    batchOf(
      db,
      'GATEWAY',
      plans.map((plan) => gatewayListener(db, plan, settings, tls)),
    ),
  ];
}

export function generateListeners(db: Database, proxy: ResolvedProxy): Batch<Listener>[] {
  const [batches, view] = [istioListeners(db, proxy), mixerViewOf(db, proxy)];
  return view ? batches.map((batch) => withMixer(db, batch, view).batch) : batches;
}

/** What Mixer's rules come to in a proxy's listeners. */
export function mixerPlansOf(db: Database, proxy: ResolvedProxy): Plan[] {
  const view = mixerViewOf(db, proxy);
  return view ? istioListeners(db, proxy).flatMap((batch) => withMixer(db, batch, view).plans) : [];
}
