import type { LocalPod } from '../adapt/local-pod.ts';
import { byLastCall, byLongList } from '../base/cached.ts';
import { unique } from '../base/collections.ts';
import type { Diagnostic, ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import type { PatchOutcome } from '../patch/outcome.ts';
import { localizeConfig } from './localize.ts';
import { CONFIG_TYPES, type Parts, type ProxyConfig } from './proxy-config.ts';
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

/** Gives the earlier parts if the later are no different. One for each type, since the next proxy mostly has the same. */
const keeper = (): (<Resource extends object>(before: Parts<Resource>, after: Parts<Resource>) => Parts<Resource>) => {
  const areSame = byLastCall(sameParts);
  return (before, after) => (before === after || areSame(before, after) ? before : after);
};

const keep = {
  listeners: keeper(),
  routes: keeper(),
  clusters: keeper(),
  endpoints: keeper(),
  extensionConfigs: keeper(),
};

function keepUnchanged(before: ProxyConfig | undefined, after: ProxyConfig): ProxyConfig {
  if (!before) return after;
  const config = {
    listeners: keep.listeners(before.listeners, after.listeners),
    routes: keep.routes(before.routes, after.routes),
    clusters: keep.clusters(before.clusters, after.clusters),
    endpoints: keep.endpoints(before.endpoints, after.endpoints),
    extensionConfigs: keep.extensionConfigs(before.extensionConfigs, after.extensionConfigs),
  };
  return CONFIG_TYPES.every((type) => config[type] === before[type]) ? before : config;
}

/** A change to routes or endpoints mostly leaves them so. */
export const hasSameOutcomes = (a: Verdict, b: Verdict): boolean =>
  a.draft.trace === b.draft.trace && a.draft.selection === b.draft.selection && a.withheld === b.withheld;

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
