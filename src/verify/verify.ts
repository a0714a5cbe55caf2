// What Envoy would reject, found without running Envoy or the user's code. Whatever is reported here, Envoy refuses.
import type { Field } from '../envoy/schema.ts';
import type {
  Any,
  Bootstrap,
  Cluster,
  ClusterLoadAssignment,
  EnvoyTypeName,
  Listener,
  RouteConfiguration,
  TypedExtensionConfig,
} from '../envoy/types.ts';
import { Catalog, type Extensions, HTTP_FILTERS, LISTENER_FILTERS, NETWORK_FILTERS } from './catalog.ts';
import { MESSAGE_CHECKS, UNUSED_FIELDS } from './checks.ts';
import { EXTENSION_POINTS } from './extension-points.ts';
import { type Extension, ExtensionChecker } from './extensions.ts';
import { both, byIdentity, type Problems } from './problem.ts';
import { type Check, Walker } from './walker.ts';

export type { Extensions } from './catalog.ts';
export type { Problem } from './problem.ts';
export { type SetProblem, verifyListenerSet, verifyNames } from './sets.ts';

const rulesOnly = new Walker();

/** The checks for one build of Envoy, with their results so far. */
class Verifier {
  readonly #walker: Walker;
  readonly #extensions: ExtensionChecker;

  constructor(extensions: Extensions) {
    this.#walker = new Walker({
      message: (typeName) => MESSAGE_CHECKS[typeName as EnvoyTypeName],
      field: (typeName, field) => this.#fieldCheck(typeName, field),
    });
    this.#extensions = new ExtensionChecker(new Catalog(extensions), this.#walker);
  }

  resource(typeName: EnvoyTypeName, value: object): Problems {
    return this.#walker.cachedCheckOf(typeName)(value as never);
  }

  /** Only the filter that asks for it says which kind it is. */
  readonly extensionConfig = byIdentity((config: TypedExtensionConfig) =>
    this.#extensionCheck('envoy.config.core.v3.TypedExtensionConfig', [
      HTTP_FILTERS,
      NETWORK_FILTERS,
      LISTENER_FILTERS,
      'envoy.filters.http.upstream',
      'envoy.filters.udp.session',
      'envoy.filters.upstream_network',
    ])(config as never),
  );

  #extensionCheck(typeName: string, categories: readonly string[]): Check {
    const fields = this.#walker.checkOf(typeName);
    return (extension: Extension) =>
      both(fields(extension as never), this.#extensions.extension(extension, categories));
  }

  #fieldCheck(typeName: string, field: Field): Check | undefined {
    const id = `${typeName}.${field.name}`;
    if (UNUSED_FIELDS.has(id)) return rulesOnly.checkOf(field.type);
    if (field.name === 'typed_per_filter_config') return (config: Any) => this.#extensions.perRoute(config);
    if (field.name === 'typed_extension_protocol_options')
      return (config: Any) => this.#extensions.protocolOptions(config);
    const categories = EXTENSION_POINTS.get(id);
    return categories && this.#extensionCheck(field.type, categories);
  }
}

const forUnknownBuild = new Verifier(undefined);
const forStock = new Verifier('stock');
const forList = byIdentity((extensions: readonly string[]) => new Verifier(extensions));

/** Results are kept by the identity of the resource, of its parts, and of the list of extensions. */
function verifierFor(extensions: Extensions): Verifier {
  return extensions === undefined ? forUnknownBuild : extensions === 'stock' ? forStock : forList(extensions);
}

export const verifyListener = (listener: Listener, extensions: Extensions): Problems =>
  verifierFor(extensions).resource('envoy.config.listener.v3.Listener', listener);

export const verifyRouteConfiguration = (routes: RouteConfiguration, extensions: Extensions): Problems =>
  verifierFor(extensions).resource('envoy.config.route.v3.RouteConfiguration', routes);

export const verifyCluster = (cluster: Cluster, extensions: Extensions): Problems =>
  verifierFor(extensions).resource('envoy.config.cluster.v3.Cluster', cluster);

export const verifyEndpoints = (assignment: ClusterLoadAssignment): Problems =>
  forUnknownBuild.resource('envoy.config.endpoint.v3.ClusterLoadAssignment', assignment);

export const verifyExtensionConfig = (config: TypedExtensionConfig, extensions: Extensions): Problems =>
  verifierFor(extensions).extensionConfig(config);

export const verifyBootstrap = (bootstrap: Bootstrap, extensions: Extensions): Problems =>
  verifierFor(extensions).resource('envoy.config.bootstrap.v3.Bootstrap', bootstrap);
