import { byIdentity, byPair, isLong } from '../base/cached.ts';
import { flattened, unique } from '../base/collections.ts';
import type { Listener } from '../envoy/types.ts';
import { addressKey } from './address.ts';
import { FingerprintSet, fingerprinter } from './fingerprints.ts';
import { type Problem, quoted } from './problem.ts';

/** A problem that only a whole list shows, with the name of the later resource. */
export interface SetProblem extends Problem {
  readonly name: string;
}

type Named = { readonly name?: string };
type Parts<Resource> = readonly (readonly Resource[])[];

/** A resource whose key an earlier one has. */
interface Clash {
  readonly earlier: Named;
  readonly later: Named;
}

function clashesAmong<Resource extends Named>(
  resources: readonly Resource[],
  keysOf: (resource: Resource) => readonly string[],
): Clash[] {
  const owners = new Map<string, Resource>();
  const clashes: Clash[] = [];
  for (const resource of resources) {
    for (const key of keysOf(resource)) {
      const earlier = owners.get(key);
      if (earlier) clashes.push({ earlier, later: resource });
      else owners.set(key, resource);
    }
  }
  return clashes;
}

/**
 * Finds resources that share a key. Proxies share their large parts, so each of those is indexed once and each pair of
 * them is compared once. The few small parts of a proxy's own are not worth an index.
 */
function clashFinder<Resource extends Named>(
  keysOf: (resource: Resource) => readonly string[],
): (parts: Parts<Resource>) => Clash[] {
  type Part = readonly Resource[];
  const printsOf = fingerprinter(keysOf);
  const indexOf = byIdentity((part: Part) => new FingerprintSet(printsOf(part)));
  const mayOverlap = byPair((first: Part, second: Part) => indexOf(first).mayHaveAny(printsOf(second)));
  const mayClash = (parts: Parts<Resource>): boolean => {
    const large = parts.filter(isLong);
    const own = parts.filter((part) => !isLong(part)).map((part) => printsOf(part)[0] ?? []);
    const all = flattened(own);
    return (
      new Set(all).size < all.length ||
      large.some(
        (part, at) =>
          indexOf(part).mayRepeat ||
          indexOf(part).mayHaveAny(own) ||
          large.slice(0, at).some((earlier) => mayOverlap(earlier, part)),
      )
    );
  };
  return (parts) => (mayClash(parts) ? clashesAmong(parts.flat(), keysOf) : []);
}

const nameClashes = clashFinder(({ name = '' }: Named) => [name]);

const addressClashes = clashFinder(
  ({ address, additionalAddresses = [], bindToPort = true, apiListener }: Listener) => {
    const keys = [address, ...additionalAddresses.map((more) => more.address)].flatMap((one) => {
      const socket = one?.socketAddress;
      // The system gives each listener that binds to port 0 a port of its own.
      if (!socket || apiListener || (bindToPort && !socket.portValue)) return [];
      return [
        [socket.protocol, addressKey(socket.address ?? ''), socket.portValue, socket.networkNamespaceFilepath].join(
          ' ',
        ),
      ];
    });
    return unique(keys);
  },
);

export function verifyNames(
  kind: 'listener' | 'cluster' | 'extension config',
  parts: Parts<Named>,
): readonly SetProblem[] {
  return nameClashes(parts).map(({ later: { name = '' } }) => ({
    code: 'duplicate-name',
    message: `two ${kind}s are named ${quoted(name)}`,
    path: ['name'],
    name,
  }));
}

export function verifyListenerSet(parts: Parts<Listener>): readonly SetProblem[] {
  const addresses = addressClashes(parts)
    .filter(({ earlier, later }) => earlier.name !== later.name)
    .map(({ earlier, later: { name = '' } }) => ({
      code: 'duplicate-address',
      message: `the listeners ${quoted(earlier.name ?? '')} and ${quoted(name)} have the same address`,
      path: ['address'],
      name,
    }));
  return [...verifyNames('listener', parts), ...addresses];
}
