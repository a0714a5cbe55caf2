import { stockExtensions } from '../../generated/envoy/stock-extensions.ts';
import { typeNameOf } from '../envoy/any.ts';
import type { Any } from '../envoy/json.ts';

/**
 * What a proxy was built with: the names and config types that it reported, or `stock` for Envoy's own build.
 * Nothing stands for a build that is not known, such as Istio's.
 */
export type Extensions = readonly string[] | 'stock' | undefined;

export const HTTP_FILTERS = 'envoy.filters.http';
export const NETWORK_FILTERS = 'envoy.filters.network';
export const LISTENER_FILTERS = 'envoy.filters.listener';

const TYPED_STRUCTS = new Set(['udpa.type.v1.TypedStruct', 'xds.type.v3.TypedStruct']);

export const isTypedStruct = (config: Any): boolean => TYPED_STRUCTS.has(typeNameOf(config['@type'] ?? ''));

/** The type by which Envoy finds an extension. Its name plays no part. */
export function configTypeOf(config: Any | undefined): string {
  const url = config && isTypedStruct(config) ? config.typeUrl : config?.['@type'];
  return typeNameOf((url as string | undefined) ?? '');
}

/** `http.lua` for a type under `envoy.extensions.filters.http.lua`. */
export const folderOf = (typeName: string): string =>
  /^envoy\.extensions\.filters\.(\w+\.\w+)/.exec(typeName)?.[1] ?? '';

/** The config types of the stock extension that takes a type, by category. An HTTP filter may have two. */
type Homes = ReadonlyMap<string, readonly string[]>;

let homesByType: Map<string, Map<string, readonly string[]>> | undefined;

export function stockHomesOf(typeName: string): Homes | undefined {
  if (!homesByType) {
    homesByType = new Map();
    for (const [category, extensions] of Object.entries(stockExtensions)) {
      for (const types of extensions.map((extension) => extension.split(' '))) {
        for (const type of types) homesByType.set(type, (homesByType.get(type) ?? new Map()).set(category, types));
      }
    }
  }
  return homesByType.get(typeName);
}

/** Knows which extensions a proxy cannot have. What it is not sure of, it lets pass. */
export class Catalog {
  readonly #isBuiltIn: (typeName: string) => boolean;
  /** Whether an extension that is not lacking is certain to be there. */
  readonly isComplete: boolean;

  constructor(extensions: Extensions) {
    const reported = new Set(extensions === 'stock' ? [] : extensions);
    // A list of names alone says nothing about types.
    const listsTypes = reported.has('envoy.extensions.filters.http.router.v3.Router');
    this.isComplete = extensions === 'stock' || listsTypes;
    if (extensions === 'stock') this.#isBuiltIn = (typeName) => stockHomesOf(typeName) !== undefined;
    else this.#isBuiltIn = (typeName) => !listsTypes || reported.has(typeName);
  }

  /** Why the proxy has no extension in one of `categories` for this type, in words that follow the type. */
  lack(typeName: string, categories: readonly string[]): string | undefined {
    if (!this.#isBuiltIn(typeName) || isRetired(typeName)) {
      return isRetired(typeName) ? "belongs to Envoy's v2 API, which has been removed" : 'is not built into this Envoy';
    }
    const homes = stockHomesOf(typeName);
    if (!homes || categories.some((category) => homes.has(category))) return undefined;
    return `is not among the ${categories.join(' or ')} extensions`;
  }
}

const isRetired = (typeName: string): boolean =>
  typeName.startsWith('envoy.config.') && /\.v2(alpha\d?)?\./.test(typeName) && !stockHomesOf(typeName);
