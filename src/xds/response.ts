import { byIdentity, isLong } from '../base/cached.ts';
import { flattened } from '../base/collections.ts';
import type { Parts } from '../compile/proxy-config.ts';
import { entryOf, type List } from './entry.ts';
import { joinSmall, LARGE_BYTES, type Pieces, partOf } from './pieces.ts';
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

function resourceField(form: XdsForm, type: ResourceType, resource: XdsResource): Pieces {
  const { field, anyAt } = entryOf(type, resource);
  return form === 'delta' ? field : field.map((piece, at) => (at ? piece : partOf(piece, anyAt)));
}

// A long list is likely to go to many proxies, so one copy saves many writes.
// Held weakly: a list is sent in a burst to the proxies that share it, and its bytes need not outlive that.
const joinedLists = { delta: new WeakMap<List, WeakRef<Pieces>>(), sotw: new WeakMap<List, WeakRef<Pieces>>() };

function listFields(form: XdsForm, type: ResourceType, list: List): Pieces {
  const fields = (): Pieces => flattened(list.map((resource) => resourceField(form, type, resource)));
  if (!isLong(list)) return fields();
  let pieces = joinedLists[form].get(list)?.deref();
  if (!pieces) {
    pieces = joinSmall(fields(), LARGE_BYTES);
    joinedLists[form].set(list, new WeakRef(pieces));
  }
  return pieces;
}

const responseUrlOf = byIdentity((type: ResourceType) => textField(4, type.url));

/** A DiscoveryResponse or a DeltaDiscoveryResponse, in pieces that other connections share. */
export function encodeResponse(form: XdsForm, type: ResourceType, response: Response): Pieces {
  return [
    ...(response.version ? [textField(1, response.version)] : []),
    ...flattened(response.resources.map((list) => listFields(form, type, list))),
    responseUrlOf(type),
    textField(5, response.nonce),
    ...response.removed.map((name) => textField(6, name)),
  ];
}
