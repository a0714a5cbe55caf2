// The compiler without a server or an Envoy: files go in as text, and proxies answer as the test tells them to.
import type { DatabaseMode } from '../../src/base/database.ts';
import type { TargetName } from '../../src/base/target.ts';
import { type Compiled, Compiler, type Watch } from '../../src/compile/compiler.ts';
import type { ProxyConfig } from '../../src/compile/proxy-config.ts';
import { InputSet } from '../../src/sources/input-set.ts';
import type { ProxyIdentity } from '../../src/view/identity.ts';
import { deployment, gateway, istio, type Manifest, service, to, toYaml } from './manifests.ts';

export const GATEWAY = 'istio-ingressgateway.istio-system';
export const MANAGER = 'envoy.filters.network.http_connection_manager';
export const ROUTER = 'envoy.filters.http.router';

interface Options {
  target?: TargetName;
  mode?: DatabaseMode;
  record?: unknown;
}

type Objection = (config: ProxyConfig) => { type: keyof ProxyConfig; message: string } | undefined;

/** A connected proxy. It accepts each config, unless `objects` to it. */
export class FakeProxy {
  compiled!: Compiled;
  heard = 0;
  rejections = 0;
  readonly watch: Watch;
  #answered = 0;

  constructor(
    compiler: Compiler,
    identity: ProxyIdentity,
    readonly objects?: Objection,
  ) {
    this.watch = compiler.watch(identity, (compiled) => {
      this.compiled = compiled;
      this.heard++;
    });
  }

  get config() {
    return this.compiled.config;
  }

  /** Returns whether there was anything to answer. */
  answer() {
    if (this.#answered === this.heard) return false;
    this.#answered = this.heard;
    const { config } = this;
    const objection = this.objects?.(config);
    if (objection) this.rejections++;
    if (objection) this.watch.reject({ config, ...objection });
    else this.watch.accept(config);
    return true;
  }
}

export class TestMesh {
  readonly compiler: Compiler;
  readonly inputs: InputSet;
  readonly #files = new Set<string>();
  readonly #connected: FakeProxy[] = [];

  constructor(files: Record<string, Manifest>, { target = 'glassmesh', mode, record }: Options = {}) {
    this.compiler = new Compiler({ target, mode, record });
    this.inputs = new InputSet({ target });
    this.save(files);
  }

  /** Saves or deletes files in one step, and lets the proxies answer. */
  save(files: Record<string, Manifest | undefined>) {
    const versions = Object.entries(files).map(([name, manifest]) => {
      this.#files.add(name);
      return [name, manifest === undefined ? undefined : this.inputs.read({ name, text: toYaml(manifest) })] as const;
    });
    this.compiler.apply(this.inputs.apply(new Map(versions), [...this.#files]).changes);
    this.#settle();
  }

  /** A pod is `NAME.NAMESPACE`, or `NAME` in `default`. */
  identity(pod: string): ProxyIdentity {
    const identity = this.compiler.proxies().find(({ id }) => id === pod || id === `${pod}.default`);
    if (!identity) throw new Error(`no proxy is called ${pod}`);
    return identity;
  }

  /** Another pod of the same workload. */
  replica(pod: string): ProxyIdentity {
    const { name, namespace, labels, ...rest } = this.identity(pod);
    const own = { ...labels, 'pod-template-hash': 'b' };
    return { ...rest, id: `${name}-b.${namespace}`, name: `${name}-b`, namespace, labels: own };
  }

  compile(pod: string) {
    return this.compiler.compile(this.identity(pod));
  }

  connect(pod: string | ProxyIdentity, objects?: Objection) {
    const proxy = new FakeProxy(this.compiler, typeof pod === 'string' ? this.identity(pod) : pod, objects);
    this.#connected.push(proxy);
    this.#settle();
    return proxy;
  }

  #settle() {
    for (let round = 0; round < 100; round++) if (!this.#connected.filter((proxy) => proxy.answer()).length) return;
    throw new Error('the proxies are still being sent configs after 100 rounds');
  }
}

export const typed = (type: string, fields: object = {}) => ({
  '@type': `type.googleapis.com/envoy.extensions.${type}`,
  ...fields,
});

export const lua = (name: string, source = '-- nothing') => ({
  name,
  typed_config: typed('filters.http.lua.v3.Lua', { default_source_code: { inline_string: source } }),
});

export const patch = (applyTo: string, operation: string, match: object = {}, value?: object, more = {}) => ({
  applyTo,
  match,
  patch: { operation, value, ...more },
});

/** The match of an HTTP filter. */
export const besides = (name: string, context = 'GATEWAY', listener = {}) => ({
  context,
  listener: { ...listener, filterChain: { filter: { name: MANAGER, subFilter: { name } } } },
});

/** An EnvoyFilter for the whole mesh. */
export const envoyFilter = (name: string, configPatches: object[], spec = {}, metadata = {}) =>
  istio('EnvoyFilter', name, { configPatches, ...spec }, { namespace: 'istio-system', ...metadata });

/** The first connection manager of a listener. */
export function managerOf({ listeners }: ProxyConfig, name = '0.0.0.0_8080') {
  const chains = listeners.flat().find((listener) => listener.name === name)?.filterChains ?? [];
  return chains.flatMap(({ filters = [] }) => filters).find((filter) => filter.name === MANAGER)?.typedConfig;
}

/** The HTTP filters that patches added, and the router. */
export const addedFilters = (config: ProxyConfig, listener?: string): string[] =>
  managerOf(config, listener)
    .httpFilters.map(({ name }) => name)
    .filter((name) => name === ROUTER || !/^(envoy|istio)\.|alpn/.test(name));

export const flatten = (config: ProxyConfig) =>
  JSON.parse(JSON.stringify(Object.fromEntries(Object.entries(config).map(([type, parts]) => [type, parts.flat()]))));

export const mentions = (config: unknown, text: string) => JSON.stringify(config).includes(text);

/** A gateway on port 80, and the sidecar `web`, whose Service leads from port 80 to 8080. */
export const shop = [
  gateway([{ port: { number: 80, name: 'http', protocol: 'HTTP' }, hosts: ['shop.example'] }]),
  istio('VirtualService', 'shop', {
    hosts: ['shop.example'],
    gateways: ['edge'],
    http: [
      { name: 'moved', match: [{ uri: { prefix: '/old' } }], redirect: { uri: '/' } },
      { name: 'main', route: [to('web')] },
    ],
  }),
  service('web', {}, {}, { ports: [{ name: 'http', port: 80, targetPort: 8080 }] }),
  deployment('web'),
];

/** One proxy of `shop` under these patches. By default the target is istiod, from which nothing is withheld. */
export function patched(pod: string, patches: object[], options: Options = {}) {
  const mesh = new TestMesh({ shop, filter: envoyFilter('test', patches) }, { target: 'istio', ...options });
  const { config, diagnostics, outcomes } = mesh.compile(pod);
  const named = (type: keyof ProxyConfig, name: string) => config[type].flat().find((each) => each.name === name);
  return { config, diagnostics, named, outcomes: outcomes(), results: outcomes().map(({ outcome }) => outcome) };
}
