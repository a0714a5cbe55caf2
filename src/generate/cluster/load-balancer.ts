import { field, from } from '../../base/origin.ts';
import type { Cluster, Envoy } from '../../envoy/types.ts';
import type { Istio } from '../../resources/istio.ts';
import { percent } from './connection-pool.ts';

type Settings = Istio<'istio.networking.v1alpha3.LoadBalancerSettings'>;
type ConsistentHash = NonNullable<Settings['consistentHash']>;

function slowStart(settings: Settings): Envoy<'envoy.config.cluster.v3.Cluster.SlowStartConfig'> | undefined {
  const { warmup, warmupDurationSecs } = settings;
  if (!warmup) {
    return warmupDurationSecs
      ? from(field(settings, 'warmupDurationSecs'), { slowStartWindow: warmupDurationSecs })
      : undefined;
  }
  return {
    ...from(field(warmup, 'duration'), { slowStartWindow: warmup.duration }),
    // Envoy demands a runtime key. No runtime can set this one.
    ...from(field(warmup, 'aggression'), { aggression: { defaultValue: warmup.aggression ?? 1, runtimeKey: '(' } }),
    ...from(field(warmup, 'minimumPercent'), { minWeightPercent: percent(warmup.minimumPercent ?? 10) }),
  };
}

function hashing(hash: ConsistentHash, warming: Cluster): Cluster {
  const { maglev, ringHash } = hash;
  if (maglev) {
    const config = maglev.tableSize ? { maglevLbConfig: from(maglev, { tableSize: maglev.tableSize }) } : warming;
    return { lbPolicy: 'MAGLEV', ...config };
  }
  const minimumRingSize = ringHash ? ringHash.minimumRingSize : (hash.minimumRingSize ?? '1024');
  const size = from(field(ringHash ?? hash, 'minimumRingSize'), { minimumRingSize });
  return { lbPolicy: 'RING_HASH', ...(minimumRingSize ? { ringHashLbConfig: size } : warming) };
}

function simple({ simple: name }: Settings, slowStartConfig: ReturnType<typeof slowStart>): Cluster {
  const config = slowStartConfig && { slowStartConfig };
  if (name === 'RANDOM') return { lbPolicy: 'RANDOM' };
  if (name === 'ROUND_ROBIN') return { lbPolicy: undefined, roundRobinLbConfig: config };
  return { lbPolicy: 'LEAST_REQUEST', leastRequestLbConfig: config };
}

export function loadBalancerFields(settings: Settings = {}): Cluster {
  const fields = from(field(settings, 'simple'), simple(settings, slowStart(settings)));
  if (!settings.consistentHash) return fields;
  // istiod leaves the warm-up of the default balancer in place unless the hash has settings of its own.
  const warming = { leastRequestLbConfig: fields.leastRequestLbConfig };
  return from(field(settings, 'consistentHash'), hashing(settings.consistentHash, warming));
}
