import type { Parts, ProxyConfig } from '../compile/proxy-config.ts';
import type { Secret } from '../envoy/types.ts';
import type { Caller } from '../identity/caller.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import type { GrpcStream } from './grpc-stream.ts';
import type { Names } from './names.ts';
import { secretNames } from './references.ts';
import type { Request } from './request.ts';
import { type ResourceKind, TYPES_BY_URL, type XdsForm } from './resource-types.ts';
import { encodeResponse } from './response.ts';
import { Rollout, type Subscriptions } from './rollout.ts';
import { type ProxyStatus, type TypeStatus, worstOf } from './status.ts';
import { type Push, Subscription } from './subscription.ts';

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

interface Waiter {
  readonly serial: number;
  readonly pushes: number;
  readonly rejections: number;
  readonly done: (delivery: Delivery) => void;
}

/** One stream of a known proxy. */
export class Connection implements Outlet {
  readonly peer: Peer;
  readonly #stream: GrpcStream;
  readonly #feed: Feed;
  readonly #onChange: (connection: Connection) => void;
  readonly #connectedAt = Date.now();
  readonly #subscriptions: Subscriptions = {};
  readonly #waiters = new Set<Waiter>();
  readonly #serials = new WeakMap<ProxyConfig, number>();
  readonly #sentFrom: Partial<Record<ResourceKind, ProxyConfig>> = {};
  #serial = 0;
  #lastCompleted: ProxyConfig | undefined;
  #config: ProxyConfig | undefined;
  #rollout: Rollout | undefined;
  /** Undefined while the control plane has yet to answer. */
  #secrets: Parts<Secret> | undefined;
  #secretsBasis: readonly unknown[] = [];
  #pushes = 0;
  #rejections = 0;
  #synced = false;
  #scheduled = false;
  #alarm: NodeJS.Timeout | undefined;

  constructor(
    stream: GrpcStream,
    peer: Peer,
    open: (outlet: Outlet) => Feed,
    onChange: (connection: Connection) => void,
  ) {
    this.#stream = stream;
    this.peer = peer;
    this.#onChange = onChange;
    this.#feed = open(this);
  }

  setConfig(config: ProxyConfig): void {
    if (config === this.#config) return;
    this.#config = config;
    this.#serials.set(config, ++this.#serial);
    this.#changed();
  }

  setSecrets(secrets: readonly Secret[]): void {
    this.#secrets = [secrets];
    this.#changed();
  }

  end(error: unknown): void {
    queueMicrotask(() => this.#stream.end(error));
  }

  receive(request: Request): void {
    const type = TYPES_BY_URL.get(request.typeUrl);
    // Istio's proxy also asks for types of Istio's own, and does without them.
    if (!type || (this.peer.service === 'sds' && type.kind !== 'secrets')) return;
    const subscription = this.#subscriptions[type.kind] ?? new Subscription(this.peer.form, type, request);
    this.#subscriptions[type.kind] = subscription;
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
    clearTimeout(this.#alarm);
    this.#alarm = undefined;
    if (this.#stream.congested) return;
    this.#advanceSecrets();
    if (this.#config) {
      this.#rollout ??= new Rollout(this.#subscriptions, this.#config, {
        send: (subscription, push, from) => this.#send(subscription, push, from),
        completed: (config) => this.#completed(config),
        wakeIn: (milliseconds) => this.#wakeIn(milliseconds),
      });
      this.#rollout.advance(this.#config);
    }
    this.#report();
  }

  /** Calls back once the proxy has answered all that it has been given so far. Returns the way to stop waiting. */
  whenDelivered(done: Waiter['done']): () => void {
    const waiter = { serial: this.#serial, pushes: this.#pushes, rejections: this.#rejections, done };
    this.#waiters.add(waiter);
    return () => this.#waiters.delete(waiter);
  }

  status(): ProxyStatus {
    const types = Object.values(this.#subscriptions).map((subscription): [ResourceKind, TypeStatus] => {
      const { type, rejection } = subscription;
      const parts = type.kind === 'secrets' ? this.#secrets : this.#config?.[type.kind];
      const state = rejection ? 'rejected' : parts && subscription.isSettledAt(parts) ? 'synced' : 'stale';
      return [type.kind, { state, error: rejection }];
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
    clearTimeout(this.#alarm);
    this.#feed.close();
    for (const waiter of this.#waiters) waiter.done('disconnected');
    this.#waiters.clear();
  }

  // Config and secrets that change together are looked at together, and outside the compiler's own update.
  #changed(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    queueMicrotask(() => {
      this.#scheduled = false;
      this.#stream.guard(() => {
        this.#onChange(this);
        this.advance();
      });
    });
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
    if (push) this.#send(subscription, push);
  }

  #completed(config: ProxyConfig): void {
    this.#lastCompleted = config;
    const isRejecting = Object.values(this.#subscriptions).some(
      ({ type, rejection }) => rejection && type.kind !== 'secrets',
    );
    // A new proxy's first rollout ends before it has asked for listeners.
    if (this.#synced && !isRejecting) this.#feed.accepted(config);
  }

  #send({ type }: Subscription, push: Push, from?: ProxyConfig): void {
    this.#sentFrom[type.kind] = from;
    this.#pushes++;
    this.#stream.send(encodeResponse(this.peer.form, type, push));
  }

  #wakeIn(milliseconds: number): void {
    clearTimeout(this.#alarm);
    this.#alarm = setTimeout(() => this.#stream.guard(() => this.advance()), milliseconds + 1);
  }

  #report(): void {
    if (!this.#synced && this.#config && this.#subscriptions.listeners?.idle && this.status().state === 'synced') {
      this.#synced = true;
      this.#feed.accepted(this.#config);
      this.#feed.synced();
    }
    if (!this.#waiters.size || Object.values(this.#subscriptions).some((subscription) => subscription.waiting)) return;
    const serial = (this.#lastCompleted && this.#serials.get(this.#lastCompleted)) ?? 0;
    for (const waiter of this.#waiters) {
      if (waiter.serial > serial) continue;
      this.#waiters.delete(waiter);
      waiter.done(
        this.#rejections > waiter.rejections ? 'rejected' : this.#pushes > waiter.pushes ? 'took' : 'unaffected',
      );
    }
  }
}
