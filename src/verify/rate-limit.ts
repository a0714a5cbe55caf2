import { toSeconds } from '../envoy/duration.ts';
import type { Envoy } from '../envoy/types.ts';
import { NONE, type Problems, problem } from './problem.ts';

const SHORTEST_FILL_SECONDS = 0.05;

export function checkLocalRateLimit({
  tokenBucket,
}: Envoy<'envoy.extensions.filters.http.local_ratelimit.v3.LocalRateLimit'>): Problems {
  const seconds = toSeconds(tokenBucket?.fillInterval ?? '0s');
  // Envoy reads whole milliseconds, and takes none for no bucket at all.
  if (!tokenBucket?.maxTokens || seconds < 0.001 || seconds >= SHORTEST_FILL_SECONDS) return NONE;
  return problem(
    'field-rule',
    `fill_interval of a local rate limit must be at least ${SHORTEST_FILL_SECONDS}s, and is ${tokenBucket.fillInterval}`,
    'tokenBucket',
    'fillInterval',
  );
}
