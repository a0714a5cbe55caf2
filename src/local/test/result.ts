import type { Diagnostic } from '../../base/diagnostic.ts';
import type { Group } from '../../inspect/diff/groups.ts';
import type { Trace } from '../../inspect/trace/trace.ts';
import type { ProxyCost } from '../profile/result.ts';
import type { Coverage } from './coverage.ts';

/** What explains a request's failure. */
export interface Evidence {
  readonly request: string;
  /** What the config predicts. None from a pod without a proxy. */
  readonly trace?: Omit<Trace, 'diagnostics'>;
  /** What each Envoy says that it did. */
  readonly observed: readonly string[];
  /** What `analyze` says of the objects on the way. */
  readonly findings: readonly Diagnostic[];
}

export interface TestResult {
  readonly name: string;
  readonly file: string;
  readonly line: number;
  readonly passed: boolean;
  readonly milliseconds: number;
  readonly failures: readonly Diagnostic[];
  /** What was measured or written. */
  readonly notes: readonly string[];
  readonly evidence?: Evidence;
  /** From a baseline. */
  readonly changes?: readonly Group[];
  readonly costs?: readonly ProxyCost[];
}

export interface TestRun {
  readonly passed: number;
  readonly failed: number;
  readonly tests: readonly TestResult[];
  readonly coverage: Coverage;
  /** The proxies that were started for requests. */
  readonly started: readonly string[];
}
