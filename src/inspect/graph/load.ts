/** All of it is per second, so that it can be added up. */
export interface Load {
  readonly requests: number;
  /** Requests that got a 5xx, a gRPC failure or no answer. */
  readonly errors: number;
  /** Requests that got a 4xx. */
  readonly refusals: number;
  /** TCP connections. */
  readonly connections: number;
  /** Of the requests and connections that reached a peer, those with mutual TLS and those without. */
  readonly mutual: number;
  readonly plain: number;
  /** Requests that took at most this many milliseconds. */
  readonly buckets: Readonly<Record<string, number>>;
}

export const NO_LOAD: Load = { requests: 0, errors: 0, refusals: 0, connections: 0, mutual: 0, plain: 0, buckets: {} };

export function totalOf(loads: readonly Load[]): Load {
  const sum = (key: Exclude<keyof Load, 'buckets'>): number => loads.reduce((total, load) => total + load[key], 0);
  const buckets: Record<string, number> = {};
  for (const load of loads)
    for (const [bound, count] of Object.entries(load.buckets)) buckets[bound] = (buckets[bound] ?? 0) + count;
  return {
    requests: sum('requests'),
    errors: sum('errors'),
    refusals: sum('refusals'),
    connections: sum('connections'),
    mutual: sum('mutual'),
    plain: sum('plain'),
    buckets,
  };
}

/** In milliseconds, interpolated within its bucket as Prometheus does it. */
export function quantileOf({ buckets }: Load, quantile: number): number | undefined {
  const rank = quantile * (buckets['+Inf'] ?? 0);
  if (!rank) return undefined;
  const bounded = Object.entries(buckets)
    .map(([bound, count]) => ({ bound: Number(bound), count }))
    .filter(({ bound }) => Number.isFinite(bound))
    .sort((a, b) => a.bound - b.bound);
  let below = { bound: 0, count: 0 };
  for (const bucket of bounded) {
    if (bucket.count >= rank)
      return below.bound + ((bucket.bound - below.bound) * (rank - below.count)) / (bucket.count - below.count);
    below = bucket;
  }
  return below.bound;
}

export const volumeOf = ({ requests, connections }: Load): number => requests + connections;
