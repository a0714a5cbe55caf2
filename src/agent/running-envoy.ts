import { writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { askAdmin, envoyArguments, hasRequestsInFlight, isServing } from './envoy-program.ts';
import type { Launch } from './protocol.ts';
import { Supervisor } from './supervisor.ts';

export interface EnvoyOptions {
  readonly envoy: string;
  readonly logLevel: string;
  readonly componentLogLevel: string;
  /** YAML or JSON that Envoy merges over the bootstrap. */
  readonly bootstrapOverride?: string;
  /** Worker threads, where the ProxyConfig does not say. */
  readonly defaultConcurrency: number;
  readonly log: (line: string) => void;
}

const DRAIN_STEP_MS = 250;

/** The agent's Envoy, from its start to its drained end. */
export class RunningEnvoy {
  readonly launch: Launch;
  readonly #supervisor: Supervisor;
  #draining: Promise<unknown> | undefined;

  /** `relaunch` is asked after each death, so that a mended BOOTSTRAP patch takes effect without a new pod. */
  constructor(launch: Launch, folder: string, options: EnvoyOptions, relaunch: () => Promise<Launch>) {
    const { envoy, logLevel, componentLogLevel, bootstrapOverride, log } = options;
    const file = `${folder}/bootstrap.json`;
    const use = ({ bootstrap }: Launch): void => writeFileSync(file, JSON.stringify(bootstrap));
    const concurrency = launch.concurrency ?? options.defaultConcurrency;
    this.launch = launch;
    use(launch);
    this.#supervisor = new Supervisor({
      command: envoy,
      args: [
        ...envoyArguments(file, logLevel, { concurrency, drainSeconds: launch.drainSeconds }),
        ...(componentLogLevel ? ['--component-log-level', componentLogLevel] : []),
        ...(bootstrapOverride ? ['--config-yaml', bootstrapOverride] : []),
      ],
      env: { ...launch.environment, ...process.env },
      isReady: () => isServing(launch.adminPort),
      onReady: () => log('Envoy is ready'),
      onDeath: ({ cause, restartsInMs }) => {
        log(`Envoy ended with ${cause}, and starts again in ${restartsInMs} ms`);
        relaunch()
          .then(use)
          .catch(() => {});
      },
    });
  }

  /** Envoy is asked each time, so that one that hangs is not ready. */
  async isReady(): Promise<boolean> {
    return this.#supervisor.ready && !this.#draining && isServing(this.launch.adminPort);
  }

  async admin(path: string, method?: string): Promise<string> {
    return text(await askAdmin(this.launch.adminPort, path, method));
  }

  /** Asks clients to go elsewhere. It still serves those that come, and a sidecar's application can still call out. */
  async drain(): Promise<void> {
    const inbound = this.launch.role === 'sidecar' ? '&inboundonly' : '';
    this.#draining ??= this.admin(`/drain_listeners?graceful&skip_exit${inbound}`, 'POST').catch(() => {});
    await this.#draining;
  }

  /**
   * Waits out `terminationDrainDuration`, as other proxies may not yet know that this one is leaving. After an earlier
   * drain they do, and the application has ended, so it waits only while requests are on their way.
   */
  async windDown(): Promise<void> {
    if (!this.#supervisor.ready) return;
    const { adminPort, terminationDrainSeconds, environment } = this.launch;
    const isBusy = (): Promise<boolean> => hasRequestsInFlight(adminPort).catch(() => false);
    const wasDrained = this.#draining !== undefined;
    const deadline = performance.now() + terminationDrainSeconds * 1000;
    await this.drain();
    while (performance.now() < deadline && (!wasDrained || (await isBusy()))) await sleep(DRAIN_STEP_MS);
    if ((process.env.EXIT_ON_ZERO_ACTIVE_CONNECTIONS ?? environment.EXIT_ON_ZERO_ACTIVE_CONNECTIONS) !== 'true') return;
    while (await isBusy()) await sleep(DRAIN_STEP_MS);
  }

  stop(): Promise<void> {
    return this.#supervisor.stop();
  }
}
