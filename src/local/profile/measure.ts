// Versions that are measured in turn differ by the machine's load alone. So all run at once, and take turns request by request.
import { GlassmeshError } from '../../base/error.ts';
import type { Inputs } from '../../sources/files.ts';
import type { Client } from '../sandbox/client.ts';
import { describeRequest, type Request } from '../sandbox/request.ts';
import { Sandbox, type SandboxOptions } from '../sandbox/sandbox.ts';
import type { Script } from '../sandbox/scripted-handlers.ts';
import { cpuMicroseconds, memoryBytes } from './process-usage.ts';
import type { Readings } from './statistics.ts';

export interface Trial {
  readonly request: Request;
  /** The pods to start. */
  readonly way: readonly string[];
  /** Those of them that are measured. */
  readonly proxies: readonly string[];
}

export interface Conditions extends Pick<SandboxOptions, 'envoy' | 'adapter'> {
  readonly seconds: number;
  readonly scripts?: ReadonlyMap<string, Script>;
}

export interface Measurement {
  readonly readings: ReadonlyMap<string, Readings>;
  /** The commonest status, or `no answer`. */
  readonly outcome: string;
}

interface Runner {
  readonly sandbox: Sandbox;
  readonly client: Client;
  readonly cpu: ReadonlyMap<string, number[]>;
  readonly latencies: number[];
  readonly outcomes: Map<string, number>;
}

const ROUNDS = 15;
/** LuaJIT compiles, and pools fill, in these. */
const WARM_UP_ROUNDS = 2;

function usageOf(sandbox: Sandbox, proxy: string, read: (pid: number) => number): number {
  const death = sandbox.deaths.get(proxy);
  try {
    if (!death) return read(sandbox.pods.find(({ plan }) => plan.id === proxy)?.proxy?.pid ?? 0);
  } catch (cause) {
    throw new GlassmeshError(
      'cannot-measure',
      `cannot read what the Envoy of ${proxy} uses: ${(cause as Error).message}`,
      { cause },
    );
  }
  throw new GlassmeshError('cannot-measure', death);
}

/** Whoever goes first pays for cold caches, so the order changes. */
const shuffled = <Item>(items: readonly Item[]): Item[] =>
  items
    .map((item) => ({ item, key: Math.random() }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);

async function runRound(
  runners: readonly Runner[],
  { request }: Trial,
  { seconds, scripts = new Map() }: Conditions,
): Promise<void> {
  const starts = runners.map(({ sandbox, cpu }) => {
    sandbox.backends.follow(scripts);
    return new Map([...cpu.keys()].map((proxy) => [proxy, usageOf(sandbox, proxy, cpuMicroseconds)]));
  });
  let sent = 0;
  for (const end = performance.now() + (seconds * 1000) / ROUNDS; !sent || performance.now() < end; sent++) {
    for (const { client, latencies, outcomes } of shuffled(runners)) {
      const { status = 'an answer', failure, milliseconds } = await client.send();
      if (failure?.kind === 'timeout')
        throw new GlassmeshError('cannot-measure', `${describeRequest(request)}: ${failure.message}`);
      const outcome = failure ? 'no answer' : `${status}`;
      outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
      latencies.push(milliseconds);
    }
  }
  for (const [at, { sandbox, cpu }] of runners.entries()) {
    for (const [proxy, rounds] of cpu) {
      // Behind a split, a proxy sees only its share.
      const served = proxy === request.from ? 0 : sandbox.backends.arrivals.filter(({ pod }) => pod === proxy).length;
      rounds.push((usageOf(sandbox, proxy, cpuMicroseconds) - (starts[at]?.get(proxy) ?? 0)) / (served || sent));
    }
  }
}

/** One measurement for each version, in order. `onProgress` hears a share from 0 to 1. */
export async function measure(
  versions: readonly Inputs[],
  trial: Trial,
  conditions: Conditions,
  onProgress: (done: number) => void,
): Promise<Measurement[]> {
  const sandboxes: Sandbox[] = [];
  const clients: Client[] = [];
  try {
    for (const inputs of versions)
      sandboxes.push(await Sandbox.open({ inputs, envoy: conditions.envoy, adapter: conditions.adapter }));
    const way = [...trial.way, ...trial.proxies];
    clients.push(...(await Promise.all(sandboxes.map((sandbox) => sandbox.clientFor(trial.request, way)))));
    const freshRunners = (): Runner[] =>
      sandboxes.map((sandbox, at) => ({
        sandbox,
        client: clients[at] as Client,
        cpu: new Map(trial.proxies.map((proxy) => [proxy, []])),
        latencies: [],
        outcomes: new Map(),
      }));
    const runners = freshRunners();
    for (let round = 1; round <= WARM_UP_ROUNDS + ROUNDS; round++) {
      await runRound(round > WARM_UP_ROUNDS ? runners : freshRunners(), trial, conditions);
      onProgress(round / (WARM_UP_ROUNDS + ROUNDS));
    }
    return runners.map(({ sandbox, cpu, latencies, outcomes }) => ({
      readings: new Map(
        [...cpu].map(([proxy, rounds]) => [
          proxy,
          { cpu: rounds, latencies, memory: usageOf(sandbox, proxy, memoryBytes) },
        ]),
      ),
      outcome: [...outcomes].sort((a, b) => b[1] - a[1])[0]?.[0] ?? '',
    }));
  } finally {
    for (const client of clients) client.close();
    await Promise.all(sandboxes.map((sandbox) => sandbox.close()));
  }
}
