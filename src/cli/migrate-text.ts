import { groupBy, present } from '../base/collections.ts';
import { formatPlace, type Location } from '../base/diagnostic.ts';
import type { Migration } from '../inspect/migrate/migrate.ts';
import type { AnnotationReport } from '../inspect/migrate/report.ts';
import { VERDICT_WORDS } from '../lower/ingress/catalog.ts';
import { printable } from './printable.ts';

type Placed = Omit<AnnotationReport, 'path'> & Partial<Location>;

export function formatMigration({
  annotations,
  requests,
  notes,
}: Pick<Migration, 'requests' | 'notes'> & { readonly annotations: readonly Placed[] }): string {
  const counts = [...groupBy(annotations, ({ verdict }) => verdict)].map(
    ([verdict, same]) => `${VERDICT_WORDS[verdict]}: ${same.length}`,
  );
  const lines = [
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
    ...(notes.length ? ['', 'To do by hand', ...notes.map((note) => `  ${note}`)] : []),
  ];
  return lines.map((line) => `${printable(line)}\n`).join('');
}
