import { groupBy } from '../../base/collections.ts';
import { PREFIXES } from './annotations.ts';
import { CATALOG, namesIn, VERDICT_WORDS } from './catalog.ts';

const INTRODUCTION = `# Ingress annotations

What becomes of each annotation of ingress-nginx and of the AWS Load Balancer Controller. \`glassmesh migrate -f PATH\` gives
the same for your own files, and [Ingress](ingress.md) has the rules that hold for all of them.
\`npm run docs:annotations\` makes this page from the table that the compiler goes by.
`;

const TITLES = { nginx: 'ingress-nginx', alb: 'ALB' };

export function annotationsPage(): string {
  const sections = (['nginx', 'alb'] as const).flatMap((controller) => [
    `## ${TITLES[controller]}\n\nEach name follows ${PREFIXES[controller].map((prefix) => `\`${prefix}\``).join(' or ')}.\n`,
    ...[...groupBy(CATALOG[controller], ([, verdict]) => verdict)].map(([verdict, rows]) => {
      const lines = rows.map(
        (row) =>
          `| ${namesIn(row)
            .map((name) => `\`${name}\``)
            .join(', ')} | ${row[2]} |\n`,
      );
      return `### ${TITLES[controller]}: ${VERDICT_WORDS[verdict]}\n\n| Annotation | Notes |\n|---|---|\n${lines.join('')}`;
    }),
  ]);
  return [INTRODUCTION, ...sections].join('\n');
}
