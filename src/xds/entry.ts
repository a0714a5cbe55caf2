import { hash } from 'node:crypto';
import { byIdentity, byLongList, byPair } from '../base/cached.ts';
import type { Parts } from '../compile/proxy-config.ts';
import { encode } from '../envoy/encode.ts';
import type { FilterChain, Listener, RouteConfiguration, VirtualHost } from '../envoy/types.ts';
import { Writer } from '../envoy/writer.ts';
import type { Names } from './names.ts';
import { concat, forKeeping, type Pieces, sizeOf } from './pieces.ts';
import { nameOf, type ResourceType, type XdsResource } from './resource-types.ts';
import { type Run, runEncoder } from './runs.ts';
import { textField } from './wire.ts';

/** Resources that are sent together. What is worked out about a list is shared by every connection that has it. */
export type List = readonly XdsResource[];

/** A resource as it goes on the wire. */
export interface Entry {
  /** The field of a delta response that holds it: a Resource, which ends with an Any. */
  readonly field: Pieces;
  /** Where that Any starts in the first piece. It is the field of a state-of-the-world response. */
  readonly anyAt: number;
  /** A hash of the content, so that every replica, and this one after a restart, gives it the same version. */
  readonly version: string;
}

const VERSION_LENGTH = 16;

const hostRuns = runEncoder((virtualHosts: readonly VirtualHost[]) =>
  encode('envoy.config.route.v3.RouteConfiguration', { virtualHosts }),
);
const chainRuns = runEncoder((filterChains: readonly FilterChain[]) =>
  encode('envoy.config.listener.v3.Listener', { filterChains }),
);

/** Protobuf takes fields in any order, so the long list may come last. */
function split({ kind }: ResourceType, resource: XdsResource): [own: XdsResource, runs: readonly Run[]] {
  if (kind === 'routes') {
    const { virtualHosts = [], ...own }: RouteConfiguration = resource;
    return [own, hostRuns(virtualHosts)];
  }
  if (kind !== 'listeners') return [resource, []];
  const { filterChains = [], ...own }: Listener = resource;
  return [own, chainRuns(filterChains)];
}

function encodeEntry(type: ResourceType, resource: XdsResource): Entry {
  const [own, runs] = split(type, resource);
  const start = encode(type.message, own);
  const content = runs.length ? concat([start, ...runs.map(({ digests }) => digests)]) : start;
  const version = hash('sha256', content, 'hex').slice(0, VERSION_LENGTH);
  const shared = runs.map(({ fields }) => fields);
  const following = sizeOf(shared);
  const size = start.length + following;
  const resourceStart = writer.reset().delimited(2).open(size);
  writer.delimited(1).text(version);
  writer.delimited(3).text(nameOf(resource));
  const beforeAny = writer.length;
  const anyStart = writer.delimited(2).open(size);
  writer.raw(anyUrlOf(type));
  writer.delimited(2).varint(size);
  writer.raw(start);
  writer.close(anyStart, size, following);
  const anySize = writer.length - beforeAny;
  writer.close(resourceStart, size, following);
  return { field: [forKeeping(writer.copy()), ...shared], anyAt: writer.length - anySize, version };
}

const writer = new Writer();
const anyUrlOf = byIdentity((type: ResourceType) => textField(1, type.url));

const entries = new WeakMap<XdsResource, Entry>();

export function entryOf(type: ResourceType, resource: XdsResource): Entry {
  let entry = entries.get(resource);
  if (!entry) {
    entry = encodeEntry(type, resource);
    entries.set(resource, entry);
  }
  return entry;
}

const indexOf = byIdentity((list: List) => {
  const index = new Map<string, XdsResource>();
  for (const resource of list) index.set(nameOf(resource), resource);
  return index;
});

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

export const select = byLongList((list: List, names: Names) =>
  filterList(list, (resource) => names.has(nameOf(resource))),
);

export const omit = byLongList((list: List, names: Names) =>
  filterList(list, (resource) => !names.has(nameOf(resource))),
);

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
