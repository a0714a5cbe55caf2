// The seam for filters. To teach `trace` one, add a model under its config's type to HTTP_MODELS or NETWORK_MODELS.
import { implementationOf, OBSERVERS } from '../../adapt/stand-ins.ts';
import type { Source } from '../../base/origin.ts';
import { typeNameOf, unpack } from '../../envoy/any.ts';
import { envoySchema } from '../../envoy/envoy-schema.ts';
import type { Fields } from '../../envoy/json.ts';
import type { Any } from '../../envoy/types.ts';
import { readTypedStruct } from '../../verify/typed-struct.ts';
import { close, findNamed, type Hop, reply, step } from './hop.ts';
import { after, chance, cite, type Way } from './way.ts';

export interface FilterCall<Config = Fields> {
  /** The connection, with the peer's identity in `terminated`, and the request. */
  readonly hop: Hop;
  readonly config: Config;
  /** For an HTTP filter, its settings on the route, the virtual host and so on, the most specific first. */
  readonly overrides: readonly Any[];
}

/** What a filter does with a request. A model returns none if it lets the request pass as it is. */
export interface Decision {
  /** Follows the filter's name. */
  readonly says?: string;
  /** The part of its config that decided. */
  readonly source?: Source;
  /** It answers with this status, or for 0 closes the connection. */
  readonly status?: number;
  /** Of the requests, how many it answers; by default all. */
  readonly share?: number;
  /** What the filters after it see. */
  readonly changes?: Partial<Pick<Hop, 'request' | 'metadata' | 'cluster' | 'announcesHttp'>>;
  /** It clears the route cache, so the route is chosen again. */
  readonly reroutes?: boolean;
  /** What it does cannot be predicted. The trace goes on as if it did nothing. */
  readonly uncertain?: boolean;
}

export type FilterModel<Config = never> = (call: FilterCall<Config>) => Decision | undefined;

/** By the full name of the config's type. */
export type FilterModels = Readonly<Record<string, FilterModel>>;

export const passes: FilterModel = () => undefined;

export interface NamedFilter {
  readonly name?: string;
  readonly typedConfig?: Any;
  readonly configDiscovery?: { readonly defaultConfig?: Any };
}

/** A config out of the TypedStruct that may hold it. */
export function unwrap(config: Any): Any {
  const struct = unpack(config, 'udpa.type.v1.TypedStruct') ?? unpack(config, 'xds.type.v3.TypedStruct');
  if (!struct?.typeUrl) return config;
  const typeName = typeNameOf(struct.typeUrl);
  return {
    '@type': struct.typeUrl,
    ...(envoySchema.find(typeName) && readTypedStruct(typeName, struct.value ?? {}).value),
  };
}

/** A filter's config, wherever it is kept. None if it is to be discovered and the proxy has not got it. */
export function configOf(hop: Hop, filter: NamedFilter): Any | undefined {
  const { name = '', typedConfig, configDiscovery } = filter;
  if (!configDiscovery) return unwrap(typedConfig ?? { '@type': name });
  const discovered = findNamed(hop.config.extensionConfigs, name)?.typedConfig ?? configDiscovery.defaultConfig;
  return discovered && unwrap(discovered);
}

export function decide(
  models: FilterModels,
  hop: Hop,
  config: Any,
  overrides: readonly Any[] = [],
): Decision | undefined {
  const type = implementationOf({ typedConfig: config });
  if (OBSERVERS.has(type)) return undefined;
  if (Object.hasOwn(models, type)) return models[type]?.({ hop, config: config as never, overrides });
  return { says: `(${type.split('.').at(-1)}) is not evaluated, and may change the result`, uncertain: true };
}

const PASSED = 'passes ';

/** Shows a decision as a step, and goes on with the requests that the filter does not answer. */
export function follow(hop: Hop, filter: NamedFilter, decision: Decision | undefined, next: (hop: Hop) => Way): Way {
  const { says, source, status, share = 1, changes, uncertain } = decision ?? {};
  const origins = cite(source, filter, filter.typedConfig);
  const message = says ? `${filter.name} ${says}` : `${PASSED}${filter.name}`;
  const goOn = (): Way => next({ ...hop, ...changes });
  if (status !== undefined) {
    const stop = (): Way =>
      status ? reply(hop, status, 'filter', message, origins) : close(hop, 'filter', message, origins);
    return chance(share, stop, () => after([step(hop, 'filter', `${PASSED}${filter.name}`, origins)], goOn()));
  }
  const way = goOn();
  const [following, ...rest] = way.steps;
  // Istio's own filters, where they do nothing, share one step.
  const isIdle = !says && !origins.length;
  if (isIdle && following?.message.startsWith(PASSED) && !following.origins?.length) {
    return {
      ...way,
      steps: [{ ...following, message: `${message}, ${following.message.slice(PASSED.length)}` }, ...rest],
    };
  }
  return after([step(hop, 'filter', message, origins, uncertain ? 'uncertain' : undefined)], way);
}
