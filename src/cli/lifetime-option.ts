import { InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../envoy/duration.ts';

const SHORTEST_SECONDS = 2;

function inSeconds(text: string): number {
  const seconds = Number(parseDuration(text) ?? 0) / 1e9;
  if (seconds >= SHORTEST_SECONDS) return seconds;
  throw new InvalidArgumentError(`It must be a duration of at least ${SHORTEST_SECONDS}s, such as 1h.`);
}

export const certificateLifetimeOption = (): Option =>
  new Option('--certificate-lifetime <duration>', "how long a workload's certificate lasts (default: 24h)").argParser(
    inSeconds,
  );
