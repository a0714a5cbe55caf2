import { present } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import { intern, query } from '../base/query.ts';
import type { Listener } from '../envoy/types.ts';
import { gatewayListeners } from '../view/listener/gateway.ts';
import { type OutboundView, outboundListeners } from '../view/listener/outbound.ts';
import type { OutboundListener } from '../view/listener/outbound-slot.ts';
import type { HttpSettings, NetworkSettings } from '../view/listener/settings.ts';
import type { GatewaySide, ListenerView, OutboundSide } from '../view/listeners.ts';
import type { UnknownTraffic } from '../view/outbound-policy.ts';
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

const outboundBatches = query('outbound side', (db, side: OutboundSide): readonly Batch<Listener>[] => {
  const { services, unknown, http, capture, httpProxy } = side;
  const { network } = http;
  const entrances = present([
    httpProxy && outboundListener(db, httpProxy, unknown, network, http),
    capture && virtualOutbound(db, capture, unknown, network),
  ]);
  return [
    outboundBatch(db, services, unknown, network, undefined),
    outboundBatch(db, services, unknown, network, http),
    batchOf(db, 'SIDECAR_OUTBOUND', entrances),
  ];
});

function gatewayBatch(db: Database, { client, groups, limits, http, tls }: GatewaySide): Batch<Listener> {
  const listeners = gatewayListeners(db, client, groups, limits).map((plan) => gatewayListener(db, plan, http, tls));
  return batchOf(db, 'GATEWAY', listeners);
}

function istioListeners(db: Database, { outbound, inbound, gateway }: ListenerView): Batch<Listener>[] {
  return present([
    ...(outbound ? outboundBatches(db, outbound) : []),
    inbound && inboundListeners(db, inbound.ports, inbound.http, inbound.tls),
    gateway && gatewayBatch(db, gateway),
  ]);
}

export function generateListeners(db: Database, view: ListenerView): Batch<Listener>[] {
  const { mixer } = view;
  const batches = istioListeners(db, view);
  return mixer ? batches.map((batch) => withMixer(db, batch, mixer).batch) : batches;
}

/** What Mixer's rules come to in a proxy's listeners. */
export function mixerPlansOf(db: Database, view: ListenerView): Plan[] {
  const { mixer } = view;
  return mixer ? istioListeners(db, view).flatMap((batch) => withMixer(db, batch, mixer).plans) : [];
}
