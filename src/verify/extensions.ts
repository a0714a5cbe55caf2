import { byIdentity } from '../base/cached.ts';
import { unpack } from '../envoy/any.ts';
import { encodePayload } from '../envoy/encode.ts';
import { envoySchema } from '../envoy/envoy-schema.ts';
import type { Any } from '../envoy/json.ts';
import type { HttpFilter } from '../envoy/types.ts';
import { isWellKnown } from '../envoy/well-known.ts';
import { type Catalog, configTypeOf, folderOf, HTTP_FILTERS, isTypedStruct, stockHomesOf } from './catalog.ts';
import { each, NONE, type Problems, problem, quoted, shortName, under } from './problem.ts';
import { readTypedStruct } from './typed-struct.ts';
import type { Walker } from './walker.ts';

/** A filter, a transport socket, a logger or the like. */
export type Extension = Pick<HttpFilter, 'name' | 'typedConfig' | 'configDiscovery' | 'isOptional'>;

const WITHOUT_ROUTE_CONFIG = new Set(
  [
    'cache',
    'gcp_authn',
    'grpc_http1_bridge',
    'grpc_stats',
    'grpc_web',
    'ip_tagging',
    'original_src',
    'router',
    'wasm',
  ].map((name) => `http.${name}`),
);

const isPerRoute = (typeName: string): boolean => /PerRoute|Override$|\.CorsPolicy$/.test(typeName);

/** Finds the extension that a typed config is for, as Envoy would, and checks the config as that extension would. */
export class ExtensionChecker {
  readonly #catalog: Catalog;
  readonly #walker: Walker;
  readonly #structs = byIdentity((_: Any) => new Map<string, Problems>());

  constructor(catalog: Catalog, walker: Walker) {
    this.#catalog = catalog;
    this.#walker = walker;
  }

  extension(
    { name = '', typedConfig, configDiscovery, isOptional }: Extension,
    categories: readonly string[],
  ): Problems {
    if (configDiscovery)
      return categories[0] === HTTP_FILTERS ? under(this.#discovery(configDiscovery), 'configDiscovery') : NONE;
    const lack = this.#lack(name, typedConfig, categories);
    if (lack.length > 0) return isOptional ? NONE : under(lack, 'typedConfig');
    // An optional extension that the proxy turns out not to have is skipped unread.
    if (isOptional && !this.#catalog.isComplete) return NONE;
    return under(this.#config(typedConfig as Any, false), 'typedConfig');
  }

  /** A value of `typed_per_filter_config`. */
  perRoute(config: Any): Problems {
    const wrapper = unpack(config, 'envoy.config.route.v3.FilterConfig');
    if (!wrapper) return this.#perRouteConfig(config, false);
    if (wrapper.disabled) return NONE;
    if (!wrapper.config) return problem('empty-type', 'a FilterConfig needs a config, unless it is disabled');
    // An empty config only turns on a filter that is off by default.
    if (!wrapper.config['@type']) return NONE;
    return under(this.#perRouteConfig(wrapper.config, wrapper.isOptional), 'config');
  }

  /** A value of `typed_extension_protocol_options`, which Envoy reads as the type that its key stands for. */
  protocolOptions(config: Any, key: string | undefined): Problems {
    return configTypeOf(config) === key ? this.#config(config, false) : NONE;
  }

  #discovery({
    typeUrls,
    defaultConfig,
    applyDefaultConfigWithoutWarming,
  }: NonNullable<Extension['configDiscovery']>): Problems {
    if (applyDefaultConfigWithoutWarming && !defaultConfig) {
      return problem('field-rule', 'apply_default_config_without_warming needs a default_config', 'defaultConfig');
    }
    return under(
      each(typeUrls, (url) => this.#lack('', { '@type': url }, [HTTP_FILTERS])),
      'typeUrls',
    );
  }

  #perRouteConfig(config: Any, isOptional: boolean | undefined): Problems {
    const lack = this.#lack('', config, [HTTP_FILTERS]);
    if (lack.length > 0) return isOptional ? NONE : lack;
    const typeName = configTypeOf(config);
    if (WITHOUT_ROUTE_CONFIG.has(folderOf(typeName))) {
      return isOptional
        ? NONE
        : problem('wrong-type', `the filter of type ${typeName} takes no config on a route or virtual host`);
    }
    return isOptional && !this.#catalog.isComplete ? NONE : this.#config(config, true);
  }

  #lack(name: string, config: Any | undefined, categories: readonly string[]): Problems {
    const typeName = configTypeOf(config);
    const subject = (): string => (name ? `the extension ${quoted(name)}` : 'an extension');
    if (!typeName) {
      const missing = config?.['@type'] ? 'a TypedStruct without a type_url' : 'no typed config';
      return problem('empty-type', `${subject()} has ${missing}, and Envoy finds extensions by their type alone`);
    }
    const lack = this.#catalog.lack(typeName, categories);
    return lack ? problem('unknown-type', `${subject()} has the type ${typeName}, which ${lack}`) : NONE;
  }

  #config(config: Any, onRoute: boolean): Problems {
    const typeName = configTypeOf(config);
    const homes = stockHomesOf(typeName);
    // How another build reads a config is not known.
    if (!homes || !envoySchema.find(typeName) || isWellKnown(typeName)) return NONE;
    const types = homes.get(HTTP_FILTERS) ?? [];
    const wanted = (types.length > 1 && types.find((type) => isPerRoute(type) === onRoute)) || typeName;
    if (isTypedStruct(config)) return under(this.#struct(config, wanted), 'value');
    if (wanted === typeName) return this.#walker.cachedCheckOf(typeName)(config as never);
    // Envoy does not unpack a config that has no bytes, so its type does not matter.
    if (encodePayload(config).length === 0) return this.#walker.checkOf(wanted)({} as never);
    const place = onRoute ? 'on a route or virtual host' : 'in a filter chain';
    return problem('wrong-type', `${place}, this filter takes ${wanted} and not ${shortName(typeName)}`);
  }

  #struct(config: Any, typeName: string): Problems {
    const results = this.#structs(config);
    let problems = results.get(typeName);
    if (!problems) {
      const { value, errors } = readTypedStruct(typeName, config.value ?? {});
      problems = errors.length > 0 ? errors : this.#walker.checkOf(typeName)(value as never);
      results.set(typeName, problems);
    }
    return problems;
  }
}
