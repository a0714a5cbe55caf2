import { sameItems } from '../base/collections.ts';
import type { Parts } from '../compile/proxy-config.ts';
import { framed } from './grpc-stream.ts';
import type { ResourceType, XdsForm, XdsResource } from './resource-types.ts';
import { encodeResponse, type Response } from './response.ts';

export interface Push extends Response {
  /** What is new to the proxy. A state-of-the-world response may repeat more. */
  readonly fresh: Parts<XdsResource>;
}

type Content = Omit<Push, 'nonce'>;

export interface FramedPush {
  readonly push: Push;
  readonly frames: readonly Uint8Array[];
}

const sameLists = (a: Parts<XdsResource>, b: Parts<XdsResource>): boolean =>
  a === b || (a.length === b.length && a.every((list, at) => list === b[at] || sameItems(list, b[at] ?? [])));

const isSame = (push: Push, { fresh, resources, removed, version }: Content): boolean =>
  push.version === version &&
  sameLists(push.fresh, fresh) &&
  sameLists(push.resources, resources) &&
  sameItems(push.removed, removed);

let nonces = 0;

/** The proxies that a change concerns are sent it one after another, so the last of each type is worth keeping. */
const latest = { delta: new Map<ResourceType, FramedPush>(), sotw: new Map<ResourceType, FramedPush>() };

/** Equal proxies share a push, with its nonce and its bytes. The nonces of a stream only ever rise. */
export function pushOf(form: XdsForm, type: ResourceType, content: Content, lastNonce: string): FramedPush {
  const known = latest[form].get(type);
  if (known && Number(known.push.nonce) > Number(lastNonce) && isSame(known.push, content)) return known;
  const push = { ...content, nonce: String(++nonces) };
  const made = { push, frames: framed(encodeResponse(form, type, push)) };
  if (type.kind !== 'secrets') latest[form].set(type, made);
  return made;
}
