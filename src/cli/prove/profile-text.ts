import { groupBy, present } from '../../base/collections.ts';
import { FIGURES, type Figure } from '../../local/profile/figures.ts';
import type { Cost, Profile, ProxyCost } from '../../local/profile/result.ts';
import { printable } from '../output/printable.ts';
import { formatTable } from '../output/table.ts';

const BAR_WIDTH = 40;
const COLUMNS = ['cpuMicroseconds', 'p50Milliseconds', 'p99Milliseconds', 'memoryBytes'] as const;

export interface ProfileRow {
  readonly label: string;
  readonly cost: Cost;
  readonly measured: ProxyCost;
}

export const signed = (figure: Figure, value: number): string =>
  `${value < 0 ? '' : '+'}${FIGURES[figure].format(value)}`;

const cell = (cost: Cost, figure: Figure): string =>
  `${signed(figure, cost[figure])} ±${FIGURES[figure].format(cost.noise[figure])}`;

export function rowsOf({ filters, changes = [] }: Profile): ProfileRow[] {
  return [
    ...changes.map((measured) => ({ label: 'the whole change', cost: measured, measured })),
    ...filters.flatMap((measured) => {
      const label = measured.object.replace('EnvoyFilter/', '');
      return present([
        { label, cost: measured, measured },
        measured.base && { label: `${label} in the base`, cost: measured.base, measured },
      ]);
    }),
  ];
}

function formatGroup(rows: readonly [ProfileRow, ...ProfileRow[]]): string {
  const { proxy, request, requests } = rows[0].measured;
  const cells = rows.map(({ label, cost }) => [
    label,
    ...COLUMNS.map((figure) => cell(cost, figure)),
    FIGURES.cpuMicroseconds.format(cost.baseline.cpuMicroseconds),
  ]);
  const notes = rows.flatMap(({ label, cost, measured }) =>
    cost === measured && measured.note ? `${label}: ${measured.note}\n` : [],
  );
  return `${proxy}: ${requests} times ${printable(request)}\n${formatTable(['ADDED BY', 'CPU', 'P50', 'P99', 'MEMORY', 'CPU WITHOUT'], cells)}${notes.join('')}`;
}

function formatChart(rows: readonly ProfileRow[], noisePercent: number): string {
  const most = Math.max(10, ...rows.map(({ cost }) => cost.cpuPercent));
  const lines = rows.map(({ label, cost, measured }) => {
    const bar = cost.cpuPercent > 0 ? '█'.repeat(Math.round((cost.cpuPercent / most) * BAR_WIDTH)) || '▏' : '';
    const verdict = Math.abs(cost.cpuPercent) <= cost.noise.cpuPercent ? ', within the noise' : '';
    return [label, measured.proxy, `${bar} ${cell(cost, 'cpuPercent')}${verdict}`.trim()];
  });
  const [, ...bars] = formatTable(['', '', ''], lines).split('\n');
  return `CPU added per request (two identical proxies differ by up to ${noisePercent}%):\n${bars.join('\n')}`;
}

export function formatProfile(profile: Profile): string {
  const rows = rowsOf(profile);
  const groups = groupBy(rows, ({ measured }) => `${measured.proxy} ${measured.request}`);
  const skipped = profile.skipped
    .map(({ object, reason }) => `${printable(`Not measured: ${object}: ${reason}`)}\n`)
    .join('');
  if (!rows.length)
    return (
      skipped ||
      (profile.changes ? "No proxy's config differs from the base.\n" : 'The input has no EnvoyFilter to measure.\n')
    );
  return [
    ...[...groups.values()].map(formatGroup),
    ...(skipped ? [skipped] : []),
    formatChart(rows, profile.noisePercent),
  ].join('\n');
}
