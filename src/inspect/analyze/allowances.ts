import type { Database } from '../../base/database.ts';
import type { Diagnostic, ObjectId } from '../../base/diagnostic.ts';
import { objects } from '../../mesh/objects.ts';
import { EARLY_ROUTING_VERSIONS } from '../../resources/early/routing.ts';
import { idOf, type Kind, SPEC_TYPES } from '../../resources/kinds.ts';
import { quote } from '../../resources/report.ts';
import { MISS } from './misses.ts';
import type { Finding } from './rule.ts';
import { didYouMean } from './words.ts';

const ALLOW_ANNOTATION = 'glassmesh/allow';

/** The entries of an object's annotation: a rule's code or `miss`, for all patches, or with `:N` for one. */
function allowancesOf(db: Database, id: ObjectId): string[] {
  const annotations = objects(id.slice(0, id.indexOf('/')) as Kind).get(db, id)?.metadata.annotations;
  return annotations?.[ALLOW_ANNOTATION]?.split(/[\s,]+/).filter(Boolean) ?? [];
}

export function isAllowed(db: Database, code: string, { object, path, cause }: Finding): boolean {
  const names = cause?.startsWith(MISS) ? [code, MISS] : [code];
  const patch = path[1] === 'configPatches' ? path[2] : undefined;
  return allowancesOf(db, object).some((entry) => names.some((name) => entry === name || entry === `${name}:${patch}`));
}

/** An entry with a slip in it would allow nothing, in silence. */
export function unknownAllowances(db: Database, codes: readonly string[]): Diagnostic[] {
  const names = [MISS, ...codes];
  const kinds = ['Service', ...Object.keys({ ...SPEC_TYPES, ...EARLY_ROUTING_VERSIONS })] as Kind[];
  const annotated = kinds
    .flatMap((kind) => objects(kind).all(db))
    .filter(({ metadata }) => metadata.annotations?.[ALLOW_ANNOTATION]);
  return annotated.map(idOf).flatMap((object) =>
    allowancesOf(db, object)
      .filter((entry) => !names.includes(entry.replace(/:\d+$/, '')))
      .map(
        (entry): Diagnostic => ({
          code: 'doubtful-value',
          severity: 'warning',
          message: `${ALLOW_ANNOTATION} lists ${quote(entry)}, which is not the code of a rule`,
          help: `${didYouMean(entry, names)}list codes or "${MISS}", each with :N if it is for one patch`,
          object,
          path: ['metadata', 'annotations', ALLOW_ANNOTATION],
        }),
      ),
  );
}
