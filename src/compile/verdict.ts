import type { Database } from '../base/database.ts';
import type { ObjectId } from '../base/diagnostic.ts';
import { objects, targetOf } from '../mesh/objects.ts';
import { idOf, type Resource } from '../resources/kinds.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import type { Ban } from './bans.ts';
import { type Amendments, AS_STORED, type Draft, draftOf } from './draft.ts';
import { faultsBeyond, isCrash } from './fault.ts';
import { guardsFor } from './guards.ts';
import type { Version } from './history.ts';
import { type Culprit, findCulprits } from './isolate.ts';
import type { Ledger } from './ledger.ts';
import { selectsProxy } from './refusals.ts';
import type { Standing } from './standing.ts';
import { acceptedVersion, type Inquiry } from './suspects.ts';
import { isFilter, type Rollback, type Worlds } from './worlds.ts';

/** An object whose latest version a proxy does not get. */
export interface Withheld {
  readonly id: ObjectId;
  /** The latest version, or what could be read of it. */
  readonly resource: Resource;
  readonly cause:
    | { readonly type: 'refused'; readonly message: string }
    | { readonly type: 'invalid'; readonly culprit: Culprit }
    | { readonly type: 'rejected'; readonly ban: Ban; readonly certain: boolean };
  readonly instead: 'earlier version' | 'nothing' | 'refusal';
}

/** What a proxy gets, and why that is not simply the latest of everything. */
export interface Verdict {
  readonly draft: Draft;
  /** Where and how `draft` was compiled. */
  readonly db: Database;
  readonly amendments: Amendments;
  readonly rollback: Rollback;
  readonly culprits: readonly Culprit[];
  readonly withheld: readonly Withheld[];
  readonly inquiry: Inquiry;
}

export interface Subject {
  readonly identity: ProxyIdentity;
  readonly workload: string;
  readonly peers: string;
}

const NO_ROLLBACK: Rollback = new Map();
const NONE: readonly never[] = [];

/** Decides, for one proxy at a time, which objects to withhold. */
export class Judge {
  readonly #worlds: Worlds;
  readonly #ledger: Ledger;
  /** The versions, of objects other than EnvoyFilters, that were found at fault for some proxy. */
  readonly #known = new Map<ObjectId, Version>();

  constructor(worlds: Worlds, ledger: Ledger) {
    this.#worlds = worlds;
    this.#ledger = ledger;
  }

  latest(identity: ProxyIdentity): Draft {
    return draftOf(this.#worlds.latest, identity, AS_STORED);
  }

  inquiry(identity: ProxyIdentity, standing: Standing | undefined, latest = this.latest(identity)): Inquiry {
    const attempt = (rollback: Rollback): Draft => {
      const { db, substitutes } = this.#worlds.trial(rollback);
      return draftOf(db, identity, substitutes.length ? { substitutes } : AS_STORED);
    };
    return {
      history: this.#ledger.history,
      standing,
      latest,
      oldestAllowed: (id) => this.#ledger.oldestAllowed(id, standing),
      attempt,
    };
  }

  /** Throws if compiling fails whatever is withheld, unless there is a `previous` config to stay with. */
  decide(subject: Subject, previous?: Verdict, latest = this.latest(subject.identity)): Verdict {
    const verdict = this.#weigh(subject, previous, latest);
    const crash = verdict.draft.faults.find(isCrash);
    if (!crash) return verdict;
    if (!previous) throw new Error(`cannot compile ${subject.identity.id}: ${crash.message}`);
    return { ...previous, draft: { ...previous.draft, faults: [crash] } };
  }

  #weigh({ identity, workload, peers }: Subject, previous: Verdict | undefined, latest: Draft): Verdict {
    const { history } = this.#ledger;
    const inquiry = this.inquiry(identity, this.#ledger.standingOf(workload), latest);
    const bans = this.#ledger.bansOf(peers);
    const banned = bans?.inForce(history) ?? NONE;
    const asStored = {
      draft: latest,
      db: this.#worlds.latest,
      amendments: AS_STORED,
      rollback: NO_ROLLBACK,
      culprits: NONE,
      withheld: NONE,
      inquiry,
    };
    if (!banned.length && !latest.faults.length && !latest.selection.refusals.length) return asStored;

    const forced: Rollback = new Map(banned.map(({ id, fallback }) => [id, history.at(id, fallback)]));
    const culprits = this.#culprits(inquiry, forced, previous);
    if (!targetOf(this.#worlds.latest).withholdInvalid) return { ...asStored, culprits };

    const rollback = withCulprits(forced, culprits);
    const { db, substitutes } = this.#worlds.resolve(rollback);
    const withhold = (resource: Resource, cause: Withheld['cause']): Withheld => {
      const id = idOf(resource);
      const inForce = rollback.has(id) ? rollback.get(id)?.resource : objects(resource.kind).get(db, id);
      return { id, resource, cause, instead: this.#instead(inquiry, resource, inForce) };
    };
    const all = [
      ...latest.selection.refusals.map(({ partial, errors }) =>
        withhold(partial, { type: 'refused', message: errors[0]?.message ?? '' }),
      ),
      ...culprits.map((culprit) => withhold(culprit.latest.resource, { type: 'invalid', culprit })),
      ...banned.map((ban) =>
        withhold((history.latest(ban.id) as Version).resource, {
          type: 'rejected',
          ban,
          certain: !!bans?.certain.includes(ban),
        }),
      ),
    ];
    const guards = all.flatMap(({ resource, instead }) => (instead === 'refusal' ? guardsFor(resource) : []));
    const amendments = {
      substitutes: substitutes.length ? substitutes : undefined,
      guards: guards.length ? guards : undefined,
    };
    return { draft: draftOf(db, identity, amendments), db, amendments, rollback, culprits, withheld: all, inquiry };
  }

  #culprits(inquiry: Inquiry, banned: Rollback, previous: Verdict | undefined): readonly Culprit[] {
    const { faults } = inquiry.attempt(banned);
    if (!faults.length) return [];
    const { history } = inquiry;
    // While a fault lasts, most changes have nothing to do with it.
    const stillHolds = ({ id, latest, faults: brought }: Culprit): boolean =>
      history.latest(id) === latest && !banned.has(id) && !faultsBeyond(brought, faults).length;
    if (previous?.culprits.every(stillHolds)) {
      const left = inquiry.attempt(withCulprits(banned, previous.culprits)).faults;
      if (!faultsBeyond(left, previous.draft.faults).length) return previous.culprits;
    }

    for (const [id, version] of this.#known) if (history.latest(id) !== version) this.#known.delete(id);
    const culprits = findCulprits({ ...inquiry, banned, known: [...this.#known.keys()] }, faults);
    for (const { id, latest } of culprits) if (!isFilter(id)) this.#known.set(id, latest);
    return culprits;
  }

  /** A workload that was served without an object goes on without it. Any other must not, if it could authenticate. */
  #instead(inquiry: Inquiry, withheld: Resource, inForce: Resource | undefined): Withheld['instead'] {
    const id = idOf(withheld);
    const selects = (resource: Resource | undefined): boolean =>
      selectsProxy(this.#worlds.latest, resource, inquiry.latest.selection.proxy);
    if (!selects(withheld)) return inForce ? 'earlier version' : 'nothing';
    if (selects(inForce)) return 'earlier version';
    const { standing } = inquiry;
    const servedWithout =
      standing && !standing.refusing.includes(id) && !selects(acceptedVersion(inquiry, id)?.resource);
    return servedWithout || !guardsFor(withheld).length ? 'nothing' : 'refusal';
  }
}

function withCulprits(rollback: Rollback, culprits: readonly Culprit[]): Rollback {
  return new Map([...rollback, ...culprits.map(({ id, fallback }) => [id, fallback] as const)]);
}
