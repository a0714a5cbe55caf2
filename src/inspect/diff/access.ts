// Who gains or loses access: the compiled filters of both sides, tried with each kind of caller and request that they name.

import { compareText, groupBy, present, unique, uniqueBy } from '../../base/collections.ts';
import { equal } from '../../base/equal.ts';
import type { Compiler } from '../../compile/compiler.ts';
import type { Listener } from '../../envoy/types.ts';
import { subjectOfPod } from '../../mesh/mixer/peers.ts';
import { spiffeId } from '../../mesh/spiffe.ts';
import { type Effect, effectsOn, samplesOf } from './access-effects.ts';
import {
  asksWhoCalls,
  type Caller,
  type CallerClass,
  type Credentials,
  leavesOf,
  meshCallers,
  OTHER_IDENTITIES,
  outsideCallers,
} from './callers.ts';
import type { Door } from './doors.ts';
import { type Entrance, entrancesOf, type Pair, rulesIn } from './entrances.ts';
import type { Configs } from './groups.ts';

export interface AccessChange extends Effect {
  /** The proxies that are called. */
  readonly proxies: readonly string[];
  /** 0 stands for every port that neither a Service nor a rule names. */
  readonly ports: readonly number[];
  /** Proxy ids, and descriptions of callers that are not in the input. */
  readonly callers: readonly string[];
}

type Finding = Effect & Pick<AccessChange, 'callers'>;
const EVERY_WORKLOAD = 'every workload of the mesh';

class Comparison {
  readonly #workloads: readonly Caller[];
  readonly #someoneMoved: boolean;
  readonly #classes = new Map<string, CallerClass[]>();

  constructor(workloads: readonly Caller[]) {
    this.#workloads = workloads;
    this.#someoneMoved = workloads.some(({ before, after }) => before.principal !== after.principal);
  }

  /** Each finding with the port that it is for. */
  of(before: readonly Listener[], after: readonly Listener[]): (Finding & { port: number })[] {
    const formers = new Map(before.map((listener) => [listener.name, listener]));
    return after.flatMap((now) => {
      const old = formers.get(now.name);
      if (!old || (old === now && !this.#someoneMoved)) return [];
      return entrancesOf(old, now).flatMap((entrance) =>
        this.#at(entrance).map((found) => ({ ...found, port: entrance.port })),
      );
    });
  }

  #at({ port, mesh, plain }: Entrance): Finding[] {
    const effects = present([
      mesh && this.#through(mesh, port, true),
      plain && this.#through(plain, port, false),
    ]).flat();
    return [...groupBy(effects, ({ effect }) => JSON.stringify(effect)).values()].map((alike) => ({
      ...alike[0].effect,
      callers: this.#shortened(alike.flatMap(({ names }) => names)),
    }));
  }

  #through(
    doors: Pair<Door | undefined>,
    port: number,
    isMesh: boolean,
  ): { effect: Effect; names: readonly string[] }[] {
    if (equal(doors[0], doors[1]) && !(isMesh && this.#someoneMoved && doors[1]?.gates.length)) return [];
    const tests = uniqueBy(doors.flatMap(rulesIn).flatMap(leavesOf).filter(asksWhoCalls), (test) =>
      JSON.stringify(test),
    );
    const key = JSON.stringify([isMesh, tests]);
    const classes = this.#classes.get(key) ?? (isMesh ? meshCallers(this.#workloads, tests) : outsideCallers(tests));
    this.#classes.set(key, classes);
    const samples = samplesOf(doors);
    return classes.flatMap((caller) =>
      effectsOn(caller, doors, port, samples).map((effect) => ({ effect, names: caller.names })),
    );
  }

  #shortened(names: readonly string[]): readonly string[] {
    if (names.length <= this.#workloads.length || !names.includes(OTHER_IDENTITIES)) return names;
    const rest = new Set(names);
    const hasAll = this.#workloads.every(({ name }) => rest.delete(name));
    return hasAll ? [EVERY_WORKLOAD, ...[...rest].filter((name) => name !== OTHER_IDENTITIES)] : names;
  }
}

/** By proxy id. */
export type Identities = ReadonlyMap<string, Credentials>;

export function identitiesIn(compiler: Compiler): Identities {
  return new Map(
    compiler.proxies().map(({ id, name, namespace, serviceAccount, ips }) => [
      id,
      {
        principal: spiffeId(compiler.db, namespace, serviceAccount),
        subject: subjectOfPod(compiler.db, namespace, name),
        source: ips[0],
      },
    ]),
  );
}

/** Gains come first. Only the proxies that are on both sides count, as callers and as called. */
export function accessChanges(
  before: Configs,
  after: Configs,
  identities: Pair<Identities> = [new Map(), new Map()],
): AccessChange[] {
  const workloads = [...identities[1]].flatMap(([name, now]) => {
    const old = identities[0].get(name);
    return old ? [{ name, before: old, after: now }] : [];
  });
  const comparison = new Comparison(workloads);
  // Proxies that are alike may share their pair of configs.
  const ofProxies = [...groupBy(after, ([, config]) => config)].flatMap(([{ listeners }, members]) => {
    const proxies = members.map(([id]) => id);
    const found = comparison.of(before.get(members[0][0])?.listeners.flat() ?? [], listeners.flat());
    return [...groupBy(found, ({ port: _port, ...finding }) => JSON.stringify(finding))].map(([key, alike]) => {
      const { port: _port, ...finding } = alike[0];
      const ports = unique(alike.map(({ port }) => port));
      return { key: `${ports} ${key}`, proxies, ports, finding };
    });
  });
  return [...groupBy(ofProxies, ({ key }) => key).values()]
    .map(
      (alike): AccessChange => ({
        proxies: alike.flatMap(({ proxies }) => proxies).sort(compareText),
        ports: alike[0].ports,
        ...alike[0].finding,
      }),
    )
    .sort((a, b) => Number(a.change === 'loses') - Number(b.change === 'loses'));
}
