import type { LocalPod } from '../adapt/local-pod.ts';
import { byLongList } from '../base/cached.ts';
import { unique } from '../base/collections.ts';
import type { Diagnostic, ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import type { PatchOutcome } from '../patch/outcome.ts';
import type { ResourceType } from './fault.ts';
import { localizeConfig } from './localize.ts';
import type { Parts, ProxyConfig } from './proxy-config.ts';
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
const equalLists = byLongList((a: readonly object[], b: readonly object[]) => equal(a, b));

const sameParts = (a: Parts<object>, b: Parts<object>): boolean =>
  a.length === b.length && a.every((list, at) => list === b[at] || equalLists(list, b[at] ?? []));

function keepUnchanged(before: ProxyConfig | undefined, after: ProxyConfig): ProxyConfig {
  if (!before) return after;
  let config = after;
  let isChanged = false;
  for (const type of Object.keys(after) as ResourceType[]) {
    if (before[type] === after[type]) continue;
    if (sameParts(before[type], after[type])) config = { ...config, [type]: before[type] };
    else isChanged = true;
  }
  return isChanged ? config : before;
}

export function compiledFrom(verdict: Verdict, pod: LocalPod | undefined, previous?: Compiled): Compiled {
  const meshConfig = keepUnchanged(previous?.meshConfig, verdict.draft.config);
  return {
    config: pod ? keepUnchanged(previous?.config, localizeConfig(verdict.db, meshConfig, pod)) : meshConfig,
    meshConfig,
    diagnostics: diagnosticsOf(verdict),
    withheld: unique(verdict.withheld.map(({ id }) => id)),
    outcomes: () => outcomesOf(verdict),
  };
}
