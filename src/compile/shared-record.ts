// The part of the ledger that replicas share. Each counts its own revisions, so here a version goes by its content.
import { hash } from 'node:crypto';
import { byIdentity } from '../base/cached.ts';
import type { Database } from '../base/database.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import { SETTINGS_ID } from '../mesh/settings.ts';
import { type Change, idOf, type Resource } from '../resources/kinds.ts';
import type { Rejection } from './bans.ts';
import { BEGINNING, type History, type Version } from './history.ts';
import type { Ledger } from './ledger.ts';
import { isPolicy, refusals } from './refusals.ts';
import { isFilter } from './worlds.ts';

/**
 * JSON texts by `TYPE NAME`. Each stands alone, so replicas that know different things never undo each other's.
 * - `object ID`: the version that workloads have, unless they hold another. See `lastAccepted`.
 * - `workload KEY`: it has been served, and what is withheld from it.
 * - `bans PEERS`: what their Envoy rejected.
 * - `version DIGEST`: a version that one of the last two names.
 */
export type Facts = ReadonlyMap<string, string>;

/** `null` is no version at all. */
type Digest = string | null;

interface WorkloadFact {
  readonly held: Readonly<Record<ObjectId, Digest>>;
  readonly refusing: readonly ObjectId[];
}

interface BanFact extends Rejection {
  readonly id: ObjectId;
  readonly banned: Digest;
  readonly fallback: Digest;
}

const textOf = byIdentity((resource: Resource) => JSON.stringify(resource));
const digestOf = byIdentity((resource: Resource) => hash('sha256', textOf(resource)).slice(0, 32));
const SERVED = JSON.stringify({ held: {}, refusing: [] } satisfies WorkloadFact);

const isAlwaysKept = (id: ObjectId, resource: Resource): boolean => id === SETTINGS_ID || isPolicy(resource);

/**
 * Kept for every object whose loss would refuse traffic or change the whole mesh, since it may go bad while no replica
 * runs. Any other object is kept only once it is withheld, so that a route edit writes nothing.
 */
function lastAccepted(id: ObjectId, versions: readonly Version[], isRefused: boolean): Version | undefined {
  const latest = versions.at(-1);
  if (isFilter(id)) return versions.findLast(({ proven }) => proven) ?? (isRefused ? latest : undefined);
  return latest && (isRefused || isAlwaysKept(id, latest.resource)) ? latest : undefined;
}

/** Asked before the change is applied. Most edits, such as those of routes, concern no fact. */
export function mayChangeFacts(db: Database, ledger: Ledger, change: Change): boolean {
  if (change.type !== 'put' || ledger.hasBans || refusals.get(db, change.id)) return true;
  return isFilter(change.id) || isAlwaysKept(change.id, change.resource);
}

export function factsOf(ledger: Ledger, refused: ReadonlySet<ObjectId>): Facts {
  const { history } = ledger;
  const facts = new Map<string, string>();
  const refer = (id: ObjectId, revision: number): Digest => {
    const resource = history.at(id, revision)?.resource;
    if (resource) facts.set(`version ${digestOf(resource)}`, textOf(resource));
    return resource ? digestOf(resource) : null;
  };
  for (const [id, versions] of history.objects) {
    const version = lastAccepted(id, versions, refused.has(id));
    if (version) facts.set(`object ${id}`, `{"proven":${!!version.proven},"resource":${textOf(version.resource)}}`);
  }
  for (const [workload, { held, refusing }] of ledger.standings) {
    const digests = Object.entries(held).flatMap(([id, at]) => (history.latest(id) ? [[id, refer(id, at)]] : []));
    const isPlain = !digests.length && !refusing.length;
    facts.set(
      `workload ${workload}`,
      isPlain ? SERVED : JSON.stringify({ held: Object.fromEntries(digests), refusing }),
    );
  }
  for (const [peers, bans] of ledger.certainBans()) {
    const shared = bans.map(
      ({ revision, fallback, ...ban }): BanFact => ({
        ...ban,
        banned: refer(ban.id, revision),
        fallback: refer(ban.id, fallback),
      }),
    );
    facts.set(`bans ${peers}`, JSON.stringify(shared));
  }
  return facts;
}

/** The version with this content. One that this replica never saw goes before those that it did see. */
function adopt(history: History, resource: Resource, isLoaded: boolean): Version | undefined {
  const id = idOf(resource);
  const versions = history.versions(id);
  const [oldest] = versions;
  const isOfAnother = oldest
    ? oldest.resource.metadata.creationTimestamp !== resource.metadata.creationTimestamp
    : isLoaded;
  if (isOfAnother) return undefined;
  const known = versions.findLast((version) => equal(version.resource, resource));
  if (known) return known;
  const version = { revision: oldest ? oldest.revision / 2 : history.revision, resource };
  history.objects.set(id, [version, ...versions]);
  return version;
}

interface Lesson {
  readonly facts: Facts;
  /** Those that are new to this replica. */
  readonly keys: readonly string[];
  /** Whether the compiler has had its input. If not, all that is in the facts is older than that. */
  readonly isLoaded: boolean;
}

export function learn(ledger: Ledger, { facts, keys, isLoaded }: Lesson): void {
  const { history } = ledger;
  history.revision ||= BEGINNING + 1;
  const each = <Fact>(type: string): [name: string, fact: Fact][] =>
    keys.flatMap((key) => {
      const text = key.startsWith(`${type} `) && facts.get(key);
      return text ? [[key.slice(type.length + 1), JSON.parse(text)]] : [];
    });
  const revisions = new Map<Digest, number>();
  const revisionOf = (digest: Digest): number => {
    const text = !revisions.has(digest) && facts.get(`version ${digest}`);
    if (text) revisions.set(digest, adopt(history, JSON.parse(text), isLoaded)?.revision ?? BEGINNING);
    return revisions.get(digest) ?? BEGINNING;
  };

  for (const [, { resource, proven }] of each<Omit<Version, 'revision'>>('object')) {
    const version = adopt(history, resource, isLoaded);
    if (version && proven) version.proven = true;
  }
  for (const [workload, fact] of each<WorkloadFact>('workload')) {
    const held = Object.fromEntries(Object.entries(fact.held).map(([id, digest]) => [id, revisionOf(digest)]));
    ledger.accept(workload, { revision: history.revision, held, refusing: fact.refusing });
  }
  // A ban is on the latest version, which is not here before the input is.
  for (const [peers, shared] of isLoaded ? each<BanFact[]>('bans') : []) {
    ledger.openBans(peers).certain = shared.map(({ banned, fallback, ...ban }) => ({
      ...ban,
      revision: revisionOf(banned),
      fallback: revisionOf(fallback),
    }));
  }
}
