import { isIP, isIPv6, type Socket } from 'node:net';
import { LOOPBACK } from '../adapt/local-pod.ts';
import { type HostPort, isLoopback } from '../base/address.ts';
import type { Database } from '../base/database.ts';
import { entryAddress } from '../mesh/directory.ts';
import { ForbiddenAddress } from '../server/dial.ts';
import { balance, resolveInCluster } from './directory.ts';
import type { Outside } from './outside.ts';
import type { Flow } from './proxy-protocol.ts';

/** A pod, as the network sees it. */
export interface Attachment {
  readonly namespace: string;
  readonly ips: readonly string[];
  receive(flow: Flow): Promise<Socket>;
}

/** One end of a connection that a pod makes. */
export interface Caller {
  readonly pod: Pick<Attachment, 'namespace' | 'ips'>;
  readonly port: number;
}

const STAND_IN_ADDRESSES = 65_536;

export function flowFrom({ pod, port }: Caller, destination: HostPort): Flow {
  const host = pod.ips.find((ip) => isIPv6(ip) === isIPv6(destination.host)) ?? pod.ips[0] ?? LOOPBACK;
  return { source: { host, port }, destination };
}

/** The pod network: it carries a connection to a pod, through a Service, or to the outside. */
export class Network {
  readonly #db: Database;
  readonly #outside: Outside;
  readonly #onForbidden: (reason: string) => void;
  readonly #pods = new Map<string, Attachment>();
  readonly #dormant = new Map<string, Attachment>();
  readonly #addressOfName = new Map<string, string>();
  readonly #nameOfAddress = new Map<string, string>();
  #namesSeen = 0;

  constructor(db: Database, outside: Outside, onForbidden: (reason: string) => void) {
    this.#db = db;
    this.#outside = outside;
    this.#onForbidden = onForbidden;
  }

  setPods(pods: Iterable<Attachment>): void {
    this.#pods.clear();
    for (const pod of pods) for (const ip of pod.ips) this.#pods.set(ip, pod);
  }

  /** Stand-ins for pods that have not been started. They get what no running pod does. */
  setDormant(pods: Iterable<Attachment>): void {
    for (const pod of pods) for (const ip of pod.ips) this.#dormant.set(ip, pod);
  }

  /**
   * The address that an application would dial for a name. A name from outside the cluster gets a stand-in, and is looked
   * up only if its connection really leaves: the mesh may well route it elsewhere, or refuse it.
   */
  addressOf(name: string, namespace: string): string {
    const host = resolveInCluster(this.#db, name, namespace);
    if (isIP(host)) return host;
    return entryAddress(this.#db, host) ?? (isLoopback(host) ? LOOPBACK : this.#standInFor(host));
  }

  /** `destination` is an address, or a name that a proxy would have looked up. */
  async connect(caller: Caller, destination: HostPort): Promise<Socket> {
    const host =
      this.#nameOfAddress.get(destination.host) ?? resolveInCluster(this.#db, destination.host, caller.pod.namespace);
    const endpoint = balance(this.#db, { host, port: destination.port });
    const pod = this.#pods.get(endpoint.host) ?? this.#dormant.get(endpoint.host);
    return pod ? pod.receive(flowFrom(caller, endpoint)) : this.leave(endpoint);
  }

  /** A connection on the real network. */
  leave(destination: HostPort): Promise<Socket> {
    return this.#outside.dial(destination).catch((error) => {
      if (error instanceof ForbiddenAddress) this.#onForbidden(error.message);
      throw error;
    });
  }

  #standInFor(name: string): string {
    const known = this.#addressOfName.get(name);
    if (known) return known;
    const index = ++this.#namesSeen % STAND_IN_ADDRESSES;
    const address = `240.241.${index >> 8}.${index & 255}`;
    this.#addressOfName.delete(this.#nameOfAddress.get(address) ?? '');
    this.#addressOfName.set(name, address);
    this.#nameOfAddress.set(address, name);
    return address;
  }
}
