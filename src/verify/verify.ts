// What Envoy would reject, found without running Envoy or the user's code. Whatever is reported here, Envoy refuses.
import { byIdentity } from '../base/cached.ts';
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
import { Catalog, type Extensions } from './catalog.ts';
import { MESSAGE_CHECKS, UNUSED_FIELDS } from './checks.ts';
import { checkEndpointIps } from './cluster.ts';
import { DISCOVERED_CATEGORIES, EXTENSION_POINTS } from './extension-points.ts';
import { type Extension, ExtensionChecker } from './extensions.ts';
import { both, type Problem, type Problems } from './problem.ts';
import { type Check, type MessageHook, Walker } from './walker.ts';

export type { Extensions } from './catalog.ts';

export { verifyListenerSet, verifyNames } from './sets.ts';

const rulesOnly = new Walker();

function messageHook(typeName: string): MessageHook | undefined {
  const check: Check | undefined = MESSAGE_CHECKS[typeName as EnvoyTypeName];
  const unusedIn: ((value: never) => readonly string[]) | undefined = UNUSED_FIELDS[typeName as EnvoyTypeName];
  if (!check && !unusedIn) return undefined;
  return (value, found) => {
    let problems = found;
    if (unusedIn && found.length > 0) {
      const isUnused = ({ path }: Problem): boolean => unusedIn(value).includes(path[0] as string);
      problems = both(
        found.filter((one) => !isUnused(one)),
        rulesOnly.checkOf(typeName)(value).filter(isUnused),
      );
    }
    return check ? both(problems, check(value)) : problems;
  };
}

/** The checks for one build of Envoy, with their results so far. */
class Verifier {
  readonly #walker: Walker;
  readonly #extensions: ExtensionChecker;

  constructor(extensions: Extensions) {
    this.#walker = new Walker({
      message: messageHook,
      field: (typeName, field) => this.#fieldCheck(typeName, field),
    });
    this.#extensions = new ExtensionChecker(new Catalog(extensions), this.#walker);
  }

  resource(typeName: EnvoyTypeName, value: object): Problems {
    return this.#walker.cachedCheckOf(typeName)(value as never);
  }

  readonly extensionConfig = byIdentity((config: TypedExtensionConfig) =>
    this.#extensionCheck('envoy.config.core.v3.TypedExtensionConfig', DISCOVERED_CATEGORIES)(config as never),
  );

  #extensionCheck(typeName: string, categories: readonly string[]): Check {
    const fields = this.#walker.checkOf(typeName);
    return (extension: Extension) =>
      both(fields(extension as never), this.#extensions.extension(extension, categories));
  }

  #fieldCheck(typeName: string, field: Field): Check | undefined {
    if (field.name === 'typed_per_filter_config') return (config: Any) => this.#extensions.perRoute(config);
    if (field.name === 'typed_extension_protocol_options')
      return (config: Any, key?: string) => this.#extensions.protocolOptions(config, key);
    const categories = EXTENSION_POINTS.get(`${typeName}.${field.name}`);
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

export function verifyListener(listener: Listener, extensions: Extensions): Problems {
  const typeName = 'envoy.config.listener.v3.Listener';
  // Envoy holds an API listener to the field rules and then ignores it.
  if (listener.apiListener) return rulesOnly.cachedCheckOf(typeName)(listener as never);
  return verifierFor(extensions).resource(typeName, listener);
}

export const verifyRouteConfiguration = (routes: RouteConfiguration, extensions: Extensions): Problems =>
  verifierFor(extensions).resource('envoy.config.route.v3.RouteConfiguration', routes);

export const verifyCluster = (cluster: Cluster, extensions: Extensions): Problems =>
  verifierFor(extensions).resource('envoy.config.cluster.v3.Cluster', cluster);

export const verifyEndpoints = byIdentity(
  (assignment: ClusterLoadAssignment): Problems =>
    both(
      rulesOnly.checkOf('envoy.config.endpoint.v3.ClusterLoadAssignment')(assignment as never),
      checkEndpointIps(assignment),
    ),
);

export const verifyExtensionConfig = (config: TypedExtensionConfig, extensions: Extensions): Problems =>
  verifierFor(extensions).extensionConfig(config);

export const verifyBootstrap = (bootstrap: Bootstrap, extensions: Extensions): Problems =>
  verifierFor(extensions).resource('envoy.config.bootstrap.v3.Bootstrap', bootstrap);
