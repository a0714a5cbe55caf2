import { groupBy, present } from '../../base/collections.ts';
import { formatPlace, type Location } from '../../base/diagnostic.ts';
import type { EarlyReport } from '../../inspect/migrate/early-report.ts';
import type { Migration } from '../../inspect/migrate/migrate.ts';
import type { AnnotationReport } from '../../inspect/migrate/report.ts';
import { VERDICT_WORDS } from '../../lower/ingress/catalog.ts';
import { printable } from '../output/printable.ts';

type Placed = Omit<AnnotationReport, 'path'> & Partial<Location>;

interface PlacedMigration extends Pick<Migration, 'requests' | 'notes'> {
  readonly annotations: readonly Placed[];
  readonly early: readonly (EarlyReport & Partial<Location>)[];
}

function ingressLines({ annotations, requests }: PlacedMigration): string[] {
  const counts = [...groupBy(annotations, ({ verdict }) => verdict)].map(
    ([verdict, same]) => `${VERDICT_WORDS[verdict]}: ${same.length}`,
  );
  return [
    `Annotations (${counts.join('; ') || 'none of ingress-nginx or ALB'})`,
    ...[...groupBy(annotations, ({ object }) => object)].flatMap(([object, own]) => [
      `  ${object}`,
      ...own.flatMap((each) => [
        `    ${each.annotation}: ${VERDICT_WORDS[each.verdict]} (${formatPlace(each)})`,
        `      ${each.note}`,
      ]),
    ]),
    '',
    `Requests whose result would change${requests.length ? '' : ': none found'}`,
    ...requests.flatMap(({ request, object, glassmesh, istio, differsFromController }) =>
      present([
        `  ${request} (${object})`,
        `    glassmesh: ${glassmesh}`,
        differsFromController && `    unlike before: ${differsFromController}`,
        istio && `    istiod, on the files as they are: ${istio}`,
      ]),
    ),
  ];
}

const earlyLines = ({ early }: PlacedMigration): string[] => [
  "Early Istio's objects",
  ...early.map(
    (each) =>
      `  ${each.object} (${formatPlace(each)}): ${each.becomes.includes(each.object) ? 'stays' : each.becomes.join(', ') || 'nothing'}`,
  ),
];

export function formatMigration(migration: PlacedMigration): string {
  const { annotations, requests, early, notes } = migration;
  const sections = present([
    (annotations.length > 0 || requests.length > 0 || !early.length) && ingressLines(migration),
    early.length > 0 && earlyLines(migration),
    notes.length > 0 && ['To do by hand', ...notes.map((note) => `  ${note}`)],
  ]);
  return sections.map((lines) => lines.map((line) => `${printable(line)}\n`).join('')).join('\n');
}
