import { outcomeOf } from '../../../patch/outcome.ts';
import { atMiss } from '../misses.ts';
import type { Rule } from '../rule.ts';
import { atPatch } from '../survey.ts';
import { viewsOf } from '../views.ts';
import { listIds, listOf, titleOf } from '../words.ts';
import { standInFor } from './proxy-mismatch.ts';

export const changedByUpgrade: Rule = {
  code: 'changed-by-upgrade',
  severity: 'warning',
  explanation: `With --proxy-version, a patch stops or starts applying once the proxies run that version. The cause is its
    own proxyVersion, or that of a patch that it builds on. Widen the regex, or add a copy of the patch for the new
    version, before the upgrade. A patch that starts, or that another one takes over from, is only info.`,
  *check(survey) {
    const { db, options, identities, runs } = survey;
    if (!options.proxyVersion) return;
    const today = viewsOf(db, identities);
    for (const { patch, applied } of runs) {
      const before = today
        .filter(({ draft }) => outcomeOf(draft.trace, patch).outcome === 'applied')
        .flatMap(({ proxies }) => proxies);
      const after = applied.flatMap(({ proxies }) => proxies);
      const [had, has] = [before, after].map((proxies) => new Set(proxies.map(({ id }) => id)));
      const [losing, gaining] = [before.filter(({ id }) => !has?.has(id)), after.filter(({ id }) => !had?.has(id))];
      const regex = patch.match.proxy?.proxyVersion;
      const why = regex ? `its proxyVersion is ${regex}` : 'it builds on a patch with a proxyVersion';
      if (losing.length) {
        const standIn = standInFor(survey, patch);
        yield {
          ...atMiss(patch, 'proxy.proxyVersion'),
          severity: standIn ? 'info' : 'warning',
          message: `${titleOf(patch)} stops applying to ${listIds(losing)} when they go from ${listOf(losing.map(({ metadata }) => metadata.ISTIO_VERSION ?? '?'))} to ${options.proxyVersion}: ${why}${standIn ? `; ${titleOf(standIn)} takes over` : ''}`,
          help: standIn
            ? 'remove it after the upgrade'
            : `before the upgrade, widen that proxyVersion to cover ${options.proxyVersion}, or add a copy of the patch for it`,
        };
      } else if (gaining.length) {
        yield {
          ...atPatch(patch, 'match', 'proxy', 'proxyVersion'),
          severity: 'info',
          message: `${titleOf(patch)} starts applying to ${listIds(gaining)} at ${options.proxyVersion}: ${why}`,
          help: 'check that this is meant',
        };
      }
    }
  },
};
