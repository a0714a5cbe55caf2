import type { DatabaseMode } from '../base/database.ts';
import type { Diagnostic, FieldPath, ObjectId } from '../base/diagnostic.ts';
import { GlassmeshError } from '../base/error.ts';
import type { Origin, PlacedOrigin, PlaceOrigin } from '../base/origin.ts';
import { Compiler } from '../compile/compiler.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import type { ConfigSource } from './dump.ts';

/** A mesh to ask about: some files, or a replay of a running one. */
export interface Inspection {
  readonly source: ConfigSource;
  readonly proxies: readonly ProxyIdentity[];
  readonly place: PlaceOrigin;
  /** The proxies that a running mesh is keeping some object from, by id. */
  readonly troubled?: ReadonlySet<string>;
  locate(diagnostic: Diagnostic): Diagnostic;
}

export type Question = Readonly<Record<string, string | undefined>>;

/** A command whose answer is one function of a mesh, be that in files or running. It may change the mesh it is given. */
export interface Answerer<Answer> {
  modeFor(question: Question): DatabaseMode;
  answer(inspection: Inspection, question: Question): Answer;
}

export function refuseDumps({ source }: Inspection, command: string): void {
  if (source instanceof Compiler) return;
  throw new GlassmeshError(
    'beside-dump',
    `${command} needs the objects that made a config, and a config dump has none`,
    {
      help: 'a dump works with proxy-config, trace and diff, and with explain for an EnvoyFilter',
    },
  );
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
