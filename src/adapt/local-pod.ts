import type { HostPort } from '../base/address.ts';
import { hash } from '../base/hash.ts';

/** Where one pod's Envoy finds the rest of the mesh when all of it runs on one machine. */
export interface LocalPod {
  /** The folder for the Unix sockets that its listeners move to. */
  readonly socketFolder: string;
  /** The port on 127.0.0.1 that stands for the pod's network. */
  readonly switchPort: number;
  /** Where the application really listens, by the pod's port. */
  readonly apps: Readonly<Record<number, HostPort>>;
  /** The file from which its access log is shown, if the user asked for that. */
  readonly accessLog?: string;
  /** The file in which it records what each request met, under `test`. */
  readonly probe?: string;
}

/** The types of the PROXY protocol fields by which a cluster tells the switch what the header's addresses cannot. */
export const SWITCH_FIELD = { toApplication: 0xe0, portOverride: 0xe1 } as const;

export const ANY_ADDRESS = '0.0.0.0';
export const LOOPBACK = '127.0.0.1';

export const isIpAddress = (host: string): boolean => host.includes(':') || /^\d+\.\d+\.\d+\.\d+$/.test(host);

/** The socket of the listener that would bind `host:port`. Hosts are hashed, since a socket's path is short. */
export function listenerSocket(socketFolder: string, { host, port }: HostPort): string {
  const suffix = host === ANY_ADDRESS || host === '::' ? '' : `-${(hash(host) >>> 0).toString(36)}`;
  return `${socketFolder}/${port}${suffix}`;
}
