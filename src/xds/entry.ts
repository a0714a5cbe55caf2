import { hash } from 'node:crypto';
import { byIdentity } from '../base/cached.ts';
import type { Parts } from '../compile/proxy-config.ts';
import { encode } from '../envoy/encode.ts';
import { byPair } from './memo.ts';
import type { Names } from './names.ts';
import { nameOf, type ResourceType, type XdsResource } from './resource-types.ts';

/** Resources that are sent together. What is worked out about a list is shared by every connection that has it. */
export type List = readonly XdsResource[];

/** A resource as it goes on the wire. */
export interface Entry {
  readonly body: Uint8Array;
  /** A hash of the content, so that every replica, and this one after a restart, gives it the same version. */
  readonly version: string;
}

const entries = new WeakMap<XdsResource, Entry>();

export function entryOf(type: ResourceType, resource: XdsResource): Entry {
  let entry = entries.get(resource);
  if (!entry) {
    const body = encode(type.message, resource);
    entry = { body, version: hash('sha256', body, 'buffer').toString('hex', 0, 8) };
    entries.set(resource, entry);
  }
  return entry;
}

const indexOf = byIdentity((list: List) => new Map(list.map((resource) => [nameOf(resource), resource])));

export function findResource(parts: Parts<XdsResource>, name: string): XdsResource | undefined {
  for (const list of parts) {
    const resource = indexOf(list).get(name);
    if (resource) return resource;
  }
  return undefined;
}

/** The list itself if all of it is wanted, so that it stays shared. */
export function filterList(list: List, wanted: (resource: XdsResource) => boolean): List {
  const kept = list.filter(wanted);
  return kept.length === list.length ? list : kept;
}

export const select = byPair((list: List, names: Names) => filterList(list, (resource) => names.has(nameOf(resource))));

export const omit = byPair((list: List, names: Names) => filterList(list, (resource) => !names.has(nameOf(resource))));

export function countOf(parts: Parts<XdsResource>): number {
  return parts.reduce((count, list) => count + list.length, 0);
}

const sumOf = byPair((type: ResourceType, list: List) =>
  list.reduce((sum, resource) => sum + BigInt(`0x${entryOf(type, resource).version}`), 0n),
);

/** The version of a whole set of resources, whatever their order and however they are split into lists. */
export function versionOf(type: ResourceType, parts: Parts<XdsResource>): string {
  const sum = parts.reduce((total, list) => total + sumOf(type, list), 0n);
  return BigInt.asUintN(64, sum).toString(16);
}
