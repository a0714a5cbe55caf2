// What becomes of each annotation in a user's files.
import type { Database } from '../../base/database.ts';
import type { FieldPath, ObjectId } from '../../base/diagnostic.ts';
import { equal } from '../../base/equal.ts';
import { Annotations } from '../../lower/ingress/annotations.ts';
import { classify, type Verdict } from '../../lower/ingress/catalog.ts';
import { annotationLayer } from '../../lower/ingress/classes.ts';
import { planOf } from '../../lower/ingress/plan.ts';
import { objects } from '../../mesh/objects.ts';
import { idOf } from '../../resources/kinds.ts';

export interface AnnotationReport {
  readonly object: ObjectId;
  readonly path: FieldPath;
  readonly annotation: string;
  readonly verdict: Verdict;
  readonly note: string;
}

/** An annotation that works as a rule may still have a value that does not. */
export function reportAnnotations(db: Database): AnnotationReport[] {
  return objects('Ingress')
    .all(db)
    .flatMap((ingress) => {
      const object = idOf(ingress);
      const problems = planOf(db, object)?.problems ?? [];
      return (['nginx', 'alb'] as const).flatMap((controller) =>
        new Annotations(controller, [annotationLayer(ingress)]).all().map((each): AnnotationReport => {
          const { key: annotation, path } = each;
          const usual = classify(controller, each);
          const own = problems.filter((problem) => problem.object === object && equal(problem.path, path));
          const problem = own.find(({ refuses }) => refuses) ?? own[0];
          if (!problem || problem.help === usual.note) return { object, path, annotation, ...usual };
          const note = `It${problem.message.slice(annotation.length)}: ${problem.help}.`;
          return { object, path, annotation, verdict: problem.refuses ? 'refuses' : 'rewrite', note };
        }),
      );
    });
}
