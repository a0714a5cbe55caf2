// What the names in a test mean. One that means nothing is an error, or a check for its absence could never fail.
import { GlassmeshError } from '../../base/error.ts';
import { fieldOrigins } from '../../base/origin.ts';
import { idOf } from '../../resources/kinds.ts';
import type { EnvoyFilter } from '../../view/patch.ts';
import type { Model } from '../sandbox/model.ts';

const BUILT_IN = /^(envoy|istio|glassmesh)[._]/;

function orElse<Found>(find: () => Found, isOther: () => boolean): Found | undefined {
  try {
    return find();
  } catch (error) {
    if (error instanceof GlassmeshError && error.code.startsWith('unknown-') && isOther()) return undefined;
    throw error;
  }
}

/** The EnvoyFilter of this name, or none if it is the name of a filter in Envoy. */
export const envoyFilterNamed = (model: Model, name: string): EnvoyFilter | undefined =>
  orElse(
    () => model.filterNamed(name),
    () => BUILT_IN.test(name) || model.mentions(name),
  );

/** Whether a filter in Envoy's config is one that a name means. */
export function filterTest(model: Model, name: string): (filter: { readonly name?: string }) => boolean {
  const maker = envoyFilterNamed(model, name);
  return (filter) =>
    filter.name === name || (!!maker && fieldOrigins(filter, 'name').some(({ object }) => object === idOf(maker)));
}

/** Pods, or else an outside host: one that the input names, or the one that is `called`. */
export function backendsNamed(model: Model, name: string, called: string | undefined): string[] {
  return (
    orElse(
      () => model.podsNamed(name),
      () => name.includes('.') && (name === called || model.mentions(name)),
    ) ?? [name]
  );
}
