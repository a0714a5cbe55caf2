// Turns a place in a document into a file, a line and an excerpt.
import type { Diagnostic, FieldPath, Location } from '../base/diagnostic.ts';
import { FIRST_FORMAT } from '../resources/early/routing.ts';
import { LIMITS } from '../resources/limits.ts';
import type { Span } from '../resources/position.ts';
import type { Document } from '../resources/read-document.ts';
import type { PlacedDocument, PlacedObject } from './source-file.ts';
import { spanOf } from './spans.ts';

export function problemsOf(place: PlacedDocument): Diagnostic[] {
  return place.document.problems.map(({ line, column, ...problem }) => ({
    ...problem,
    ...locationOf(place, { line, column }),
  }));
}

/** What is worked out about a document only once a finding needs it. */
interface Lookups {
  /** None if it must not be shown. */
  readonly lines: readonly string[];
  readonly source?: string;
}

const lookups = new WeakMap<Document, Lookups>();

const HELM_SOURCE = /^# Source: (.{1,500})$/m;
/** Kustomize writes this annotation under `buildMetadata: [originAnnotations]`. */
const KUSTOMIZE_ORIGIN = /^ {1,20}config\.kubernetes\.io\/origin: \|\n {1,20}(?:path|configuredIn): (.{1,500})$/m;

const sourceOf = (text: string): string | undefined =>
  (HELM_SOURCE.exec(text) ?? KUSTOMIZE_ORIGIN.exec(text))?.[1]?.trim();

function lookupsOf(document: Document): Lookups {
  const { text } = document;
  const isShown = (): boolean => text.length <= LIMITS.documentLength && !mayHoldKeys(text);
  const found = lookups.get(document) ?? { lines: isShown() ? text.split('\n') : [], source: sourceOf(text) };
  lookups.set(document, found);
  return found;
}

function spanOfField({ place, object }: PlacedObject, path: FieldPath, within?: Diagnostic['within']): Span {
  const hasNoMetadata = object.resource?.apiVersion === FIRST_FORMAT && path[0] === 'metadata';
  return spanOf(place.document, [...object.prefix, ...path.slice(Number(hasNoMetadata))], within);
}

export const locateField = (placed: PlacedObject, path: FieldPath, within?: Diagnostic['within']): Location =>
  locationOf(placed.place, spanOfField(placed, path, within));

/** For a document that is no object, or was not read as one. */
export const locateInDocument = (place: PlacedDocument, path: FieldPath): Location =>
  locationOf(place, spanOf(place.document, path));

export const isWritten = (placed: PlacedObject, path: FieldPath): boolean => !spanOfField(placed, path).absent;

const LONGEST_EXCERPT = 1000;

function locationOf({ file, line, document }: PlacedDocument, span: Span): Location {
  const { lines, source } = lookupsOf(document);
  const location = { file, line: line + span.line, column: span.column + 1, ...(source && { source }) };
  const excerpt = lines[span.line]?.trimEnd();
  if (!excerpt || excerpt.length > LONGEST_EXCERPT) return location;
  return { ...location, excerpt, length: Math.max(1, Math.min(span.length ?? 1, excerpt.length - span.column)) };
}

/** Goes by the text alone, since the document may be broken, cut short or of a misspelt kind. */
export function mayHoldKeys(text: string): boolean {
  if (
    /kind\W{1,9}secret|PRIVATE KEY|LS0tLS1CRUdJT|private_?key\W{1,200}inline|rediss?:\/\/[^\s@]{1,400}@|\0/i.test(text)
  )
    return true;
  return /(^|[\s"'{,])(string)?data\W?\s?:/i.test(text) && !/kind\W{1,9}ConfigMap/.test(text);
}
