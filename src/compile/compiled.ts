import type { LocalPod } from '../adapt/local-pod.ts';
import { cached } from '../base/cached.ts';
import { unique } from '../base/collections.ts';
import type { Database } from '../base/database.ts';
import type { Diagnostic, ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import type { PatchOutcome } from '../patch/outcome.ts';
import type { ResourceType } from './fault.ts';
import { localizeConfig } from './localize.ts';
import type { ProxyConfig } from './proxy-config.ts';
import { diagnosticsOf, outcomesOf } from './report.ts';
import type { Verdict } from './verdict.ts';

/** What the compiler says about one proxy. */
export interface Compiled {
  /** What to send. It is the same object while it is unchanged, and so is each of its types. */
  readonly config: ProxyConfig;
  /** `config` with the mesh's own addresses. They differ only for a proxy that `up` runs. */
  readonly meshConfig: ProxyConfig;
  /** Not located. Proxies with the same trouble have the same code, object and message. */
  readonly diagnostics: readonly Diagnostic[];
  readonly withheld: readonly ObjectId[];
  outcomes(): readonly PatchOutcome[];
}

/** A list from another database is equal only in depth. Proxies share lists, so that is found out once. */
const compared = cached('compare lists', (_db, a: readonly object[], b: readonly object[]) => ({ same: equal(a, b) }));

function keepUnchanged(db: Database, before: ProxyConfig | undefined, after: ProxyConfig): ProxyConfig {
  if (!before || before === after) return after;
  const sameList = (a: readonly object[], b: readonly object[] = []): boolean =>
    a === b || (a.length === b.length && compared(db, a, b).same);
  const changed = (Object.keys(after) as ResourceType[]).filter(
    (type) =>
      before[type].length !== after[type].length || !before[type].every((list, at) => sameList(list, after[type][at])),
  );
  return changed.length ? { ...before, ...Object.fromEntries(changed.map((type) => [type, after[type]])) } : before;
}

export function compiledFrom(verdict: Verdict, pod: LocalPod | undefined, previous?: Compiled): Compiled {
  const meshConfig = keepUnchanged(verdict.db, previous?.meshConfig, verdict.draft.config);
  return {
    config: pod ? keepUnchanged(verdict.db, previous?.config, localizeConfig(verdict.db, meshConfig, pod)) : meshConfig,
    meshConfig,
    diagnostics: diagnosticsOf(verdict),
    withheld: unique(verdict.withheld.map(({ id }) => id)),
    outcomes: () => outcomesOf(verdict),
  };
}
