import { someOf } from '../../base/words.ts';
import type { AccessChange } from '../../inspect/diff/access.ts';

const NAMES_SHOWN = 5;

function conditionOf({ before, after }: AccessChange): string {
  if (after === 'external')
    return before === 'denied' ? ', if the external authorizer agrees' : ', unless the external authorizer agrees';
  return before === 'external' ? ', which the external authorizer decided until now' : '';
}

/** One change of access, as a line that starts with `+` or `-`. */
export function accessLine(found: AccessChange): string {
  const { callers, change, proxies, ports, requests, except } = found;
  const numbers = ports.filter(Boolean);
  const places = [
    numbers.length ? `port${numbers.length > 1 ? 's' : ''} ${numbers.join(', ')}` : '',
    ports.includes(0) ? 'unlisted ports' : '',
  ];
  const what = requests
    ? someOf(requests, NAMES_SHOWN)
    : except
      ? `all but ${someOf(except, NAMES_SHOWN)}`
      : 'all traffic';
  const whither = `${someOf(proxies, NAMES_SHOWN)} (${places.filter(Boolean).join(' and ')})`;
  return `${change === 'gains' ? '+' : '-'} ${someOf(callers, NAMES_SHOWN)}: ${change} access to ${whither} for ${what}${conditionOf(found)}`;
}
