import { delimiter, dirname } from 'node:path';
import type { Supervisor } from '../agent/supervisor.ts';
import { formatHostPort, type HostPort, isLoopback } from '../base/address.ts';
import { equal } from '../base/equal.ts';
import type { ApplicationPlan } from './application-plan.ts';
import { startEcho } from './echo.ts';
import { type PodContext, supervise } from './pod-context.ts';
import type { PodPlan } from './pod-plan.ts';
import { dial, freePort, type Listening, onLoopback } from './sockets.ts';

function proxyVariables(port: number): Record<string, string> {
  const url = `http://${formatHostPort(onLoopback(port))}`;
  return { HTTP_PROXY: url, http_proxy: url, HTTPS_PROXY: url, https_proxy: url, NO_PROXY: '', no_proxy: '' };
}

async function listens(address: HostPort | undefined): Promise<boolean> {
  if (address && isLoopback(address.host)) (await dial(address)).destroy();
  return true;
}

/** What answers in one pod: the user's command, a process of the user's own, or the echo. */
export class Application {
  /** Where Envoy finds it, by the pod's port. */
  addresses: Readonly<Record<number, HostPort>> = {};
  readonly #context: PodContext;
  readonly #httpProxyPort: number;
  /** They stay the same when the command restarts, so that no proxy needs new config. */
  readonly #commandPorts = new Map<number, number>();
  #plan: ApplicationPlan | undefined;
  #echo: Listening | undefined;
  #command: Supervisor | undefined;

  constructor(context: PodContext, httpProxyPort: number) {
    this.#context = context;
    this.#httpProxyPort = httpProxyPort;
  }

  get ready(): boolean {
    return this.#command?.ready ?? true;
  }

  async update(pod: PodPlan): Promise<void> {
    const plan = pod.application;
    if (equal(plan, this.#plan)) return;
    this.#plan = plan;
    const own = { ...plan.addresses };
    for (const port of plan.command ? plan.ports : []) own[port] ??= onLoopback(await this.#commandPort(port));
    const addresses = { ...own };
    for (const port of plan.ports) addresses[port] = await this.#addressFor(pod.id, own[port]);
    this.addresses = addresses;
    await this.#command?.stop();
    this.#command = plan.command && this.#run(pod, plan.command, own);
  }

  async close(): Promise<void> {
    this.#echo?.close();
    await this.#command?.stop();
  }

  async #addressFor(pod: string, own: HostPort | undefined): Promise<HostPort> {
    if (this.#context.intercept) return this.#context.intercept(pod, own);
    if (own) return own;
    this.#echo ??= await startEcho(pod);
    return onLoopback(this.#echo.port);
  }

  async #commandPort(podPort: number): Promise<number> {
    const port = this.#commandPorts.get(podPort) ?? (await freePort());
    this.#commandPorts.set(podPort, port);
    return port;
  }

  #run(
    { id, object, application }: PodPlan,
    { line, env }: NonNullable<ApplicationPlan['command']>,
    own: Application['addresses'],
  ): Supervisor {
    const first = own[application.ports[0] ?? 0];
    const ports = Object.entries(own).map(([podPort, { port }]) => [`PORT_${podPort}`, `${port}`]);
    return supervise(
      this.#context,
      { pod: id, program: 'command' },
      {
        command: '/bin/sh',
        args: ['-c', line],
        cwd: this.#context.folderOf(object),
        env: {
          ...process.env,
          ...env,
          // The container's PATH is for its image. `node` is always there.
          PATH: [process.env.PATH, dirname(process.execPath)].filter(Boolean).join(delimiter),
          ...proxyVariables(this.#httpProxyPort),
          ...Object.fromEntries(ports),
          PORT: first && `${first.port}`,
        },
        isReady: () => listens(first),
      },
    );
  }
}
