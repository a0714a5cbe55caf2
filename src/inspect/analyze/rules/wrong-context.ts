import { pickLabels } from '../../../mesh/labels.ts';
import { describeMiss } from '../../../patch/miss.ts';
import { formatLabels } from '../../names.ts';
import { atMiss, totalMisses } from '../misses.ts';
import type { Rule } from '../rule.ts';
import { tryMatch } from '../trial.ts';
import { listOf, proxiesOf, titleOf } from '../words.ts';

const MEANINGS = {
  GATEWAY: 'a gateway',
  SIDECAR_INBOUND: 'requests that the pod receives',
  SIDECAR_OUTBOUND: 'requests that the pod sends',
} as const;

const CONTEXTS = Object.keys(MEANINGS) as (keyof typeof MEANINGS)[];
const VIEWS_TRIED = 3;

export const wrongContext: Rule = {
  code: 'wrong-context',
  severity: 'warning',
  explanation: `A patch names a context that its proxies do not have, or what it matches is in another one. A gateway has
    only GATEWAY. A sidecar has SIDECAR_INBOUND for the requests that its pod receives, and SIDECAR_OUTBOUND for those
    that it sends. Change match.context, or select other pods.`,
  *check(survey) {
    for (const miss of totalMisses(survey)) {
      const { run, patch, condition, views } = miss;
      const { context } = patch.match;
      if (!context || context === 'WAYPOINT' || condition.startsWith('proxy.')) continue;
      const tried = run.results.slice(0, VIEWS_TRIED).map(({ view }) => view);
      const working = CONTEXTS.filter((other) =>
        tried.some((view) => tryMatch(survey.db, run, view, ['context'], other).outcome === 'applied'),
      );
      if (condition !== 'context' && !working.length) continue;
      const choices = (working.length ? working : (miss.found as typeof CONTEXTS)).map(
        (each) => `${each} (${MEANINGS[each]})`,
      );
      const gateway = context === 'GATEWAY' ? survey.proxies.find(({ role }) => role === 'gateway') : undefined;
      const reselect =
        gateway && condition === 'context'
          ? `; or, for the gateway, put the filter in ${gateway.namespace} and select ${formatLabels(pickLabels(gateway.labels, ['istio', 'app'])) || gateway.id}`
          : '';
      const why =
        condition === 'context'
          ? `it selects only ${context === 'GATEWAY' ? 'sidecars' : 'gateways'} (${proxiesOf(views)}), which have ${listOf(miss.found)}`
          : `there, ${describeMiss(miss)}. It does match in ${listOf(working)} on ${proxiesOf(tried)}`;
      yield {
        ...atMiss(patch, 'context'),
        message: `${titleOf(patch)} matches nothing in the context ${context}: ${why}`,
        help: `set match.context to ${choices.join(' or ')}${reselect}`,
      };
    }
  },
};
