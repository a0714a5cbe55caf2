import type { Workload } from './workload.ts';

/** `draining` is a terminating endpoint that still serves, of a service with persistent sessions. */
export type Health = 'healthy' | 'unhealthy' | 'draining' | 'terminating';

/** One place that answers for one port of a service. */
export interface Endpoint {
  /** An IP address, a host name, or with port 0 the path of a Unix socket. */
  readonly address: string;
  readonly port: number;
  /** The name of the service's port. */
  readonly portName: string;
  /** The number of the service's port, where a ServiceEntry gave it. Two entries may give one name to two ports. */
  readonly entryPort?: number;
  /** Only Kubernetes knows it. */
  readonly health?: Health;
  readonly workload: Workload;
}
