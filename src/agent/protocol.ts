// What an agent asks of the control plane, beside Istio's certificate service: gRPC calls whose messages are JSON.
import type { Bootstrap } from '../envoy/types.ts';
import type { WorkloadSubject } from '../identity/workload-subject.ts';
import type { ProxyRole } from '../view/identity.ts';

/** Takes a `LaunchAsk`, and gives one `Launch`. */
export const GET_LAUNCH = '/glassmesh.agent.v1.Agent/GetLaunch';
/** Takes any message, and gives a `Trust` now and whenever that changes. */
export const WATCH_TRUST = '/glassmesh.agent.v1.Agent/WatchTrust';

/** What only the agent knows of Envoy's surroundings. */
export interface LaunchAsk {
  /** `HOST:PORT`. */
  readonly server: string;
  readonly rootFile: string;
  readonly sdsSocket: string;
}

/** How to run a workload's Envoy. */
export interface Launch {
  readonly bootstrap: Bootstrap;
  readonly role: ProxyRole;
  readonly ip: string;
  readonly adminPort: number;
  readonly istioVersion?: string;
  /** Zero is one for each core. */
  readonly concurrency?: number;
  readonly drainSeconds: number;
  readonly terminationDrainSeconds: number;
  readonly environment: Readonly<Record<string, string>>;
}

/** The roots that a workload trusts, and what its certificate should be by now. All in PEM. */
export interface Trust extends WorkloadSubject {
  readonly roots: string;
  readonly signer: string;
}
