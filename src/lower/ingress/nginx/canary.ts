import { from, type Source } from '../../../base/origin.ts';
import type { Annotations } from '../annotations.ts';
import { between, FLAG, LINE, REGEX, TOKEN } from '../formats.ts';
import type { HttpRule } from '../lowered.ts';
import { somewhere } from '../patterns.ts';
import type { Condition, Variant } from '../rules.ts';
import { hasCookie, stickySplit } from '../sticky-split.ts';
import type { HashPolicy } from './balancing.ts';

export interface Canary {
  /** In order of precedence, what sends a request to the canary or keeps it away. */
  readonly choices: readonly (readonly [Condition, 'canary' | 'main'])[];
  readonly weight: number;
  readonly total: number;
  /** With cookie affinity, a client stays on the side that it was given. */
  readonly isSticky: boolean;
  readonly source: Source;
}

function headerChoices(annotations: Annotations): Canary['choices'] {
  const name = annotations.read('canary-by-header', TOKEN)?.toLowerCase();
  if (!name) return [];
  if (annotations.has('canary-by-header-value', 'canary-by-header-pattern')) {
    const exact = annotations.read('canary-by-header-value', LINE);
    const pattern = exact ? undefined : annotations.read('canary-by-header-pattern', REGEX);
    const value = exact ? { exact } : pattern && { regex: somewhere(pattern) };
    return value ? [[{ header: [name, value] }, 'canary']] : [];
  }
  return [
    [{ header: [name, { exact: 'always' }] }, 'canary'],
    [{ header: [name, { exact: 'never' }] }, 'main'],
  ];
}

function cookieChoices(annotations: Annotations): Canary['choices'] {
  const name = annotations.read('canary-by-cookie', TOKEN);
  if (!name) return [];
  return [
    [hasCookie(name, 'always'), 'canary'],
    [hasCookie(name, 'never'), 'main'],
  ];
}

export function readCanary(annotations: Annotations): Canary | undefined {
  if (!annotations.read('canary', FLAG)) return undefined;
  const total = annotations.read('canary-weight-total', between(1, 1e9)) ?? 100;
  return {
    choices: [...headerChoices(annotations), ...cookieChoices(annotations)],
    weight: Math.min(annotations.read('canary-weight', between(0, 1e9)) ?? 0, total),
    total,
    isSticky: annotations.get('affinity-canary-behavior')?.value !== 'legacy',
    source: annotations.source('canary-weight', 'canary-by-header', 'canary-by-cookie', 'canary'),
  };
}

/** `main` and `other` each have one destination. `cookie` is that of their affinity. */
export function canaryVariants(
  canary: Canary,
  main: HttpRule,
  other: HttpRule,
  cookie: HashPolicy['cookie'],
): Variant[] {
  const { choices, weight, total, isSticky, source } = canary;
  const sides = { main: { route: main.route }, canary: from(source, { route: other.route }) };
  const route = [
    { ...main.route?.[0], weight: total - weight },
    { ...other.route?.[0], weight },
  ];
  const chosen = choices.map(([when, side]) => ({ when, part: sides[side] }));
  if (weight === 0 || weight === total) return [...chosen, { part: weight ? sides.canary : sides.main }];
  if (!cookie || !isSticky) return [...chosen, { part: from(source, { route: from(source, route) }) }];
  return [...chosen, ...stickySplit(source, route, `${cookie.name}-side`, Number.parseInt(cookie.ttl ?? '0', 10))];
}
