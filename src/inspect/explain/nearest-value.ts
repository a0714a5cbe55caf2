import { closest } from 'fastest-levenshtein';
import type { MatchValue, Miss } from '../../patch/miss.ts';
import { nearest } from '../../resources/nearest.ts';
import type { ResolvedProxy } from '../../view/proxy.ts';
import { lastPart } from '../names.ts';

/** A Service's port and its target port are often taken for each other. */
function nearestPort(wanted: number, found: readonly number[], { targets }: ResolvedProxy): number | undefined {
  const twins = targets.flatMap(({ port: { port }, targetPort }) =>
    port === wanted ? targetPort : targetPort === wanted ? port : [],
  );
  const byDistance = found.toSorted((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted));
  return twins.find((port) => found.includes(port)) ?? byDistance[0];
}

const LONGEST_COMPARED = 200;

function nearestName(wanted: string, found: readonly string[]): string {
  const shortestFirst = found.toSorted((a, b) => a.length - b.length);
  return (
    shortestFirst.find((name) => name.startsWith(`${wanted}.`) || name.startsWith(`${wanted}:`)) ??
    nearest(wanted, found) ??
    shortestFirst.find((name) => wanted.startsWith('envoy.') && lastPart(name) === lastPart(wanted)) ??
    closest(wanted.slice(0, LONGEST_COMPARED), found)
  );
}

/** Of the values that were there, the one that the patch most likely meant. */
export function nearestValue({ wanted, found }: Miss, proxy: ResolvedProxy): MatchValue | undefined {
  if (wanted === undefined || !found.length) return undefined;
  return typeof wanted === 'number'
    ? nearestPort(wanted, found as number[], proxy)
    : nearestName(wanted, found.map(String));
}
