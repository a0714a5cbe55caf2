// Every annotation of ingress-nginx and of the AWS controller, and what becomes of it. docs/ingress-annotations.md is made from this.
import { nearest } from '../../resources/nearest.ts';
import { ALB_CATALOG } from './alb/catalog.ts';
import type { Annotation, Annotations } from './annotations.ts';
import { NGINX_CATALOG } from './nginx/catalog.ts';
import type { ForeignController } from './settings.ts';

/** `refuses` is a rewrite that cannot wait: the annotation may guard access, so its paths refuse traffic until then. */
export type Verdict = 'works' | 'no-meaning' | 'rewrite' | 'refuses';

export const VERDICT_WORDS: Readonly<Record<Verdict, string>> = {
  works: 'works',
  'no-meaning': 'has no meaning here',
  rewrite: 'needs a rewrite',
  refuses: 'needs a rewrite, and refuses traffic until then',
};

/** Names, what becomes of them, a sentence about that, and the values that ask for nothing. `NAME.*` is a family. */
export type Row = readonly [names: string, verdict: Verdict, note: string, idle?: RegExp];

export const CATALOG: Readonly<Record<ForeignController, readonly Row[]>> = { nginx: NGINX_CATALOG, alb: ALB_CATALOG };

export const namesIn = ([names]: Row): string[] => names.split(/\s+/);

const indexOf = (rows: readonly Row[]): Map<string, Row> =>
  new Map(rows.flatMap((row) => namesIn(row).map((name) => [name, row])));
const INDEXES = { nginx: indexOf(NGINX_CATALOG), alb: indexOf(ALB_CATALOG) };

export const SOUNDS_LIKE_GUARD = /auth|source-range|cidr|snippet|security|waf|(allow|white|deny|block|black)-?list/;

export function classify(
  controller: ForeignController,
  { name, value }: Pick<Annotation, 'name' | 'value'>,
): { verdict: Verdict; note: string } {
  const index = INDEXES[controller];
  const row = index.get(name) ?? index.get(name.replace(/\..*/, '.*'));
  if (row)
    return row[3]?.test(value)
      ? { verdict: 'no-meaning', note: 'This value asks for nothing.' }
      : { verdict: row[1], note: row[2] };
  const meant = nearest(name, [...index.keys()]);
  const note = `The controller has no such annotation${meant ? `; did you mean ${meant}?` : '.'}`;
  return { verdict: SOUNDS_LIKE_GUARD.test(`${name} ${meant}`) ? 'refuses' : 'rewrite', note };
}

/** Makes a problem of each annotation that asks for something that will not happen. */
export function reviewAnnotations(controller: ForeignController, annotations: Annotations): void {
  for (const annotation of annotations.all()) {
    const { verdict, note } = classify(controller, annotation);
    if (verdict === 'rewrite') annotations.warn(annotation.name, 'has no effect', note);
    if (verdict === 'refuses') annotations.refuse(annotation.name, 'may guard access, and cannot be applied', note);
  }
}
