import { messagesOf, ofType } from '../messages.ts';
import type { Rule } from '../rule.ts';
import { atValue } from '../survey.ts';
import { titleOf } from '../words.ts';

export const rateLimitOff: Rule = {
  code: 'rate-limit-off',
  severity: 'warning',
  explanation: `A local rate limit has a token bucket, but lacks filter_enabled or filter_enforced. Both default to 0% of
    requests, also in a route's own config, so nothing is limited. Set both to 100%.`,
  *check({ runs }) {
    for (const { patch, applied } of runs) {
      // A merge into a filter keeps what the filter has.
      if (!applied.length || (patch.applyTo === 'HTTP_FILTER' && patch.operation === 'MERGE')) continue;
      for (const { value, path } of ofType(
        messagesOf(patch),
        'envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit',
      )) {
        const absent = [
          value.filterEnabled ? [] : 'filter_enabled',
          value.filterEnforced ? [] : 'filter_enforced',
        ].flat();
        if (!value.tokenBucket || !absent.length) continue;
        yield {
          ...atValue(patch, [...path, 'tokenBucket']),
          message: `${titleOf(patch)} has a local rate limit that limits nothing: without ${absent.join(' and ')}, it holds for 0% of requests`,
          help: `add ${absent.map((name) => `${name}: {default_value: {numerator: 100}}`).join(' and ')}`,
        };
      }
    }
  },
};
