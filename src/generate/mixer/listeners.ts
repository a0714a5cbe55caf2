// Adds Mixer's filters to the listeners that istiod would make. A mesh without rules never gets here.

import { present, unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import { query } from '../../base/query.ts';
import { unpack } from '../../envoy/any.ts';
import { chainsOf } from '../../envoy/filter-chains.ts';
import type { Filter, FilterChain, Listener } from '../../envoy/types.ts';
import { needsClientState } from '../../view/mixer/facts.ts';
import type { Site } from '../../view/mixer/site.ts';
import { type MixerView, siteOf } from '../../view/mixer/sites.ts';
import type { Batch, Context } from '../batch.ts';
import { enforcingFilters, KEEP_CLIENT_ADDRESS, reporterOf } from './filters.ts';
import { type Plan, planAt } from './plan.ts';
import { replyMappers, type Step } from './rbac.ts';

const MANAGER = 'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager';
const TCP_PROXY = 'envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy';

/** The first of these follows the security filters. */
const AFTER_SECURITY = /\.(grpc_web|grpc_stats|stats|mongo_proxy|tcp_proxy)$/;

const SIDES: Readonly<Record<Context, readonly Site['side'][]>> = {
  SIDECAR_INBOUND: ['inbound'],
  SIDECAR_OUTBOUND: ['outbound'],
  GATEWAY: ['inbound', 'outbound'],
};

function withSteps<Each extends Step>(
  filters: readonly Each[],
  first: readonly Step[],
  enforcing: readonly Step[],
): Each[] {
  const at = filters.findIndex(({ name = '' }) => AFTER_SECURITY.test(name));
  return [...first, ...filters.slice(0, at), ...enforcing, ...filters.slice(at)] as Each[];
}

function withPlans(filters: readonly Filter[], plans: readonly Plan[]): Filter[] {
  const last = filters.at(-1) as Filter;
  const manager = unpack(last.typedConfig, MANAGER);
  const layer = manager ? 'http' : 'tcp';
  const reporters = present(plans.map(({ report }) => report && reporterOf(report, layer)));
  const gates = present(reporters.map(({ gate }) => gate));
  const enforcing = plans.flatMap((plan) => enforcingFilters(plan, layer));
  const denials = plans.flatMap((plan) => plan.denials);
  const old = manager ?? unpack(last.typedConfig, TCP_PROXY);
  const typedConfig = {
    ...old,
    ...(reporters.length && { accessLog: [...(old?.accessLog ?? []), ...reporters.map(({ log }) => log)] }),
    ...(manager && { httpFilters: withSteps(manager.httpFilters ?? [], gates, enforcing) }),
    ...(manager && denials.length && { localReplyConfig: { mappers: replyMappers(denials) } }),
  } as Filter['typedConfig'];
  const changed = [...filters.slice(0, -1), { ...last, typedConfig }];
  const facts = plans.flatMap(({ check, quota, report }) =>
    present([check, quota, report]).flatMap((each) => each.facts),
  );
  return [
    ...(needsClientState(facts) ? [KEEP_CLIENT_ADDRESS] : []),
    ...(manager ? changed : withSteps(changed, gates, enforcing)),
  ];
}

const livePlans = query(
  'live mixer plans',
  (db, view: MixerView, context: Context, protocol: Site['protocol'], port: number | undefined): readonly Plan[] =>
    SIDES[context]
      .map((side) => planAt(db, view.rules, siteOf(view, side, protocol, port)))
      .filter(({ ways }) => ways.length),
);

function plansOfChain(
  db: Database,
  view: MixerView,
  context: Context,
  listener: Listener,
  chain: FilterChain,
): readonly Plan[] {
  const config = chain.filters?.at(-1)?.typedConfig;
  const proxy = unpack(config, TCP_PROXY);
  if (proxy ? proxy.cluster === 'BlackHoleCluster' : !unpack(config, MANAGER)) return [];
  const bound = listener.name === 'virtualInbound' ? undefined : listener.address?.socketAddress?.portValue;
  const port = context === 'SIDECAR_OUTBOUND' ? undefined : (chain.filterChainMatch?.destinationPort ?? bound);
  return livePlans(db, view, context, proxy ? 'tcp' : 'http', port);
}

const mixedListener = query('listener with mixer', (db, listener: Listener, context: Context, view: MixerView) => {
  const used = unique(chainsOf(listener).flatMap((chain) => plansOfChain(db, view, context, listener, chain)));
  const change = (chain: FilterChain): FilterChain => {
    const plans = plansOfChain(db, view, context, listener, chain);
    return plans.length ? { ...chain, filters: withPlans(chain.filters ?? [], plans) } : chain;
  };
  const { filterChains, defaultFilterChain } = listener;
  if (!used.length) return { listener, plans: used };
  return {
    listener: {
      ...listener,
      filterChains: filterChains?.map(change),
      defaultFilterChain: defaultFilterChain && change(defaultFilterChain),
    },
    plans: used,
  };
});

export interface MixedBatch {
  readonly batch: Batch<Listener>;
  readonly plans: readonly Plan[];
}

const mixedBatch = query('listeners with mixer', (db, batch: Batch<Listener>, view: MixerView): MixedBatch => {
  const results = batch.resources.map((listener) => mixedListener(db, listener, batch.context, view));
  return {
    batch: { ...batch, resources: results.map(({ listener }) => listener) },
    plans: unique(results.flatMap(({ plans }) => plans)),
  };
});

export function withMixer(db: Database, batch: Batch<Listener>, view: MixerView): MixedBatch {
  // Most rules leave the way out alone, and its many listeners then stay shared.
  const isIdle =
    batch.context === 'SIDECAR_OUTBOUND' &&
    (['http', 'tcp'] as const).every((protocol) => !livePlans(db, view, batch.context, protocol, undefined).length);
  return isIdle ? { batch, plans: [] } : mixedBatch(db, batch, view);
}

export const callsMixer = ({ check, quota, report }: Plan): boolean => Boolean(check ?? quota ?? report);
