import { counted, someOf } from '../../base/words.ts';
import type { AccessChange } from '../../inspect/diff/access.ts';
import type { Group } from '../../inspect/diff/groups.ts';
import { printable } from '../output/printable.ts';
import { accessLine } from './diff-access.ts';
import { changeLines } from './diff-lines.ts';
import type { Difference } from './diff-sides.ts';

const GROUPS_SHOWN = 20;
const LINES_SHOWN = 200;
const NAMES_SHOWN = 5;

const proxies = (count: number): string => counted(count, 'proxy', 'proxies');

export const reachOf = (groups: readonly Group[]): number =>
  groups.reduce((sum, group) => sum + group.proxies.length, 0);

/** How far a change reaches, in a sentence or two that hold none of the user's text. */
export function summaryOf({ groups, total }: Difference): string {
  if (!groups.length) return `No proxy's config changes (${proxies(total)} compared).`;
  const draining = reachOf(groups.filter(({ changes }) => changes.some(({ drains }) => drains)));
  const drain = draining
    ? `Listeners drain connections on ${proxies(draining)}.`
    : 'No listener drains its connections.';
  return `The config of ${reachOf(groups)} of ${proxies(total)} changes, in ${counted(groups.length, 'way')}. ${drain}`;
}

export function describeGroup(group: Group): string {
  const lines = changeLines(group.changes);
  const rest = lines.length > LINES_SHOWN ? [`  ... ${lines.length - LINES_SHOWN} more lines; -o json lists all`] : [];
  return [
    printable(`${proxies(group.proxies.length)}: ${someOf(group.proxies, NAMES_SHOWN)}`),
    ...lines.slice(0, LINES_SHOWN),
    ...rest,
  ].join('\n');
}

function describeAccess(access: readonly AccessChange[]): string {
  const rest = access.length > LINES_SHOWN ? [`  ... ${access.length - LINES_SHOWN} more; -o json lists all`] : [];
  return ['Access:', ...access.slice(0, LINES_SHOWN).map(accessLine).map(printable), ...rest].join('\n');
}

export function formatDifference(difference: Difference): string {
  const { groups, access, objects = [] } = difference;
  const rest = groups.slice(GROUPS_SHOWN);
  const paragraphs = [
    ...(objects.length
      ? [
          printable(
            `Objects: ${someOf(
              objects.map(({ object, action }) => `${object} ${action}`),
              NAMES_SHOWN,
            )}`,
          ),
        ]
      : []),
    ...groups.slice(0, GROUPS_SHOWN).map(describeGroup),
    ...(rest.length
      ? [`... and ${proxies(reachOf(rest))} in ${counted(rest.length, 'more group')}, which -o json lists`]
      : []),
    ...(access.length ? [describeAccess(access)] : []),
    summaryOf(difference),
  ];
  return `${paragraphs.join('\n\n')}\n`;
}
