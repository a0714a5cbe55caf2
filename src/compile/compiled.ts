import type { LocalPod } from '../adapt/local-pod.ts';
import { unique } from '../base/collections.ts';
import type { Diagnostic, ObjectId } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import type { PatchOutcome } from '../patch/outcome.ts';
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

function keepUnchanged(before: ProxyConfig | undefined, after: ProxyConfig): ProxyConfig {
  if (!before || before === after) return after;
  const types = Object.keys(after) as (keyof ProxyConfig)[];
  const changed = types.filter((type) => !equal(before[type], after[type]));
  return changed.length ? { ...before, ...Object.fromEntries(changed.map((type) => [type, after[type]])) } : before;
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
