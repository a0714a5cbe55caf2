import type { Diagnostic, FieldPath, Location } from '../base/diagnostic.ts';
import { countLines, type DocumentText, splitDocuments } from '../resources/documents.ts';
import { LIMITS } from '../resources/limits.ts';
import { positionsIn, type Span } from '../resources/position.ts';
import { type Document, type DocumentObject, readDocument } from '../resources/read-document.ts';
import type { ReadOptions } from '../resources/read-object.ts';

export interface PlacedDocument {
  readonly file: string;
  /** Of its first line, from 1. */
  readonly line: number;
  readonly document: Document;
}

export interface PlacedObject {
  readonly place: PlacedDocument;
  readonly object: DocumentObject;
}

/** Reads a file's documents, except those that `known` has with the same text. Undefined if there are too many. */
export function readDocuments(
  file: string,
  text: string,
  known: readonly PlacedDocument[],
  options: ReadOptions,
): PlacedDocument[] | undefined {
  const parts: DocumentText[] = [];
  for (const part of splitDocuments(text)) if (parts.push(part) > LIMITS.objects) return undefined;
  const indexes = new Map(known.map(({ document }, at) => [document.text, at]));
  let [line, end, expected] = [1, 0, 0];
  return parts.map((part) => {
    // Most documents follow the one that they followed before, and comparing is much quicker than hashing.
    const at =
      known[expected]?.document.text === part.text ? expected : known.length ? indexes.get(part.text) : undefined;
    if (at !== undefined) expected = at + 1;
    // A slice of a string keeps the whole alive, and each edit would add a version of the file.
    const document =
      known[at ?? -1]?.document ?? readDocument(known.length ? structuredClone(part.text) : part.text, options);
    const start = line + countLines(text.slice(end, part.offset));
    line = start + document.lines;
    end = part.offset + part.text.length;
    return { file, line: start, document };
  });
}

export function problemsOf(place: PlacedDocument): Diagnostic[] {
  return place.document.problems.map(({ line, column, ...problem }) => ({
    ...problem,
    ...locationOf(place, { line, column }),
  }));
}

const positions = new WeakMap<Document, (path: FieldPath) => Span>();

export function locateField({ place, object }: PlacedObject, path: FieldPath): Location {
  const find = positions.get(place.document) ?? positionsIn(place.document.text);
  positions.set(place.document, find);
  return locationOf(place, find([...object.prefix, ...path]));
}

const LONGEST_EXCERPT = 1000;

function locationOf({ file, line, document: { text } }: PlacedDocument, span: Span): Location {
  const location = { file, line: line + span.line, column: span.column + 1 };
  const excerpt = text.split('\n', span.line + 1)[span.line]?.trimEnd();
  if (!excerpt || excerpt.length > LONGEST_EXCERPT || mayHoldKeys(text)) return location;
  return { ...location, excerpt, length: Math.max(1, Math.min(span.length ?? 1, excerpt.length - span.column)) };
}

/** Goes by the text alone, since the document may be broken, cut short or of a misspelt kind. */
function mayHoldKeys(text: string): boolean {
  if (/kind\W{1,9}secret|PRIVATE KEY|LS0tLS1CRUdJT|private_?key\W{1,200}inline|\0/i.test(text)) return true;
  return /(^|[\s"'{,])(string)?data\W?\s?:/i.test(text) && !/kind\W{1,9}ConfigMap/.test(text);
}
