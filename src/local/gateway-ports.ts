import type { Socket } from 'node:net';
import { GlassmeshError } from '../base/error.ts';
import type { PodPlan } from './pod-plan.ts';
import { type Listening, listenTcp, splice } from './sockets.ts';

/** The value of one `--port [GATEWAY=]LOCAL:SERVICE`. */
export interface PortChoice {
  readonly gateway?: string;
  readonly local: number;
  readonly service: number;
}

export function parsePortChoice(text: string): PortChoice {
  const [, gateway, local, service] = /^(?:(.+)=)?(\d+):(\d+)$/.exec(text) ?? [];
  const choice = { gateway, local: Number(local), service: Number(service) };
  if ([choice.local, choice.service].every((port) => port >= 1 && port <= 65535)) return choice;
  throw new GlassmeshError('bad-port', `--port ${text} is not [GATEWAY=]LOCAL:SERVICE`, {
    help: "`--port 8080:80` puts the gateway's port 80 on 127.0.0.1:8080",
  });
}

/** The first gateway that has the port, and the name if one is given. */
export function chosenGateway({ gateway = '', service }: PortChoice, plans: readonly PodPlan[]): PodPlan | undefined {
  return plans.find(({ id, gatewayPorts }) => id.startsWith(gateway) && gatewayPorts.has(service));
}

/** The ports of this machine that stand for a gateway's load balancer. */
export class GatewayPorts {
  /** By the Service's port. */
  readonly open = new Map<number, Listening>();
  readonly #connect: (servicePort: number, sourcePort: number) => Promise<Socket>;

  constructor(connect: (servicePort: number, sourcePort: number) => Promise<Socket>) {
    this.#connect = connect;
  }

  /** Closes the ports that are not among these. */
  keep(servicePorts: ReadonlyMap<number, unknown>): void {
    for (const [servicePort, listening] of this.open) {
      if (servicePorts.has(servicePort)) continue;
      listening.close();
      this.open.delete(servicePort);
    }
  }

  async add(servicePort: number, localPort: number | undefined): Promise<void> {
    if (this.open.has(servicePort)) return;
    const forward = async (client: Socket): Promise<void> =>
      splice(client, await this.#connect(servicePort, client.remotePort ?? 0));
    const listening = await listenTcp(forward, localPort).catch((cause: NodeJS.ErrnoException) => {
      const why = { EADDRINUSE: 'it is in use', EACCES: 'it needs privileges' }[cause.code ?? ''] ?? cause.message;
      throw new GlassmeshError('port-unavailable', `cannot listen on 127.0.0.1:${localPort ?? 0}: ${why}`, {
        help: 'pick another with --port, or leave that out to get a free one',
        cause,
      });
    });
    this.open.set(servicePort, listening);
  }
}
