import { GlassmeshError } from '../base/error.ts';
import { chosenGateway, type PortChoice } from './gateway-ports.ts';
import type { PodContext } from './pod-context.ts';
import type { PodPlan } from './pod-plan.ts';
import type { BootstrapSource } from './pod-proxy.ts';
import { RunningPod } from './running-pod.ts';

/** All the pods that run. */
export class Fleet {
  readonly #pods = new Map<string, RunningPod>();
  /** Those that have left the plan, and serve on until no proxy sends to them. */
  readonly #leaving = new Set<RunningPod>();
  readonly #context: PodContext;
  readonly #socketFolder: string;
  readonly #choices: readonly PortChoice[];
  #opened = 0;

  constructor(context: PodContext, socketFolder: string, choices: readonly PortChoice[]) {
    this.#context = context;
    this.#socketFolder = socketFolder;
    this.#choices = choices;
  }

  get pods(): RunningPod[] {
    return [...this.#pods.values()];
  }

  /** Opens, updates and marks for leaving. It starts no Envoy, since the compiler must first learn the pods' addresses. */
  async follow(plans: readonly PodPlan[]): Promise<{ added: RunningPod[]; leaving: RunningPod[] }> {
    const wanted = new Set(plans.map(({ id }) => id));
    const leaving = this.pods.filter(({ plan }) => !wanted.has(plan.id));
    for (const pod of leaving) {
      this.#pods.delete(pod.plan.id);
      this.#leaving.add(pod);
      pod.gatewayPorts.keep(new Map());
    }
    const added: RunningPod[] = [];
    for (const plan of plans) {
      let pod = this.#pods.get(plan.id);
      if (!pod) {
        // Numbered, since a socket's path is too short for a pod's name.
        pod = await RunningPod.open(plan, this.#context, `${this.#socketFolder}/${this.#opened++}`);
        this.#pods.set(plan.id, pod);
        added.push(pod);
      }
      await pod.update(plan);
    }
    this.#attach();
    return { added, leaving };
  }

  /** Returns the reasons for those that would not open. */
  async openGatewayPorts(): Promise<GlassmeshError[]> {
    const plans = this.pods.map(({ plan }) => plan);
    const failures: GlassmeshError[] = [];
    for (const { plan, gatewayPorts } of this.pods) {
      for (const port of plan.gatewayPorts.keys()) {
        const choice = this.#choices.find((each) => each.service === port && chosenGateway(each, plans) === plan);
        await gatewayPorts.add(port, choice?.local).catch((error) => failures.push(error));
      }
    }
    return failures;
  }

  /** Returns the pods whose Envoy started. */
  async runProxies(pods: readonly RunningPod[], source: BootstrapSource): Promise<RunningPod[]> {
    const ran = await Promise.all(
      pods.map(({ plan, proxy, local }) => plan.proxy && proxy?.run(plan.proxy, local, source)),
    );
    return pods.filter((_, at) => ran[at]);
  }

  async retire(pods: readonly RunningPod[]): Promise<void> {
    await Promise.all(pods.map((pod) => pod.proxy?.drain()));
    await Promise.all(pods.map((pod) => pod.close()));
    for (const pod of pods) this.#leaving.delete(pod);
    if (pods.length) this.#attach();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#leaving, ...this.pods].map((pod) => pod.close()));
  }

  #attach(): void {
    this.#context.network.setPods([...this.#leaving, ...this.pods]);
  }
}

export function checkPortChoices(choices: readonly PortChoice[], plans: readonly PodPlan[]): void {
  const unmatched = choices.find((choice) => !chosenGateway(choice, plans));
  if (!unmatched) return;
  const gateways = plans.filter(({ gatewayPorts }) => gatewayPorts.size);
  const offered = gateways.map(({ id, gatewayPorts }) => `${id} has ${[...gatewayPorts.keys()].join(', ')}`);
  const subject = unmatched.gateway ? `no gateway named ${unmatched.gateway}` : 'no gateway';
  throw new GlassmeshError('bad-port', `--port: ${subject} has the Service port ${unmatched.service}`, {
    note: offered.join('; ') || 'the input has no gateway',
  });
}
