import { byIdentity, byPair, isLong } from '../base/cached.ts';
import { unique } from '../base/collections.ts';
import type { Listener } from '../envoy/types.ts';
import { addressKey } from './address.ts';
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

/**
 * Finds resources that share a key. Proxies share their large parts, so each part is indexed once and each pair of
 * parts is compared once, from its smaller side.
 */
function clashFinder<Resource extends Named>(
  keysOf: (resource: Resource) => readonly string[],
): (parts: Parts<Resource>) => Clash[] {
  type Part = readonly Resource[];
  const indexOf = byIdentity((part: Part) => {
    const owners = new Map<string, Resource>();
    const clashes: Clash[] = [];
    for (const resource of part) {
      for (const key of keysOf(resource)) {
        const earlier = owners.get(key);
        if (earlier) clashes.push({ earlier, later: resource });
        else owners.set(key, resource);
      }
    }
    return { owners, clashes };
  });
  const between = byPair((first: Part, second: Part): Clash[] => {
    const [a, b] = [indexOf(first).owners, indexOf(second).owners];
    const shared = [...(a.size < b.size ? a : b).keys()].filter((key) => a.has(key) && b.has(key));
    return shared.map((key) => ({ earlier: a.get(key) as Resource, later: b.get(key) as Resource }));
  });
  const findAll = (parts: Parts<Resource>): Clash[] =>
    parts.flatMap((part, at) => [
      ...parts.slice(0, at).flatMap((earlier) => between(earlier, part)),
      ...indexOf(part).clashes,
    ]);
  // Each proxy has a few small parts of its own, which are not worth an index.
  const mayClash = (parts: Parts<Resource>): boolean => {
    const large = parts.filter(isLong);
    const seen = new Set<string>();
    const isTaken = (key: string): boolean =>
      seen.size === seen.add(key).size || large.some((part) => indexOf(part).owners.has(key));
    return (
      findAll(large).length > 0 ||
      parts.some((part) => !isLong(part) && part.some((resource) => keysOf(resource).some(isTaken)))
    );
  };
  return (parts) => (mayClash(parts) ? findAll(parts) : []);
}

const nameClashes = clashFinder(({ name = '' }: Named) => [name]);

const addressClashes = clashFinder(
  byIdentity(({ address, additionalAddresses = [], bindToPort = true, apiListener }: Listener) => {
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
  }),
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
