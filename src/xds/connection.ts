import type { Parts, ProxyConfig } from '../compile/proxy-config.ts';
import type { Secret } from '../envoy/types.ts';
import type { Caller } from '../identity/caller.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import type { Alarms, Sleeper } from './alarms.ts';
import type { GrpcStream } from './grpc-stream.ts';
import type { Names } from './names.ts';
import type { FramedPush } from './push.ts';
import { secretNames } from './references.ts';
import type { Request } from './request.ts';
import { type ResourceKind, type ResourceType, TYPES_BY_URL, type XdsForm } from './resource-types.ts';
import { Rollout, type RolloutHost, type Subscriptions } from './rollout.ts';
import { type ProxyStatus, type SyncState, type TypeStatus, worstOf } from './status.ts';
import { Subscription } from './subscription.ts';

/** A proxy's stream, as the control plane sees it. */
export interface Peer {
  readonly identity: ProxyIdentity;
  readonly form: XdsForm;
  /** `sds` streams carry secrets alone. */
  readonly service: 'ads' | 'sds';
  /** The subject alternative names of its client certificate. A plaintext stream has none. */
  readonly credential: string | undefined;
  /** On a cluster: what its token or its certificate has proved. */
  readonly caller?: Caller;
}

/** How the control plane speaks to one stream. */
export interface Outlet {
  setConfig(config: ProxyConfig): void;
  /** All the secrets that the proxy gets, of those that it last asked for. */
  setSecrets(secrets: readonly Secret[]): void;
  end(error: unknown): void;
}

/** How one stream speaks to the control plane. */
export interface Feed {
  /** `namedByConfig` gives the secrets that the proxy's config refers to. To be answered by `setSecrets`. */
  wantSecrets(names: Names, namedByConfig: () => Names): void;
  /** The proxy has acknowledged all of this config. */
  accepted(config: ProxyConfig): void;
  /** `from` is the config that the rejected response came from. Secrets come from none. */
  rejected(kind: ResourceKind, reason: string, from: ProxyConfig | undefined): void;
  /** For the first time, the proxy has listeners and has acknowledged everything. */
  synced(): void;
  close(): void;
}

export type Delivery = 'took' | 'rejected' | 'unaffected' | 'disconnected';

export interface DeliveryListener {
  delivered(connection: Connection, delivery: Delivery): void;
}

interface Waiter {
  readonly serial: number;
  readonly pushes: number;
  readonly rejections: number;
  readonly listener: DeliveryListener;
}

/** What all the streams of a server share. */
export interface Switchboard {
  readonly alarms: Alarms;
  /** The connection has something new. It is to be woken once the compiler's own update is over. */
  changed(connection: Connection): void;
}

/** One stream of a known proxy. */
export class Connection implements Outlet, RolloutHost, Sleeper {
  readonly peer: Peer;
  readonly #stream: GrpcStream;
  readonly #feed: Feed;
  readonly #switchboard: Switchboard;
  readonly #connectedAt = Date.now();
  readonly #subscriptions: Subscriptions = {};
  readonly #subscribed: Subscription[] = [];
  readonly #sentFrom: Partial<Record<ResourceKind, ProxyConfig>> = {};
  #waiters: readonly Waiter[] = [];
  /** Counts the configs that it was given. */
  #serial = 0;
  #targetSerial = 0;
  #completedSerial = 0;
  #lastCompleted: ProxyConfig | undefined;
  #config: ProxyConfig | undefined;
  #rollout: Rollout | undefined;
  /** Undefined while the control plane has yet to answer. */
  #secrets: Parts<Secret> | undefined;
  #secretsBasis: readonly unknown[] = [];
  #pushes = 0;
  #rejections = 0;
  #synced = false;

  constructor(stream: GrpcStream, peer: Peer, open: (outlet: Outlet) => Feed, switchboard: Switchboard) {
    this.#stream = stream;
    this.peer = peer;
    this.#switchboard = switchboard;
    this.#feed = open(this);
  }

  setConfig(config: ProxyConfig): void {
    if (config === this.#config) return;
    this.#config = config;
    this.#serial++;
    this.#switchboard.changed(this);
  }

  setSecrets(secrets: readonly Secret[]): void {
    this.#secrets = [secrets];
    this.#switchboard.changed(this);
  }

  end(error: unknown): void {
    queueMicrotask(() => this.#stream.end(error));
  }

  receive(request: Request): void {
    const type = TYPES_BY_URL.get(request.typeUrl);
    // Istio's proxy also asks for types of Istio's own, and does without them.
    if (!type || (this.peer.service === 'sds' && type.kind !== 'secrets')) return;
    const subscription = this.#subscriptions[type.kind] ?? this.#subscribe(type, request);
    const rejection = subscription.receive(request);
    if (rejection) {
      this.#rejections++;
      this.#feed.rejected(type.kind, rejection, this.#sentFrom[type.kind]);
      if (this.#config) this.#rollout?.redirect(this.#config);
    }
    // An old config would otherwise be kept whole, for as long as one type of it stays the same.
    if (!subscription.isUnanswered) this.#sentFrom[type.kind] = undefined;
    this.advance();
  }

  advance(): void {
    this.#switchboard.alarms.clear(this);
    if (this.#stream.congested) return;
    this.#advanceSecrets();
    if (this.#config) {
      this.#rollout ??= new Rollout(this.#subscriptions, this.#config, this);
      this.#rollout.advance(this.#config);
    }
    this.#report();
  }

  wake(): void {
    this.#stream.guard(() => this.advance());
  }

  /** Tells the listener once the proxy has answered all that it has been given so far. */
  awaitDelivery(listener: DeliveryListener): void {
    const waiter = { serial: this.#serial, pushes: this.#pushes, rejections: this.#rejections, listener };
    this.#waiters = [...this.#waiters, waiter];
  }

  forget(listener: DeliveryListener): void {
    this.#waiters = this.#waiters.filter((waiter) => waiter.listener !== listener);
  }

  status(): ProxyStatus {
    const types = this.#subscribed.map((subscription): [ResourceKind, TypeStatus] => {
      return [subscription.type.kind, { state: this.#stateOf(subscription), error: subscription.rejection }];
    });
    const { identity, form, credential } = this.peer;
    return {
      id: identity.id,
      state: worstOf([...types.map(([, { state }]) => state), this.#subscriptions.listeners ? 'synced' : 'stale']),
      types: Object.fromEntries(types),
      form,
      authenticated: credential !== undefined,
      connectedAt: new Date(this.#connectedAt).toISOString(),
      istioVersion: identity.metadata.ISTIO_VERSION,
    };
  }

  close(): void {
    this.#switchboard.alarms.clear(this);
    this.#feed.close();
    for (const { listener } of this.#waiters) listener.delivered(this, 'disconnected');
    this.#waiters = [];
  }

  send({ type }: Subscription, { frames }: FramedPush, from?: ProxyConfig): void {
    this.#sentFrom[type.kind] = from;
    this.#pushes++;
    this.#stream.sendFrames(frames);
  }

  began(): void {
    this.#targetSerial = this.#serial;
  }

  completed(config: ProxyConfig): void {
    this.#lastCompleted = config;
    this.#completedSerial = this.#targetSerial;
    const isRejecting = this.#subscribed.some(({ type, rejection }) => rejection && type.kind !== 'secrets');
    // A new proxy's first rollout ends before it has asked for listeners.
    if (this.#synced && !isRejecting) this.#feed.accepted(config);
  }

  wakeAt(deadline: number): void {
    this.#switchboard.alarms.set(this, deadline);
  }

  #subscribe(type: ResourceType, first: Request): Subscription {
    const subscription = new Subscription(this.peer.form, type, first);
    this.#subscriptions[type.kind] = subscription;
    this.#subscribed.push(subscription);
    return subscription;
  }

  #advanceSecrets(): void {
    const subscription = this.#subscriptions.secrets;
    if (!subscription) return;
    const config = this.#config;
    const { names } = subscription.interest;
    const basis = [names, config?.listeners, config?.clusters, config?.extensionConfigs];
    if (basis.some((value, at) => value !== this.#secretsBasis[at])) {
      this.#secretsBasis = basis;
      this.#secrets = undefined;
      this.#feed.wantSecrets(names, () => (config ? secretNames(config) : new Set()));
    }
    const push = this.#secrets && subscription.next(this.#secrets);
    if (push) this.send(subscription, push);
  }

  #stateOf(subscription: Subscription): SyncState {
    const { type, rejection } = subscription;
    const parts = type.kind === 'secrets' ? this.#secrets : this.#config?.[type.kind];
    return rejection ? 'rejected' : parts && subscription.isSettledAt(parts) ? 'synced' : 'stale';
  }

  #report(): void {
    const config = this.#config;
    const isFirstSync = !this.#synced && this.#subscriptions.listeners?.idle;
    if (config && isFirstSync && this.#subscribed.every((subscription) => this.#stateOf(subscription) === 'synced')) {
      this.#synced = true;
      this.#feed.accepted(config);
      this.#feed.synced();
    }
    if (!this.#waiters.length || this.#subscribed.some(({ waiting }) => waiting)) return;
    // A change that was undone before it went out needs no rollout.
    const completed = this.#lastCompleted === config ? this.#serial : this.#completedSerial;
    const waiters = this.#waiters;
    this.#waiters = waiters.filter(({ serial }) => serial > completed);
    for (const { serial, pushes, rejections, listener } of waiters) {
      if (serial > completed) continue;
      listener.delivered(
        this,
        this.#rejections > rejections ? 'rejected' : this.#pushes > pushes ? 'took' : 'unaffected',
      );
    }
  }
}
