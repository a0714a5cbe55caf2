import { mkdir } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { capturesInbound, capturesOutbound, INBOUND_LISTENER_PORT, OUTBOUND_LISTENER_PORT } from '../adapt/capture.ts';
import { ANY_ADDRESS, LOOPBACK, type LocalPod, listenerSocket } from '../adapt/local-pod.ts';
import { type HostPort, isLoopback } from '../base/address.ts';
import { Application } from './application.ts';
import { GatewayPorts } from './gateway-ports.ts';
import { startHttpProxy } from './http-proxy.ts';
import { type Attachment, flowFrom } from './network.ts';
import type { PodContext } from './pod-context.ts';
import type { PodPlan } from './pod-plan.ts';
import { PodProxy } from './pod-proxy.ts';
import { type Flow, formatProxyHeader } from './proxy-protocol.ts';
import { dial, type Listening, onLoopback } from './sockets.ts';
import { startSwitch } from './switch.ts';
import { waitUntil } from './wait-until.ts';

/** Istio's ports for readiness and metrics, which no sidecar captures. */
const STATUS_PORTS = new Set([15020, 15021, 15090]);
/** How long a connection waits for a process that is starting. */
const HOLD_MS = 5000;

interface Ports {
  readonly switch: Listening;
  readonly httpProxy: Listening;
}

/** One pod on this machine: its processes, its ports, and what its iptables rules would do. */
export class RunningPod implements Attachment {
  plan: PodPlan;
  proxy: PodProxy | undefined;
  readonly application: Application;
  readonly ports: Ports;
  readonly gatewayPorts = new GatewayPorts((servicePort, port) => this.enter(servicePort, port));
  readonly #context: PodContext;
  readonly #socketFolder: string;

  private constructor(plan: PodPlan, context: PodContext, socketFolder: string, ports: Ports) {
    this.plan = plan;
    this.#context = context;
    this.#socketFolder = socketFolder;
    this.ports = ports;
    this.application = new Application(context, ports.httpProxy.port);
  }

  static async open(plan: PodPlan, context: PodContext, socketFolder: string): Promise<RunningPod> {
    await mkdir(socketFolder);
    const pod: RunningPod = new RunningPod(plan, context, socketFolder, {
      switch: await startSwitch({
        toNetwork: (destination, port) => context.network.connect({ pod, port }, destination),
        toApplication: (flow) => pod.#deliver(flow),
      }),
      httpProxy: await startHttpProxy((destination, port) => pod.send(destination, port)),
    });
    return pod;
  }

  get namespace(): string {
    return this.plan.namespace;
  }

  get ips(): readonly string[] {
    return this.plan.ips;
  }

  get local(): LocalPod {
    return { socketFolder: this.#socketFolder, switchPort: this.ports.switch.port, apps: this.application.addresses };
  }

  get ready(): boolean {
    return this.application.ready && this.#proxyReady;
  }

  get #proxyReady(): boolean {
    return this.proxy?.ready ?? true;
  }

  /** Brings all but Envoy's process in line with the plan. */
  async update(plan: PodPlan): Promise<void> {
    this.plan = plan;
    this.gatewayPorts.keep(plan.gatewayPorts);
    if (plan.proxy) {
      this.proxy ??= await PodProxy.open(this.#context, this.#socketFolder);
    } else {
      await this.proxy?.close();
      this.proxy = undefined;
    }
    await this.application.update(plan);
  }

  async close(): Promise<void> {
    this.gatewayPorts.keep(new Map());
    this.ports.httpProxy.close();
    this.ports.switch.close();
    await Promise.all([this.application.close(), this.proxy?.close()]);
  }

  /** A connection from outside the cluster, to a port of a gateway's Service. */
  enter(servicePort: number, sourcePort: number): Promise<Socket> {
    return this.receive({
      source: { host: LOOPBACK, port: sourcePort },
      destination: { host: this.ips[0] ?? LOOPBACK, port: this.plan.gatewayPorts.get(servicePort) ?? servicePort },
    });
  }

  /** A connection from the network. */
  async receive(flow: Flow): Promise<Socket> {
    const { port } = flow.destination;
    await waitUntil(() => this.ready, HOLD_MS);
    if (this.proxy && STATUS_PORTS.has(port)) return dial(onLoopback(this.proxy.status.port));
    if (!this.plan.proxy || !capturesInbound(this.plan.proxy, port)) return this.#deliver(flow);
    return this.#toListener({ host: ANY_ADDRESS, port: INBOUND_LISTENER_PORT }, flow);
  }

  /** A connection that the application makes. */
  async send({ host, port }: HostPort, sourcePort: number): Promise<Socket> {
    const { network } = this.#context;
    const caller = { pod: this, port: sourcePort };
    const destination = { host: network.addressOf(host, this.namespace), port };
    const flow = flowFrom(caller, destination);
    await waitUntil(() => this.#proxyReady, HOLD_MS);
    const bound = isLoopback(destination.host) && (await this.#toListener(destination, flow).catch(() => undefined));
    if (bound) return bound;
    if (!this.plan.proxy || !capturesOutbound(this.plan.proxy, destination))
      return network.connect(caller, destination);
    return this.#toListener({ host: ANY_ADDRESS, port: OUTBOUND_LISTENER_PORT }, flow);
  }

  /** To whatever in the pod has bound the port: a listener of Envoy's, or the application. */
  async #deliver(flow: Flow): Promise<Socket> {
    const { host, port } = flow.destination;
    // Sending these back to the capturing listeners could go round for ever.
    if (this.proxy && port !== INBOUND_LISTENER_PORT && port !== OUTBOUND_LISTENER_PORT) {
      for (const bound of [host, ANY_ADDRESS]) {
        const socket = await this.#toListener({ host: bound, port }, flow).catch(() => undefined);
        if (socket) return socket;
      }
    }
    const address = this.application.addresses[port];
    if (!address) throw new Error(`nothing listens on port ${port} of ${this.plan.id}`);
    return this.#context.network.leave(address);
  }

  async #toListener(bound: HostPort, flow: Flow): Promise<Socket> {
    const socket = await dial({ path: listenerSocket(this.#socketFolder, bound) }).catch((cause) => {
      throw new Error(`the Envoy of ${this.plan.id} is not serving`, { cause });
    });
    socket.write(formatProxyHeader(flow));
    return socket;
  }
}
