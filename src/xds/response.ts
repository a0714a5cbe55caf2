import { byIdentity, isLong } from '../base/cached.ts';
import { flattened } from '../base/collections.ts';
import type { Parts } from '../compile/proxy-config.ts';
import { entryOf, type List } from './entry.ts';
import { joinSmall, LARGE_BYTES, type Piece, type Pieces, partOf } from './pieces.ts';
import type { ResourceType, XdsForm, XdsResource } from './resource-types.ts';
import { textField } from './wire.ts';

export interface Response {
  readonly nonce: string;
  readonly resources: Parts<XdsResource>;
  /** Delta only. */
  readonly removed: readonly string[];
  /** State of the world only. */
  readonly version: string;
}

function fieldsOf(form: XdsForm, type: ResourceType, list: List): Pieces {
  const pieces: Piece[] = [];
  for (const resource of list) {
    const { field, anyAt } = entryOf(type, resource);
    for (let at = 0; at < field.length; at++) {
      const piece = field[at] as Piece;
      pieces.push(form === 'delta' || at ? piece : partOf(piece, anyAt));
    }
  }
  return pieces;
}

// A long list is likely to go to many proxies, so one copy saves many writes.
// Held weakly: a list is sent in a burst to the proxies that share it, and its bytes need not outlive that.
const joinedLists = { delta: new WeakMap<List, WeakRef<Pieces>>(), sotw: new WeakMap<List, WeakRef<Pieces>>() };

function joinedFieldsOf(form: XdsForm, type: ResourceType, list: List): Pieces {
  let pieces = joinedLists[form].get(list)?.deref();
  if (!pieces) {
    pieces = joinSmall(fieldsOf(form, type, list), LARGE_BYTES);
    joinedLists[form].set(list, new WeakRef(pieces));
  }
  return pieces;
}

const responseUrlOf = byIdentity((type: ResourceType) => textField(4, type.url));

/** A DiscoveryResponse or a DeltaDiscoveryResponse, in pieces that other connections share. */
export function encodeResponse(form: XdsForm, type: ResourceType, response: Response): Pieces {
  const parts: Pieces[] = response.version ? [[textField(1, response.version)]] : [];
  for (const list of response.resources) parts.push((isLong(list) ? joinedFieldsOf : fieldsOf)(form, type, list));
  const trailer = [responseUrlOf(type), textField(5, response.nonce)];
  for (const name of response.removed) trailer.push(textField(6, name));
  return flattened([...parts, trailer]);
}
