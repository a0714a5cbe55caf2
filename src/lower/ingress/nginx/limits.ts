// Limits on the size and the rate of requests.
import type { Annotations, Format } from '../annotations.ts';
import { bufferUpTo, type Rate, rateLimits } from '../filters.ts';
import { between, RANGES } from '../formats.ts';
import type { HttpRule } from '../lowered.ts';
import { addressesIn, isIpv4Range } from '../patterns.ts';
import { answer, CLIENT_ADDRESS, type Condition, type Variant } from '../rules.ts';

export interface BodyLimit {
  readonly exceeded: Condition;
  readonly answer: HttpRule;
  readonly variants?: readonly Variant[];
}

const SIZE: Format<number> = {
  wanted: 'a size such as 512k or 8m',
  parse(text) {
    const [, digits, unit = ''] = /^(\d{1,12})([kmg]?)$/i.exec(text) ?? [];
    return digits === undefined
      ? undefined
      : Number(digits) * 1024 ** (unit ? 'kmg'.indexOf(unit.toLowerCase()) + 1 : 0);
  },
};

/** A body of unknown length can be measured only by holding it in memory. */
const MOST_BUFFERED = 64 * 1024 ** 2;

export function readBodyLimit(annotations: Annotations): BodyLimit | undefined {
  const bytes = annotations.read('proxy-body-size', SIZE);
  if (!bytes || !Number.isSafeInteger(bytes)) return undefined;
  const source = annotations.source('proxy-body-size');
  const rangeMatch = { start: `${bytes + 1}`, end: `${2n ** 63n - 1n}` };
  const streams = /^grpc/i.test(annotations.get('backend-protocol')?.value ?? '') || bytes > MOST_BUFFERED;
  return {
    exceeded: { envoy: { headers: [{ name: 'content-length', rangeMatch }] } },
    answer: answer(source, 413, 'the request body is too large\n'),
    variants: streams
      ? undefined
      : [{ when: { without: ['content-length', 'upgrade'] }, part: bufferUpTo(source, bytes) }, {}],
  };
}

export function readRateLimits(annotations: Annotations): Variant[] | undefined {
  const multiplier = annotations.read('limit-burst-multiplier', between(0, 1000)) || 5;
  const rates = Object.entries({ 'limit-rps': 1, 'limit-rpm': 60 }).flatMap(([name, seconds]): Rate[] => {
    const requests = annotations.read(name, between(0, 1e6));
    return requests ? [{ requests, seconds, burst: requests * multiplier }] : [];
  });
  if (!rates.length) return undefined;
  const name = annotations.has('limit-allowlist') ? 'limit-allowlist' : 'limit-whitelist';
  const ranges = annotations.read(name, RANGES) ?? [];
  const exempt = ranges.filter(isIpv4Range);
  if (exempt.length < ranges.length) annotations.warn(name, 'has IPv6 ranges, which stay limited', 'remove them');
  return [
    ...(exempt.length ? [{ when: { header: [CLIENT_ADDRESS, { regex: addressesIn(exempt) }] } } as const] : []),
    { part: rateLimits(annotations.source('limit-rps', 'limit-rpm'), rates) },
  ];
}
