import { it } from 'vitest';
import { insert, onGateway, ruleTester, typed } from '../../../../test/support/analyze.ts';

const { fires, isQuiet } = ruleTester('rate-limit-off');

const all = { default_value: { numerator: 100 } };
const limit = (fields) =>
  onGateway(
    insert({
      name: 'limit',
      typed_config: typed('filters.http.local_ratelimit.v3.LocalRateLimit', { stat_prefix: 'a', ...fields }),
    }),
  );
const token_bucket = { max_tokens: 1, fill_interval: '60s' };

it('names the switch that is absent', () => {
  fires(limit({ token_bucket, filter_enabled: all }), ['without filter_enforced']);
});

it('is quiet with both, and for a filter that only routes configure', () => {
  isQuiet(limit({ token_bucket, filter_enabled: all, filter_enforced: all }));
  isQuiet(limit({}));
});
