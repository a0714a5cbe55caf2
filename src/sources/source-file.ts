import type { Diagnostic, FieldPath, Location } from '../base/diagnostic.ts';
import { splitDocuments } from '../resources/documents.ts';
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

/** Reads a file's documents, except those that `known` has with the same text. */
export function readDocuments(
  file: string,
  text: string,
  known: readonly PlacedDocument[],
  options: ReadOptions,
): PlacedDocument[] {
  const cache = new Map(known.map(({ document }) => [document.text, document]));
  let line = 1;
  let lineEnd = text.indexOf('\n');
  return splitDocuments(text).map((part) => {
    for (; lineEnd >= 0 && lineEnd < part.offset; lineEnd = text.indexOf('\n', lineEnd + 1)) line++;
    // A slice of a string keeps the whole alive, and each edit would add a version of the file.
    const document =
      cache.get(part.text) ?? readDocument(known.length ? structuredClone(part.text) : part.text, options);
    return { file, line, document };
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
