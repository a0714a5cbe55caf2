import { byContent } from './by-content.ts';
import { type Names, NO_NAMES } from './names.ts';
import type { XdsForm } from './resource-types.ts';
import { valuesOf, WireMessage } from './wire.ts';

/** A DiscoveryRequest or a DeltaDiscoveryRequest. */
export interface Request {
  /** Still encoded: only a stream's first request needs it. */
  readonly node: Buffer | undefined;
  readonly typeUrl: string;
  readonly nonce: string;
  /** Why the response of that nonce was rejected. */
  readonly error: string | undefined;
  /** State of the world: all that is wanted. Delta: what is wanted from now on as well. */
  readonly names: Names;
  readonly unsubscribe: Names;
  /** What the proxy holds from an earlier stream: one version for the type, or one for each resource. */
  readonly known: string | ReadonlyMap<string, string> | undefined;
}

function namesReader(number: number): (message: WireMessage) => Names {
  const parse = byContent((bytes): Names => new Set(valuesOf(bytes, number).map(String)));
  return (message) => {
    const stretch = message.stretch(number);
    return stretch ? parse(stretch) : NO_NAMES;
  };
}

const readNames = namesReader(3);
const readUnsubscribe = namesReader(4);

const parseVersions = byContent(
  (bytes) =>
    new Map(
      valuesOf(bytes, 5).map((pair) => {
        const entry = new WireMessage(pair);
        return [entry.text(1), entry.text(2)];
      }),
    ),
);

export function parseRequest(form: XdsForm, bytes: Buffer): Request {
  const message = new WireMessage(bytes);
  if (form === 'sotw') {
    return {
      node: message.bytes(2),
      typeUrl: message.text(4),
      nonce: message.text(5),
      error: message.message(6)?.text(2),
      names: readNames(message),
      unsubscribe: NO_NAMES,
      known: message.text(1) || undefined,
    };
  }
  const versions = message.stretch(5);
  return {
    node: message.bytes(1),
    typeUrl: message.text(2),
    nonce: message.text(6),
    error: message.message(7)?.text(2),
    names: readNames(message),
    unsubscribe: readUnsubscribe(message),
    known: versions && parseVersions(versions),
  };
}
