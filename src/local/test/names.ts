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

type Filter = { readonly name?: string };

/** Whether a filter in Envoy's config is one that a name means. `recorded` gives the same filter with its origins. */
export function filterTest(model: Model, name: string): (filter: Filter, recorded: () => Filter) => boolean {
  const maker = envoyFilterNamed(model, name);
  if (!maker) return (filter) => filter.name === name;
  const values = JSON.stringify(maker.spec.configPatches?.map(({ patch }) => patch?.value) ?? []);
  // Origins are slow to get, so they are asked only for a name that it has, and once for a filter that proxies share.
  const answers = new WeakMap<Filter, boolean>();
  return (filter, recorded) => {
    if (filter.name === name || !values.includes(JSON.stringify(filter.name ?? null))) return filter.name === name;
    const isMade = answers.get(filter) ?? fieldOrigins(recorded(), 'name').some(({ object }) => object === idOf(maker));
    answers.set(filter, isMade);
    return isMade;
  };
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
