// A withheld object may have been the authentication. A guard refuses the traffic that it would have seen.

import { from } from '../base/origin.ts';
import { any } from '../envoy/any.ts';
import { isObject } from '../envoy/json.ts';
import { camelCase } from '../envoy/schema.ts';
import { idOf, type Resource } from '../resources/kinds.ts';
import { regex } from '../resources/webhook/values.ts';
import type { Match, Patch, WrittenPatch } from '../view/patch.ts';
import { isPolicy } from './refusals.ts';

export const OPTIONAL_ANNOTATION = 'glassmesh/optional';
export const GUARD_NAME = 'glassmesh.withheld';

// Rules without a policy allow nothing.
const DENY = {
  HTTP_FILTER: { name: GUARD_NAME, typedConfig: any('envoy.extensions.filters.http.rbac.v3.RBAC', { rules: {} }) },
  NETWORK_FILTER: {
    name: GUARD_NAME,
    typedConfig: any('envoy.extensions.filters.network.rbac.v3.RBAC', { statPrefix: 'withheld.', rules: {} }),
  },
};

interface Place {
  readonly applyTo: keyof typeof DENY;
  readonly match: Match;
}

/** The patches that stand in for a withheld object. There are none if it cannot have authenticated, or is optional. */
export function guardsFor(resource: Resource): Patch[] {
  if (resource.metadata.annotations?.[OPTIONAL_ANNOTATION] === 'true') return [];
  return placesOf(resource).map(({ applyTo, match }, at) => ({
    object: idOf(resource),
    // Below zero, so that no guard's findings are taken for those of a written patch.
    index: -1 - at,
    applyTo,
    operation: 'INSERT_FIRST',
    match,
    value: from(resource, DENY[applyTo]),
    zeroFields: [],
    unknownFields: [],
  }));
}

function placesOf(resource: Resource): Place[] {
  if (isPolicy(resource) || resource.kind === 'rule') {
    return (['SIDECAR_INBOUND', 'GATEWAY'] as const).map((context) => ({
      applyTo: 'NETWORK_FILTER',
      match: { context },
    }));
  }
  if (resource.kind !== 'EnvoyFilter') return [];
  // With its patches unreadable, nothing tells what it was for.
  const patches = resource.spec.configPatches ?? [
    { match: { context: 'SIDECAR_INBOUND' } },
    { match: { context: 'GATEWAY' } },
  ];
  return patches.flatMap((patch) => {
    const applyTo = levelOfAddedFilter(patch);
    return applyTo ? [{ applyTo, match: withoutAnchors(patch) }] : [];
  });
}

/** A field that could not be read is taken to add a filter. */
function levelOfAddedFilter({ applyTo, patch }: WrittenPatch): Place['applyTo'] | undefined {
  if (patch?.operation === 'REMOVE') return undefined;
  const merges = patch?.operation?.startsWith('MERGE');
  switch (applyTo) {
    case 'HTTP_FILTER':
      return merges ? undefined : 'HTTP_FILTER';
    case 'NETWORK_FILTER':
      if (!merges) return 'NETWORK_FILTER';
      return hasField(patch?.value, ['httpFilters']) ? 'HTTP_FILTER' : undefined;
    case 'LISTENER_FILTER':
      return merges ? undefined : 'NETWORK_FILTER';
    case 'FILTER_CHAIN':
      return hasField(patch?.value, ['filters']) ? 'NETWORK_FILTER' : undefined;
    case 'LISTENER':
      return merges && hasField(patch?.value, ['filters', 'listenerFilters']) ? 'NETWORK_FILTER' : undefined;
    case undefined:
      return 'NETWORK_FILTER';
    default:
      return undefined;
  }
}

function hasField(value: unknown, names: readonly string[]): boolean {
  if (Array.isArray(value)) return value.some((item) => hasField(item, names));
  return (
    isObject(value) &&
    Object.entries(value).some(([key, item]) => names.includes(camelCase(key)) || hasField(item, names))
  );
}

/** A guard goes first in every chain that the patch matches, since the mistake may be in the name of its neighbour. */
function withoutAnchors({ applyTo, match = {} }: WrittenPatch): Match {
  const { context, proxy, listener } = match;
  const readsChain = applyTo === 'HTTP_FILTER' || applyTo === 'NETWORK_FILTER';
  return {
    context,
    proxy: proxy && { ...proxy, proxyVersion: regex(proxy.proxyVersion ?? '') ? undefined : proxy.proxyVersion },
    listener: listener && {
      ...listener,
      filterChain: readsChain ? { ...listener.filterChain, filter: undefined } : undefined,
    },
  };
}
