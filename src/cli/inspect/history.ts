import { formatPlace } from '../../base/diagnostic.ts';
import { someOf } from '../../base/words.ts';
import type { HistoryEntry, Some } from '../../server/change-log.ts';
import { fetchJson } from '../input/remote.ts';
import { summaryLines } from '../output/change-lines.ts';
import { printJson, write } from '../output/output.ts';
import { printable } from '../output/printable.ts';

interface HistoryOptions {
  readonly server: string;
  readonly limit: number;
  readonly output: 'text' | 'json';
}

const PROXIES_SHOWN = 4;

const listed = ({ count, first }: Some<string>): string => someOf(first, PROXIES_SHOWN, count);

function formatEntry({ number, time, milliseconds, objects, took, rejected, pending, effects }: HistoryEntry): string {
  const answers = Object.entries({ 'taken by': took, 'rejected by': rejected, 'no answer from': pending })
    .filter(([, { count }]) => count)
    .map(([label, proxies]) => `${label} ${listed(proxies)}`);
  const unlisted = objects.count - objects.first.length;
  const lines = [
    `#${number}  ${time}  ${answers.join('; ') || 'no proxy affected'} (${milliseconds} ms)`,
    ...objects.first.map((each) => `  ${each.action} ${each.object}  ${formatPlace(each)}`.trimEnd()),
    ...(unlisted ? [`  and ${unlisted} more objects`] : []),
    ...effects.flatMap(({ proxies, changes }) => [
      `  on ${someOf(proxies, PROXIES_SHOWN)}:`,
      ...summaryLines(changes).map((line) => `    ${line}`),
    ]),
  ];
  return `${lines.map(printable).join('\n')}\n`;
}

export async function run([object]: string[], { server, limit, output }: HistoryOptions): Promise<number> {
  const mentions = ({ objects }: HistoryEntry): boolean =>
    !object || objects.first.some((each) => each.object.toLowerCase().includes(object.toLowerCase()));
  const entries = (await fetchJson<HistoryEntry[]>(server, 'history')).filter(mentions).slice(0, limit);
  if (output === 'json') await printJson(entries);
  else await write(entries.map(formatEntry).join('\n') || `No ${object ? 'such ' : ''}change is on record.\n`);
  return 0;
}
