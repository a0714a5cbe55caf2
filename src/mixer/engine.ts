import type { ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import type { MixerAction, MixerRule } from '../mesh/mixer/model.ts';
import type { Peer } from '../mesh/mixer/peers.ts';
import type { Phase } from '../resources/mixer/kinds.ts';
import type { FindPeer } from '../view/mixer/facts.ts';
import type { Ticket } from '../view/mixer/site.ts';
import { MIXER_LIMITS } from './limits.ts';
import type { Policy } from './policy.ts';
import { type ReadyRule, readyRule } from './program.ts';
import { mentioner, RunningHandler, type Surroundings } from './running-handler.ts';

export interface Program {
  /** The namespace of the proxies that may run it. */
  readonly namespace: string;
  readonly rules: readonly ReadyRule[];
  readonly edits: readonly ReadyRule[];
}

/** The policy in force, with its handlers running. */
export class Engine {
  readonly #surroundings: Surroundings;
  readonly #programs: Record<Phase, Map<string, Program>> = { check: new Map(), quota: new Map(), report: new Map() };
  readonly #warnings = new Map<ObjectId, (message: string) => void>();
  #policy: Policy | undefined;
  #rules = new Map<ObjectId, MixerRule>();
  #peers = new Map<string, Peer>();
  #handlers = new Map<ObjectId, RunningHandler>();

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
  }

  /** A handler that has not changed keeps its state. */
  follow(policy: Policy): void {
    const before = this.#policy;
    this.#policy = policy;
    this.#peers = new Map(policy.peers.map((peer) => [peer.subject, peer]));
    if (before?.rootNamespace === policy.rootNamespace && equal(before.rules, policy.rules)) return;
    this.#rules = new Map(policy.rules.map((rule) => [rule.id, rule]));
    for (const programs of [...Object.values(this.#programs), this.#warnings]) programs.clear();
    const old = this.#handlers;
    this.#handlers = new Map();
    for (const { handler } of policy.rules.flatMap(({ actions }) => actions)) {
      const running = this.#handlers.get(handler.id) ?? old.get(handler.id);
      const isSame = running && equal(running.spec, handler);
      this.#handlers.set(handler.id, isSame ? running : new RunningHandler(handler, this.#surroundings));
    }
    for (const [id, running] of old) if (this.#handlers.get(id) !== running) void running.close();
  }

  /** Throws if the text is no ticket. A rule that it names and Mixer lacks is one that has just come or gone. */
  programFor(text: string, phase: Phase): Program {
    const programs = this.#programs[phase];
    let program = programs.get(text);
    if (!program) {
      const ticket: Ticket = JSON.parse(text);
      const ready = (ids: readonly ObjectId[] = []): ReadyRule[] =>
        ids.flatMap((id) => {
          const rule = this.#rules.get(id);
          const applies = rule && [ticket.namespace, this.#policy?.rootNamespace].includes(rule.namespace);
          return applies ? readyRule(rule, ticket, phase, this.#findPeer) : [];
        });
      program = { namespace: ticket.namespace, rules: ready(ticket.rules), edits: ready(ticket.edits) };
      if (programs.size >= MIXER_LIMITS.tickets) programs.clear();
      programs.set(text, program);
    }
    return program;
  }

  handlerNamed(id: ObjectId): RunningHandler | undefined {
    return this.#handlers.get(id);
  }

  handlerOf({ handler }: MixerAction): RunningHandler {
    const running = this.#handlers.get(handler.id);
    if (!running) throw new Error(`${handler.id} is gone`);
    return running;
  }

  warn({ id }: MixerRule, message: string): void {
    const warn = this.#warnings.get(id) ?? mentioner(id, this.#surroundings);
    this.#warnings.set(id, warn);
    warn(message);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#handlers.values()].map((running) => running.close()));
  }

  readonly #findPeer: FindPeer = (subject, ip) => {
    const peer = this.#peers.get(subject);
    return (peer?.variants?.find(({ ips }) => ips.includes(ip ?? '')) ?? peer)?.facts;
  };
}
