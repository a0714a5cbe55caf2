import { X509Certificate } from 'node:crypto';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { byIdentity } from '../base/cached.ts';
import { groupBy, unique } from '../base/collections.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import type { Secret } from '../envoy/types.ts';
import { WORKLOAD_CERTIFICATE } from '../generate/sds.ts';
import type { MeshCa } from '../identity/plugged-ca.ts';
import { summarize } from '../identity/summary.ts';
import type { Deliveries } from '../xds/deliveries.ts';
import type { ResourceKind } from '../xds/resource-types.ts';
import type { ProxyStatus, SyncState } from '../xds/status.ts';

/** What is read at each scrape. */
export interface Vitals {
  statuses(): readonly ProxyStatus[];
  /** Once for each proxy that an object is kept from. */
  withheld(): readonly ObjectId[];
  ca(): MeshCa;
  /** Those that connected proxies hold. */
  secrets(): readonly Secret[];
}

const STATES: readonly SyncState[] = ['synced', 'stale', 'rejected'];
const TYPES: readonly ResourceKind[] = ['listeners', 'routes', 'clusters', 'endpoints', 'extensionConfigs', 'secrets'];
const PUSH_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10];
const MOST_UNCOUNTED = 256;

const secondsOf = (date: string | undefined): number => (date ? Date.parse(date) / 1000 : Infinity);
const expiryOfPem = (pem: string): number => secondsOf(new X509Certificate(pem).validTo);
const expiryOfSecret = byIdentity((secret: Secret) => secondsOf(summarize(secret).notAfter));

function firstExpiries({ roots, signer }: MeshCa, secrets: readonly Secret[]): [role: string, seconds: number][] {
  const keyed = secrets.filter(({ tlsCertificate }) => tlsCertificate);
  const times = {
    root: roots.map(expiryOfPem),
    signer: [expiryOfPem(signer.certificate)],
    workload: keyed.filter(({ name }) => name === WORKLOAD_CERTIFICATE.name).map(expiryOfSecret),
    secret: keyed.filter(({ name }) => name !== WORKLOAD_CERTIFICATE.name).map(expiryOfSecret),
  };
  return Object.entries(times)
    .map(([role, own]): [string, number] => [role, own.reduce((a, b) => Math.min(a, b), Infinity)])
    .filter(([, first]) => first < Infinity);
}

/** Every label comes from a fixed list, so that the metrics tell nothing of the mesh's names or config. */
export class PlaneMetrics {
  readonly registry = new Registry();
  readonly #pushes: Histogram = new Histogram({
    name: 'glassmesh_push_duration_seconds',
    help: 'From noticing a change until every proxy that it concerns has answered.',
    buckets: PUSH_SECONDS,
    registers: [this.registry],
    collect: () => this.#countPushes(),
  });
  /** Counting a push by itself would be a part of its cost that shows. */
  readonly #uncounted: number[] = [];
  readonly #rejections = new Counter({
    name: 'glassmesh_rejections_total',
    help: 'Pushes that a proxy rejected.',
    labelNames: ['type'],
    registers: [this.registry],
  });

  constructor({ statuses, withheld, ca, secrets }: Vitals) {
    for (const type of TYPES) this.#rejections.inc({ type }, 0);
    this.#gauge('glassmesh_proxies', 'Connected proxies.', 'state', () => {
      const byState = groupBy(statuses(), ({ state }) => state);
      return STATES.map((state) => [state, byState.get(state)?.length ?? 0]);
    });
    this.#gauge('glassmesh_withheld_objects', 'Objects that are kept from a connected proxy.', 'kind', () => {
      const byKind = groupBy(unique(withheld()), (id) => id.slice(0, id.indexOf('/')));
      return [['EnvoyFilter', 0], ...[...byKind].map(([kind, ids]): [string, number] => [kind, ids.length])];
    });
    this.#gauge(
      'glassmesh_certificate_expiry_timestamp_seconds',
      'When the first certificate of a role expires.',
      'role',
      () => firstExpiries(ca(), secrets()),
    );
  }

  /** A change that reached no proxy is no push. */
  pushed({ took, rejected, pending }: Deliveries, milliseconds: number): void {
    if (!took.length && !rejected.length && !pending.length) return;
    if (this.#uncounted.push(milliseconds) === MOST_UNCOUNTED) this.#countPushes();
  }

  rejected(type: ResourceKind): void {
    this.#rejections.inc({ type });
  }

  #countPushes(): void {
    for (const milliseconds of this.#uncounted.splice(0)) this.#pushes.observe(milliseconds / 1000);
  }

  #gauge(name: string, help: string, label: string, read: () => [value: string, reading: number][]): void {
    new Gauge({
      name,
      help,
      labelNames: [label],
      registers: [this.registry],
      collect(): void {
        this.reset();
        for (const [value, reading] of read()) this.set({ [label]: value }, reading);
      },
    });
  }
}
