import { groupBy, uniqueBy } from '../../base/collections.ts';
import { type Diagnostic, type FieldPath, formatPath, type ObjectId } from '../../base/diagnostic.ts';
import type { PlacedOrigin, PlaceOrigin } from '../../base/origin.ts';
import type { Compiled } from '../../compile/compiled.ts';
import { redactText } from '../../envoy/redact.ts';
import { idOf } from '../../resources/kinds.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import { pathOfPatch } from '../../view/patch.ts';
import { findObject } from '../find-object.ts';
import { type Inspection, type Position, placeOnce, positionOf } from '../inspection.ts';
import { attributor, originsWithin, patchIndexOf } from './attribution.ts';
import { type BlamedType, chooseResources, type NamedResource, type ResourceQuery } from './choose-resources.ts';
import { leavesOf } from './fields.ts';

export interface BlameQuery extends ResourceQuery {
  /** A part of a field's path, in either spelling. */
  readonly field?: string;
  /** Only the fields that this object made. */
  readonly object?: string;
  readonly namespace?: string;
  /** `hide`, for only the fields that some input made. */
  readonly defaults?: string;
}

export interface BlamedField {
  readonly path: FieldPath;
  readonly value: unknown;
  /** What made the value, then other inputs with a part in it or whose value it replaced. None for a default. */
  readonly origins: readonly PlacedOrigin[];
  /** The patches that set it, from the first to the last. */
  readonly patches?: readonly { readonly object: ObjectId; readonly patch: number }[];
}

export interface TouchingPatch extends Position {
  readonly object: ObjectId;
  readonly patch: number;
  readonly change: string;
}

export interface BlamedResource {
  readonly type: BlamedType;
  readonly name: string;
  /** In the order of their objects. Those that only removed something show nowhere else. */
  readonly patches: readonly TouchingPatch[];
  readonly fields: readonly BlamedField[];
}

export interface Blame {
  readonly proxy: string;
  readonly resources: readonly BlamedResource[];
  readonly diagnostics: readonly Diagnostic[];
}

/** An effect names a virtual host or an inline route configuration where it changed one. */
function namesWithin({ name, value }: NamedResource): Set<string | undefined> {
  const { virtualHosts = [] } = value as { virtualHosts?: readonly { name?: string }[] };
  return new Set([name, ...virtualHosts.map((host) => host.name)]);
}

export function patchFinder({ outcomes }: Compiled, place: PlaceOrigin): (resource: NamedResource) => TouchingPatch[] {
  const applied = outcomes().filter(({ outcome }) => outcome === 'applied');
  const targets = applied.map(({ effects = [] }) => groupBy(effects, ({ resource }) => resource));
  return (resource) => {
    if (!applied.length) return [];
    const left = new Set(originsWithin(resource.value).map((origin) => `${origin.object} ${patchIndexOf(origin)}`));
    const names = resource.type === 'endpoint' ? [] : [...namesWithin(resource)];
    return applied
      .filter(
        ({ object, patch }, at) =>
          left.has(`${object} ${patch}`) || names.some((name) => name && targets[at]?.has(name)),
      )
      .map(({ object, patch, reason }) => ({
        object,
        patch,
        change: redactText(reason),
        ...positionOf(place, object, pathOfPatch(patch)),
      }));
  };
}

function chainOf(origins: readonly PlacedOrigin[]): BlamedField['patches'] {
  const patches = origins.flatMap((origin) => {
    const patch = patchIndexOf(origin);
    return patch === undefined ? [] : { object: origin.object, patch };
  });
  return patches.length ? uniqueBy(patches, ({ object, patch }) => `${object} ${patch}`).reverse() : undefined;
}

const loosePath = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[_"\]]/g, '')
    .replaceAll('[', '.');

/** One proxy's config, with what made each field. The source must record origins. */
export function blameProxy(inspection: Inspection, proxy: ProxyIdentity, query: BlameQuery): Blame {
  const { source, locate } = inspection;
  const place = placeOnce(inspection.place);
  const object = query.object === undefined ? undefined : idOf(findObject(source.db, query.object, query.namespace));
  const compiled = source.compile(proxy);
  const attribute = attributor(source.db, place);
  const patchesOn = patchFinder(compiled, place);
  const wanted = query.field && loosePath(query.field);
  const resources = chooseResources(compiled.meshConfig, proxy.id, query).flatMap((resource): BlamedResource[] => {
    const fields = leavesOf(resource.value).flatMap(({ path, value, heritage }): BlamedField[] => {
      if (wanted && !loosePath(formatPath(path)).includes(wanted)) return [];
      const origins = attribute(value, heritage);
      const isWanted = object ? origins.some((each) => each.object === object) : origins.length || !query.defaults;
      return isWanted ? [{ path, value, origins, patches: chainOf(origins) }] : [];
    });
    return fields.length
      ? [{ type: resource.type, name: redactText(resource.name), patches: patchesOn(resource), fields }]
      : [];
  });
  return { proxy: proxy.id, resources, diagnostics: compiled.diagnostics.map((each) => locate(each)) };
}
