import { byIdentity, isLong } from '../base/cached.ts';
import type { Parts } from '../compile/proxy-config.ts';
import { entryOf, type List } from './entry.ts';
import type { ResourceType, XdsForm, XdsResource } from './resource-types.ts';
import { type Pieces, textField } from './wire.ts';

export interface Response {
  readonly nonce: string;
  readonly resources: Parts<XdsResource>;
  /** Delta only. */
  readonly removed: readonly string[];
  /** State of the world only. */
  readonly version: string;
}

/** From this size on, a piece is cheaper to write by itself than to copy. */
const LARGE_BYTES = 1024;
/** A long list is likely to go to many proxies, so one copy saves many writes. */
const LARGE_BYTES_OF_LONG_LIST = 16 * 1024;

function resourceField(form: XdsForm, type: ResourceType, resource: XdsResource): Pieces {
  const { field, anyAt } = entryOf(type, resource);
  return form === 'delta' ? field : field.map((piece, at) => (at ? piece : piece.subarray(anyAt)));
}

export function joinSmall(pieces: Pieces, largeBytes = LARGE_BYTES): Pieces {
  const joined: Uint8Array[] = [];
  let start = 0;
  for (let at = 0; at <= pieces.length; at++) {
    const piece = pieces[at];
    if (piece && piece.length < largeBytes) continue;
    if (at > start)
      joined.push(at === start + 1 ? (pieces[start] as Uint8Array) : Buffer.concat(pieces.slice(start, at)));
    if (piece) joined.push(piece);
    start = at + 1;
  }
  return joined;
}

// Held weakly: a list is sent in a burst to the proxies that share it, and its bytes need not outlive that.
const joinedLists = { delta: new WeakMap<List, WeakRef<Pieces>>(), sotw: new WeakMap<List, WeakRef<Pieces>>() };

function listFields(form: XdsForm, type: ResourceType, list: List): Pieces {
  const fields = (): Pieces => list.flatMap((resource) => resourceField(form, type, resource));
  if (!isLong(list)) return fields();
  let pieces = joinedLists[form].get(list)?.deref();
  if (!pieces) {
    pieces = joinSmall(fields(), LARGE_BYTES_OF_LONG_LIST);
    joinedLists[form].set(list, new WeakRef(pieces));
  }
  return pieces;
}

const responseUrlOf = byIdentity((type: ResourceType) => textField(4, type.url));

/** A DiscoveryResponse or a DeltaDiscoveryResponse, in pieces that other connections share. */
export function encodeResponse(form: XdsForm, type: ResourceType, response: Response): Pieces {
  return [
    ...(response.version ? [textField(1, response.version)] : []),
    ...response.resources.flatMap((list) => listFields(form, type, list)),
    responseUrlOf(type),
    textField(5, response.nonce),
    ...response.removed.map((name) => textField(6, name)),
  ];
}
