import { once } from 'node:events';
import { isIP, type Socket } from 'node:net';
import { formatHostPort, type HostPort, isLoopback } from '../../base/address.ts';
import { CLUSTER_DOMAIN } from '../../mesh/host.ts';
import { echoHandlers } from '../echo.ts';
import { Outside } from '../outside.ts';
import { protocolServer } from '../protocol-server.ts';
import { dial, type Listening, listenTcp, onLoopback, splice } from '../sockets.ts';
import { forwardingHandlers } from './forward.ts';
import { type Arrival, type Script, scriptedHandlers } from './scripted-handlers.ts';

/** What answers in each pod and at each outside host. It keeps what arrives, and answers as it is told. */
export class Backends {
  /** Since the last `follow`, in order. */
  arrivals: Arrival[] = [];
  readonly #servers = new Map<string, Promise<Listening>>();
  #scripts: ReadonlyMap<string, Script> = new Map();
  #uses = new Map<Script, number>();

  /** Scripts are by pod or host. Those that share one share its `times`. */
  follow(scripts: ReadonlyMap<string, Script>): void {
    this.arrivals = [];
    this.#scripts = scripts;
    this.#uses = new Map();
  }

  /** The address of the backend with this name. `application` reaches the real one behind it, if there is one. */
  async open(name: string, application?: { address: HostPort; dial(): Promise<Socket> }): Promise<HostPort> {
    const key = application ? `${name} ${formatHostPort(application.address)}` : name;
    const server = this.#servers.get(key) ?? this.#listen(name, application?.dial);
    this.#servers.set(key, server);
    return onLoopback((await server).port);
  }

  async close(): Promise<void> {
    for (const server of await Promise.all(this.#servers.values())) server.close();
  }

  #listen(name: string, dialApplication: (() => Promise<Socket>) | undefined): Promise<Listening> {
    const usual = dialApplication ? forwardingHandlers(name, dialApplication) : echoHandlers(name);
    const handlers = scriptedHandlers(name, usual, (arrival) => this.#arrive(arrival));
    if (!dialApplication) return listenTcp(protocolServer(handlers, name));
    const serve = protocolServer(handlers);
    // An application may speak first, as a database does. One that is down may still be told to answer.
    return listenTcp(async (client) => {
      const application = await dialApplication().catch(() => undefined);
      const spoken = new AbortController();
      const speaks = (socket: Socket): Promise<Socket> => once(socket, 'readable', spoken).then(() => socket);
      const first = await Promise.race([client, ...(application ? [application] : [])].map(speaks));
      spoken.abort();
      if (first === client) {
        application?.destroy();
        return serve(client);
      }
      this.#arrive({ pod: name, headers: new Map(), isGrpc: false, chunks: [] });
      splice(client, first);
    });
  }

  #arrive(arrival: Arrival): Script | undefined {
    this.arrivals.push(arrival);
    const script = this.#scripts.get(arrival.pod);
    if (!script?.times) return script;
    const uses = (this.#uses.get(script) ?? 0) + 1;
    this.#uses.set(script, uses);
    return uses <= script.times ? script : undefined;
  }
}

/** In place of the real network: a backend answers for each host, and no name is looked up. Loopback stays real. */
export class StandInOutside extends Outside {
  readonly #backends: Backends;

  constructor(backends: Backends) {
    super();
    this.#backends = backends;
  }

  override async dial(destination: HostPort): Promise<Socket> {
    const { host } = destination;
    if (isLoopback(host)) return super.dial(destination);
    // A pod or Service that does not exist must not seem to answer.
    if (isIP(host) || host.replace(/\.$/, '').endsWith(`.${CLUSTER_DOMAIN}`)) await this.permitted(host);
    return dial(await this.#backends.open(host));
  }
}
