import type { Parts, ProxyConfig } from '../compile/proxy-config.ts';
import { type Names, NO_NAMES, union, without } from './names.ts';
import type { FramedPush, Push } from './push.ts';
import { endpointNames, routeSources } from './references.ts';
import type { ResourceKind, XdsResource } from './resource-types.ts';
import type { Subscription } from './subscription.ts';

export type Subscriptions = Partial<Record<ResourceKind, Subscription>>;

export interface RolloutHost {
  send(subscription: Subscription, push: FramedPush, from: ProxyConfig): void;
  /** The latest config has become the one that is being rolled out. */
  began(): void;
  /** A config has been through every step. */
  completed(config: ProxyConfig): void;
  /** Asks for `advance` to be called by this `performance.now()`. */
  wakeAt(deadline: number): void;
}

/** Envoy answers a cluster push only once all its clusters are warm, which a missing secret or slow DNS can put off. */
const WARMING_PATIENCE_MS = 10_000;
/** A client that has not asked for something by then is not going to. */
const SUBSCRIBING_PATIENCE_MS = 1000;

/** The types that send traffic to clusters, in the order in which they are pushed. */
const CLUSTER_USERS = ['extensionConfigs', 'listeners', 'routes'] as const;

const sameUsers = (a: ProxyConfig | undefined, b: ProxyConfig): boolean =>
  CLUSTER_USERS.every((kind) => a?.[kind] === b[kind]);

/**
 * Takes one proxy from config to config so that no request sees a route without its cluster:
 *
 * 1. `make`: new and changed clusters, and their endpoints.
 * 2. `switch`: extension configs, listeners and routes.
 * 3. `break`: the clusters that are no longer used, then their endpoints.
 *
 * Each step waits for the proxy's answers to the one before. Configs that arrive meanwhile coalesce into the next
 * rollout, so steady change starves no step. Endpoints never wait: they always come from the newest config.
 */
export class Rollout {
  readonly #subscriptions: Subscriptions;
  readonly #host: RolloutHost;
  #step: 'make' | 'switch' | 'break' | 'done' = 'make';
  /** When this step first had to wait. */
  #waitingSince: number | undefined;
  #target: ProxyConfig;
  /** The config whose clusters are known to be in place. */
  #switched: ProxyConfig | undefined;
  /** A step has made way for something that could not be sent at the last try. */
  #hasOpened = false;
  #warming: Names = NO_NAMES;
  #listenersSent: Parts<XdsResource> = [];

  constructor(subscriptions: Subscriptions, first: ProxyConfig, host: RolloutHost) {
    this.#subscriptions = subscriptions;
    this.#target = first;
    this.#host = host;
    host.began();
  }

  /** Gives up the rollout under way, for the config that replaces one that the proxy rejected. */
  redirect(latest: ProxyConfig): void {
    if (latest !== this.#target) this.#begin(latest);
  }

  /** Sends all that can be sent now. */
  advance(latest: ProxyConfig): void {
    // Stepping comes first: under steady change there is always a new push of endpoints to wait for.
    this.#finishStep(latest);
    this.#flush(latest);
    while (this.#finishStep(latest)) if (this.#hasOpened) this.#flush(latest);
  }

  #flush(latest: ProxyConfig): void {
    this.#hasOpened = false;
    const { endpoints } = this.#subscriptions;
    const pushed = this.#push('clusters', this.#target);
    if (pushed && endpoints) {
      // Envoy warms a changed cluster until it is sent its endpoints, changed or not.
      const names = pushed.fresh.map(endpointNames).reduce(union, NO_NAMES);
      endpoints.resend(names);
      this.#warming = union(this.#warming, names);
    }
    this.#push('endpoints', latest, this.#target.endpoints);
    for (const kind of CLUSTER_USERS) {
      const subscription = this.#subscriptions[kind];
      // A proxy that has nothing yet has no traffic to lose.
      const config = this.#switched ?? (subscription?.resumed ? undefined : this.#target);
      if (!config) continue;
      const push = this.#push(kind, config);
      if (kind !== 'listeners' || !subscription) continue;
      if (push) this.#resendRoutes(push);
      if (!subscription.waiting || push) this.#listenersSent = config.listeners;
    }
  }

  /** A listener shares the routes that the proxy already has from the same source. For any others it warms. */
  #resendRoutes({ fresh }: Push): void {
    const { routes } = this.#subscriptions;
    if (!routes) return;
    const awaited = fresh
      .flatMap((list) => [...routeSources(list)])
      .filter(([name, source]) => !this.#listenersSent.some((list) => routeSources(list).get(name) === source));
    if (awaited.length) routes.resend(new Set(awaited.map(([name]) => name)));
  }

  #push(kind: keyof ProxyConfig, config: ProxyConfig, fallback?: Parts<XdsResource>): Push | undefined {
    const subscription = this.#subscriptions[kind];
    const made = subscription?.next(config[kind], fallback);
    if (subscription && made) this.#host.send(subscription, made, config);
    return made?.push;
  }

  /** Moves to the next step if this one is over, and says whether it did. */
  #finishStep(latest: ProxyConfig): boolean {
    const { clusters, endpoints, routes } = this.#subscriptions;
    switch (this.#step) {
      case 'make':
        if (!this.#clustersSettled() || !this.#endpointsArrived()) return false;
        this.#warming = NO_NAMES;
        this.#hasOpened ||= !sameUsers(this.#switched, this.#target);
        this.#switched = this.#target;
        return this.#enter('switch');
      case 'switch':
        if (!this.#usersSettled()) return false;
        if (!this.#usersRejected()) this.#release(clusters);
        return this.#enter('break');
      case 'break':
        if (!this.#clustersSettled()) return false;
        if (!this.#usersRejected()) {
          // Extension configs are never taken away: listeners that are draining would fail their requests.
          this.#release(routes);
          if (latest === this.#target) this.#release(endpoints);
        }
        this.#host.completed(this.#target);
        return this.#enter('done');
      case 'done':
        return latest !== this.#target && this.#begin(latest);
    }
  }

  #release(subscription: Subscription | undefined): void {
    if (!subscription?.hasRetired) return;
    subscription.release();
    this.#hasOpened = true;
  }

  #clustersSettled(): boolean {
    const { clusters, listeners, routes } = this.#subscriptions;
    if (!clusters) {
      // A returning proxy may ask for other types first.
      const isNew = [listeners, routes].some((subscription) => subscription && !subscription.resumed);
      return this.#switched !== undefined || isNew || this.#outOfPatience(SUBSCRIBING_PATIENCE_MS);
    }
    if (clusters.waiting && this.#outOfPatience(WARMING_PATIENCE_MS)) {
      clusters.abandon();
      this.#hasOpened = true;
    }
    return clusters.isSettledAt(this.#target.clusters);
  }

  #endpointsArrived(): boolean {
    const { endpoints } = this.#subscriptions;
    if (!endpoints || !this.#warming.size) return true;
    const unasked = without(this.#warming, endpoints.interest.names);
    return endpoints.idle && (!unasked.size || this.#outOfPatience(SUBSCRIBING_PATIENCE_MS));
  }

  #usersSettled(): boolean {
    const { clusters, listeners, secrets } = this.#subscriptions;
    if (clusters?.hasRetired) {
      // An old listener serves on while its successor waits for a secret, or while a returning proxy has yet to ask.
      if (secrets && !secrets.idle) return false;
      if (!listeners && clusters.resumed && !this.#outOfPatience(SUBSCRIBING_PATIENCE_MS)) return false;
    }
    return CLUSTER_USERS.every((kind) => this.#subscriptions[kind]?.isSettledAt(this.#target[kind]) ?? true);
  }

  /** A proxy that rejected listeners or routes goes on with its old ones, and so with their clusters. */
  #usersRejected(): boolean {
    return CLUSTER_USERS.some((kind) => this.#subscriptions[kind]?.rejection);
  }

  #outOfPatience(milliseconds: number): boolean {
    const now = performance.now();
    this.#waitingSince ??= now;
    const deadline = this.#waitingSince + milliseconds;
    if (now < deadline) this.#host.wakeAt(deadline);
    return now >= deadline;
  }

  #begin(config: ProxyConfig): true {
    this.#target = config;
    this.#hasOpened = true;
    this.#host.began();
    return this.#enter('make');
  }

  #enter(step: 'make' | 'switch' | 'break' | 'done'): true {
    this.#step = step;
    this.#waitingSince = undefined;
    return true;
  }
}
