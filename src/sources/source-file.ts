import type { Diagnostic } from '../base/diagnostic.ts';
import { countOf, type DocumentText, splitDocuments } from '../resources/documents.ts';
import { LIMITS } from '../resources/limits.ts';
import { type Document, type DocumentObject, readDocument } from '../resources/read-document.ts';
import type { ReadOptions } from '../resources/read-object.ts';
import { tooMany, tooManyAliases, tooMuchRereading } from './size-limits.ts';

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

/** One is enough to set the file aside. */
const MOST_BROKEN = 10;

export const isBroken = ({ problems }: Document): boolean => problems.some(({ severity }) => severity === 'error');

/** Reads a file's documents, except those that `known` has with the same text. Or says which limit they are past. */
export function readDocuments(
  file: string,
  text: string,
  known: readonly PlacedDocument[],
  options: ReadOptions,
): PlacedDocument[] | Diagnostic {
  const parts: DocumentText[] = [];
  for (const part of splitDocuments(text)) if (parts.push(part) > LIMITS.objects) return tooMany(file);
  const indexes = new Map(known.map(({ document }, at) => [document.text, at]));
  const totals = { broken: 0, expansion: 0, rereading: 0, objects: 0 };
  let line = 1;
  let end = 0;
  let expected = 0;
  const placed: PlacedDocument[] = [];
  for (const part of parts) {
    // Most documents follow the one that they followed before, and comparing is much quicker than hashing.
    const at =
      known[expected]?.document.text === part.text ? expected : known.length ? indexes.get(part.text) : undefined;
    if (at !== undefined) expected = at + 1;
    // A slice of a string keeps the whole alive, and each edit would add a version of the file.
    const document =
      known[at ?? -1]?.document ?? readDocument(known.length ? structuredClone(part.text) : part.text, options);
    const start = line + countOf('\n', text.slice(end, part.offset));
    line = start + document.lines;
    end = part.offset + part.text.length;
    placed.push({ file, line: start, document });
    totals.expansion += document.expansion;
    totals.rereading += document.rereading;
    totals.objects += document.objects.length;
    if (totals.expansion > LIMITS.fileAliasExpansion) return tooManyAliases(file);
    if (totals.rereading > LIMITS.fileRereading) return tooMuchRereading(file);
    if (totals.objects > LIMITS.objects) return tooMany(file);
    if (isBroken(document) && ++totals.broken === MOST_BROKEN) break;
  }
  return placed;
}
