import type { Diagnostic, FieldPath, ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import type { Origin } from '../base/origin.ts';
import { someOf } from '../base/words.ts';
import { type Change, isClusterScoped, type Kind, type Resource } from '../resources/kinds.ts';
import { isWorkload } from '../resources/pod.ts';
import { type AddressNeed, AddressPool } from './address-pool.ts';
import { Admission } from './ingress/admission.ts';
import { type LoweredNamespace, lowerNamespace } from './namespace.ts';
import {
  isIngressGateway,
  needsStandardGateway,
  STANDARD_GATEWAY,
  STANDARD_GATEWAY_PROXY,
} from './standard-gateway.ts';

/** New versions of objects, by id. `undefined` removes one. */
export type Edits = ReadonlyMap<ObjectId, Resource | undefined>;

interface NamespaceState {
  /** Of every kind, since any object implies its namespace. */
  readonly members: Set<ObjectId>;
  lowered?: LoweredNamespace;
}

const LOWERED: ReadonlySet<Kind> = new Set(['Namespace', 'Pod', 'Service', 'Endpoints', 'EndpointSlice']);
export const isLowered = (resource: Resource): boolean => LOWERED.has(resource.kind) || isWorkload(resource);

/** The second part of an id is the namespace, also for a Namespace itself. */
function namespaceOf(id: ObjectId): string {
  const start = id.indexOf('/') + 1;
  const end = id.indexOf('/', start);
  return end < 0 ? id.slice(start) : id.slice(start, end);
}

/**
 * Stands in for Kubernetes' controllers and Istio's injector: takes the objects that the user applied, and says how
 * those in the cluster change. An edit costs at most one pass over its own namespace.
 */
export class ImpliedCluster {
  readonly #implyProxies: boolean;
  /** The user's objects, and the standard gateway's while it is needed. */
  readonly #applied = new Map<ObjectId, Resource>();
  readonly #namespaces = new Map<string, NamespaceState>();
  readonly #admission = new Admission();
  readonly #serviceIps = new AddressPool(100);
  readonly #podIps = new AddressPool(244);
  readonly #counts = { pods: 0, gatewaysNeeding: 0, ingressGateways: 0 };

  /** Without `implyProxies`, input that has Pods is taken to have all of them. */
  constructor(implyProxies: boolean) {
    this.#implyProxies = implyProxies;
  }

  get #startsPods(): boolean {
    return this.#implyProxies || this.#counts.pods === 0;
  }

  apply(written: Edits): Change[] {
    const startedPods = this.#startsPods;
    for (const [id, resource] of written) {
      this.#count(this.#written(id), -1);
      this.#count(resource, 1);
    }
    const edits = this.#withStandardGateway(written);
    const changes: Change[] = [];
    const stale = new Set(startedPods === this.#startsPods ? [] : this.#namespaces.keys());
    for (const [id, resource] of edits) {
      const sample = resource ?? this.#applied.get(id);
      if (!sample) continue;
      if (resource) this.#applied.set(id, resource);
      else this.#applied.delete(id);
      if (!isLowered(sample)) changes.push(changeOf(id, sample.kind, this.#admission.admit(id, resource)));
      if (isClusterScoped(sample.kind) && sample.kind !== 'Namespace') continue;
      const name = namespaceOf(id);
      const state = this.#namespaces.get(name) ?? { members: new Set() };
      this.#namespaces.set(name, state);
      state.members[resource ? 'add' : 'delete'](id);
      if (isLowered(sample) || !state.lowered || !state.members.size) stale.add(name);
    }
    for (const id of this.#assignAddresses(edits)) stale.add(namespaceOf(id));
    for (const name of stale) this.#lowerAgain(name, changes);
    return changes;
  }

  /** Where the user wrote a field of an object in the cluster. */
  sourceOf(object: ObjectId, path: FieldPath): Origin {
    return (
      this.#namespaces.get(namespaceOf(object))?.lowered?.objects.get(object)?.sourceOf?.(path) ?? { object, path }
    );
  }

  /** What was implied, and what could not be. */
  diagnostics(): Diagnostic[] {
    const lowered = [...this.#namespaces.values()].flatMap((state) => state.lowered ?? []);
    const [gatewayId = ''] = STANDARD_GATEWAY.keys();
    const hasGateway = this.#applied.get(gatewayId) === STANDARD_GATEWAY.get(gatewayId);
    const pods = lowered
      .flatMap(({ impliedPods }) => impliedPods)
      .filter((pod) => !hasGateway || pod !== STANDARD_GATEWAY_PROXY);
    const notices = [
      pods.length ? `implied a running pod for each workload: ${someOf(pods, 12)}` : '',
      hasGateway ? `implied the standard gateway ${STANDARD_GATEWAY_PROXY}, with ports 80 to 8080 and 443 to 8443` : '',
    ];
    return [
      ...lowered.flatMap(({ diagnostics }) => diagnostics),
      ...notices.filter(Boolean).map((message): Diagnostic => ({ code: 'implied', severity: 'info', message })),
    ];
  }

  #written(id: ObjectId): Resource | undefined {
    const resource = this.#applied.get(id);
    return resource === STANDARD_GATEWAY.get(id) ? undefined : resource;
  }

  #count(resource: Resource | undefined, change: number): void {
    if (!resource) return;
    if (resource.kind === 'Pod') this.#counts.pods += change;
    if (needsStandardGateway(resource)) this.#counts.gatewaysNeeding += change;
    if (isIngressGateway(resource)) this.#counts.ingressGateways += change;
  }

  #withStandardGateway(written: Edits): Edits {
    const needed = this.#startsPods && this.#counts.gatewaysNeeding > 0 && this.#counts.ingressGateways === 0;
    const edits = new Map(written);
    for (const [id, standard] of STANDARD_GATEWAY) {
      const wanted = (written.has(id) ? written.get(id) : this.#written(id)) ?? (needed ? standard : undefined);
      if (wanted === this.#applied.get(id)) edits.delete(id);
      else edits.set(id, wanted);
    }
    return edits;
  }

  #assignAddresses(edits: Edits): ObjectId[] {
    const services = new Map<ObjectId, AddressNeed | undefined>();
    const pods = new Map<ObjectId, AddressNeed | undefined>();
    for (const [id, resource] of edits) {
      if (resource && !isLowered(resource)) continue;
      (id.startsWith('Service/') ? services : pods).set(id, resource && needOf(resource));
    }
    return [...this.#serviceIps.update(services), ...this.#podIps.update(pods)];
  }

  #lowerAgain(name: string, changes: Change[]): void {
    const state = this.#namespaces.get(name) ?? { members: new Set() };
    const before = state.lowered?.objects;
    const inputs = [...state.members].flatMap((id) => this.#applied.get(id) ?? []);
    const addressOf = (id: ObjectId): string | undefined =>
      this.#serviceIps.addressOf(id) ?? this.#podIps.addressOf(id);
    state.lowered = inputs.length
      ? lowerNamespace(name, inputs, { startsPods: this.#startsPods, addressOf })
      : undefined;
    if (!state.lowered) this.#namespaces.delete(name);
    const after = state.lowered?.objects;
    for (const [id, { resource }] of after ?? []) {
      if (!equal(before?.get(id)?.resource, resource)) changes.push(changeOf(id, resource.kind, resource));
    }
    for (const [id, { resource }] of before ?? [])
      if (!after?.has(id)) changes.push(changeOf(id, resource.kind, undefined));
  }
}

function changeOf(id: ObjectId, kind: Kind, resource: Resource | undefined): Change {
  return resource ? { type: 'put', id, kind, resource } : { type: 'delete', id, kind };
}

function needOf(resource: Resource): AddressNeed | undefined {
  const seed = `${resource.metadata.namespace}/${resource.metadata.name}`;
  if (resource.kind === 'Service' && resource.spec.type !== 'ExternalName') {
    return resource.spec.clusterIPs ? { stated: resource.spec.clusterIPs } : { seed };
  }
  if (resource.kind === 'Pod') return resource.status?.podIP ? { stated: [resource.status.podIP] } : { seed };
  return isWorkload(resource) ? { seed } : undefined;
}
