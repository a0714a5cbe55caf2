import type { RunningPod } from './running-pod.ts';
import { formatHostPort, type Listening, onLoopback } from './sockets.ts';

/** The contents of `--state-file`. Each address is `127.0.0.1:PORT`. */
export interface MeshState {
  readonly server: string;
  /** The folder with each process's output. */
  readonly logs: string;
  /** By pod, then by the port of its Service. */
  readonly gateways: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** A pod outside the mesh has no `admin` and no `metrics`. */
  readonly workloads: Readonly<
    Record<string, { readonly httpProxy: string; readonly admin?: string; readonly metrics?: string }>
  >;
}

const addressOf = ({ port }: Listening): string => formatHostPort(onLoopback(port));

export function meshState(server: string, logs: string, pods: readonly RunningPod[]): MeshState {
  const gateways = pods
    .filter(({ plan }) => plan.proxy?.role === 'gateway')
    .map(({ plan, gatewayPorts }) => [
      plan.id,
      Object.fromEntries([...gatewayPorts.open].map(([port, open]) => [port, addressOf(open)])),
    ]);
  const workloads = pods.map(({ plan, ports, proxy }) => [
    plan.id,
    {
      httpProxy: addressOf(ports.httpProxy),
      admin: proxy && addressOf(proxy.admin),
      metrics: proxy && addressOf(proxy.status),
    },
  ]);
  return { server, logs, gateways: Object.fromEntries(gateways), workloads: Object.fromEntries(workloads) };
}
