import { unique } from '../../base/collections.ts';
import type { Database } from '../../base/database.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import { type Compiled, Compiler } from '../../compile/compiler.ts';
import type { ProxyConfig } from '../../compile/proxy-config.ts';
import type { Explanation } from '../../inspect/explain/explanation.ts';
import { explainFilters } from '../../inspect/explain/filters.ts';
import { findObject, writtenObjects } from '../../inspect/find-object.ts';
import { findOrigin } from '../../inspect/find-origin.ts';
import { findProxies } from '../../inspect/find-proxy.ts';
import { meshSurroundings } from '../../inspect/trace/mesh-surroundings.ts';
import type { Surroundings } from '../../inspect/trace/surroundings.ts';
import { type Trace, trace } from '../../inspect/trace/trace.ts';
import { objects } from '../../mesh/objects.ts';
import type { Inputs } from '../../sources/files.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import type { EnvoyFilter } from '../../view/patch.ts';
import { type PodPlan, planPods } from '../pod-plan.ts';
import { callOf, type Request } from './request.ts';

/** What is known of a mesh before any of it runs. Its config knows its origins. */
export class Model {
  readonly #source = new Compiler({ target: 'glassmesh', mode: 'recording' });
  readonly db: Database = this.#source.db;
  readonly inputs: Inputs;
  readonly namespace: string | undefined;
  readonly proxies: readonly ProxyIdentity[];
  readonly plans: readonly PodPlan[];
  readonly place: Inputs['place'];
  readonly locate: Inputs['locate'];
  readonly #byId: ReadonlyMap<string, ProxyIdentity>;
  readonly #world: Surroundings;
  readonly #compiled = new Map<string, Compiled>();
  #plain: Compiler | undefined;

  constructor(inputs: Inputs, namespace: string | undefined) {
    this.#source.apply(inputs.changes);
    this.inputs = inputs;
    this.namespace = namespace;
    this.place = inputs.place;
    this.locate = inputs.locate;
    this.proxies = this.#source.proxies();
    this.plans = planPods(this.db, true, () => {});
    this.#byId = new Map(this.proxies.map((proxy) => [proxy.id, proxy]));
    this.#world = meshSurroundings(this.#source, this.proxies);
  }

  /** The same mesh without origins, which is many times quicker over all of its proxies. */
  get plain(): Compiler {
    if (this.#plain) return this.#plain;
    this.#plain = new Compiler({ target: 'glassmesh' });
    this.#plain.apply(this.inputs.changes);
    return this.#plain;
  }

  plainConfig(id: string): ProxyConfig {
    return this.plain.compile(this.#byId.get(id) as ProxyIdentity).meshConfig;
  }

  /** What each patch of an EnvoyFilter did on each proxy. */
  explain({ metadata }: EnvoyFilter): Explanation {
    const { plain: source, place, locate } = this;
    const own = writtenObjects(source.db, 'EnvoyFilter').filter(
      (each) => each.metadata.name === metadata.name && each.metadata.namespace === metadata.namespace,
    );
    return explainFilters({ source, proxies: source.proxies(), place, locate }, own);
  }

  compiled(id: string): Compiled {
    const known = this.#compiled.get(id) ?? this.#source.compile(this.#byId.get(id) as ProxyIdentity);
    this.#compiled.set(id, known);
    return known;
  }

  /** The EnvoyFilters as written, the refused ones too. */
  get filters(): EnvoyFilter[] {
    return writtenObjects(this.db, 'EnvoyFilter');
  }

  get hasCommands(): boolean {
    return this.plans.some(({ application }) => application.command);
  }

  filter(id: ObjectId): EnvoyFilter | undefined {
    return objects('EnvoyFilter').get(this.db, id);
  }

  filterNamed(name: string): EnvoyFilter {
    const qualified = /^envoyfilters?\//i.test(name) ? name : `EnvoyFilter/${name}`;
    return findObject(this.db, qualified, this.namespace) as EnvoyFilter;
  }

  /** The proxies that a name fits: as for any command, but a prefix or a workload may mean several, and `*` all. */
  proxiesNamed(name: string): string[] {
    if (name === '*') return [...this.#byId.keys()];
    const found =
      name === 'ingress' ? [findOrigin(this.proxies, name)] : findProxies(this.proxies, name, this.namespace);
    return found.map(({ id }) => id);
  }

  /** The same, with the pods that have no proxy. */
  podsNamed(name: string): string[] {
    if (name === 'ingress') return this.proxiesNamed(name);
    const pods = this.plans.map(
      ({ id, namespace, proxy }) =>
        proxy ?? { id, namespace, name: id.slice(0, -namespace.length - 1), labels: {}, metadata: {} },
    );
    return (name === '*' ? pods : findProxies(pods, name, this.namespace)).map(({ id }) => id);
  }

  /** The pod that `from` means: the first that runs, of those that it fits. */
  caller(name: string): string {
    const named = this.podsNamed(name);
    const plan = this.plans.find(({ id }) => named.includes(id));
    if (plan) return plan.id;
    throw new GlassmeshError('unknown-proxy', `no running pod has the name "${name}"`);
  }

  /** None from a pod without a proxy. */
  trace(request: Request): Trace | undefined {
    const from = this.#byId.get(request.from);
    return from && trace(this.#world, from, callOf(request), this.locate, new Date());
  }

  /** The pods that the config sends a request through and to. */
  wayOf(request: Request): string[] {
    const { steps = [], outcome } = this.trace(request) ?? {};
    return unique([request.from, ...steps.flatMap(({ proxy }) => proxy ?? []), ...(outcome?.destinations ?? [])]);
  }

  /** Whether some object of the input has this very text as a value. */
  mentions(text: string): boolean {
    const quoted = JSON.stringify(text);
    return this.inputs.changes.some((change) => JSON.stringify(change).includes(quoted));
  }
}

/** The same input with other versions of some objects. An object that `from` lacks is left out. */
export function replacing(inputs: Inputs, ids: readonly ObjectId[], from?: Inputs): Inputs {
  const taken = from?.changes.filter(({ id }) => ids.includes(id)) ?? [];
  return { ...inputs, changes: [...inputs.changes.filter(({ id }) => !ids.includes(id)), ...taken] };
}
