import type { ObjectId } from '../../base/diagnostic.ts';

interface Measures {
  /** Of the proxy's process, per request. */
  readonly cpuMicroseconds: number;
  /** Of the whole request, as its client sees it. */
  readonly p50Milliseconds: number;
  readonly p99Milliseconds: number;
  /** The proxy's own resident memory. */
  readonly memoryBytes: number;
}

/** What something adds. A figure may be negative, and means nothing while it is smaller than its `noise`. */
export interface Cost extends Measures {
  /** `cpuMicroseconds` as a percentage of `baseline.cpuMicroseconds`. */
  readonly cpuPercent: number;
  /** What was measured without it. */
  readonly baseline: Measures;
  /** How far each figure may be off, either way. */
  readonly noise: Measures & { readonly cpuPercent: number };
}

export interface ProxyCost extends Cost {
  readonly proxy: string;
  /** Such as `GET http://reviews:9080/ from productpage.default`. */
  readonly request: string;
  /** How many requests each version of the proxy got. */
  readonly requests: number;
  /** Why the two versions may not have done the same work. */
  readonly note?: string;
}

export interface FilterCost extends ProxyCost {
  readonly object: ObjectId;
  /** With a base: what the filter added as it was there. */
  readonly base?: Cost;
}

export interface Skipped {
  readonly object: ObjectId;
  readonly reason: string;
  /** It changes no proxy, so it costs nothing. */
  readonly idle?: boolean;
}

export interface Profile {
  /** The largest `noise.cpuPercent` of a proxy against its identical twin. */
  readonly noisePercent: number;
  /** The costliest first. With a base, only those that differ from it. */
  readonly filters: readonly FilterCost[];
  /** With a base: what the whole change adds. */
  readonly changes?: readonly ProxyCost[];
  readonly skipped: readonly Skipped[];
}

export interface ProfileProgress {
  /** Such as `measuring reviews.default`. */
  readonly message: string;
  /** From 0 to 1. */
  readonly done: number;
}
