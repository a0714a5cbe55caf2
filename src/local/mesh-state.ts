import { formatHostPort } from '../base/address.ts';
import type { ReplicaAddresses } from '../server/mixer/protocol.ts';
import type { RunningPod } from './running-pod.ts';
import { type Listening, onLoopback } from './sockets.ts';

/** The contents of `--state-file`. Each address is `127.0.0.1:PORT`. */
export interface MeshState {
  readonly server: string;
  /** The folder with each process's output. */
  readonly logs: string;
  /** For each of Mixer's replicas, once a rule has needed them. */
  readonly mixers?: readonly { readonly metrics: string }[];
  /** By pod, then by the port of its Service. */
  readonly gateways: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** A pod outside the mesh has no `admin` and no `metrics`. */
  readonly workloads: Readonly<
    Record<string, { readonly httpProxy: string; readonly admin?: string; readonly metrics?: string }>
  >;
}

const addressOf = ({ port }: Listening): string => formatHostPort(onLoopback(port));

export function meshState(
  server: string,
  logs: string,
  pods: readonly RunningPod[],
  replicas: readonly ReplicaAddresses[] = [],
): MeshState {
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
  const mixers = replicas.length ? replicas.map(({ metrics }) => ({ metrics: formatHostPort(metrics) })) : undefined;
  return { server, logs, mixers, gateways: Object.fromEntries(gateways), workloads: Object.fromEntries(workloads) };
}
