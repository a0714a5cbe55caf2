import type { DatabaseMode } from '../base/database.ts';
import type { Diagnostic, FieldPath, ObjectId } from '../base/diagnostic.ts';
import type { Origin, PlacedOrigin, PlaceOrigin } from '../base/origin.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import type { ConfigSource } from './dump.ts';

/** A mesh to ask about: some files, or a replay of a running one. */
export interface Inspection {
  readonly source: ConfigSource;
  readonly proxies: readonly ProxyIdentity[];
  readonly place: PlaceOrigin;
  locate(diagnostic: Diagnostic): Diagnostic;
}

export type Question = Readonly<Record<string, string | undefined>>;

/** A command whose answer is one function of a mesh, be that in files or running. It may change the mesh it is given. */
export interface Answerer<Answer> {
  modeFor(question: Question): DatabaseMode;
  answer(inspection: Inspection, question: Question): Answer;
}

/** Many fields share an origin, and placing one walks its document. */
export function placeOnce(place: PlaceOrigin): PlaceOrigin {
  const placed = new WeakMap<Origin, PlacedOrigin>();
  return (origin) => {
    const known = placed.get(origin) ?? place(origin);
    placed.set(origin, known);
    return known;
  };
}

export type Position = Pick<PlacedOrigin, 'file' | 'line' | 'column' | 'source'>;

export function positionOf(place: PlaceOrigin, object: ObjectId, path: FieldPath = []): Position {
  const { file, line, column, source } = place({ object, path });
  return { file, line, column, source };
}
