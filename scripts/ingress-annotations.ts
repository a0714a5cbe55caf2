// Writes docs/ingress-annotations.md from the table that glassmesh itself goes by.
import { writeFileSync } from 'node:fs';
import { annotationsPage } from '../src/lower/ingress/catalog-page.ts';

writeFileSync(new URL('../docs/ingress-annotations.md', import.meta.url), annotationsPage());
