// Finds where a field stands in its document, which is parsed again for that.
import { byIdentity } from '../base/cached.ts';
import type { Diagnostic, FieldPath } from '../base/diagnostic.ts';
import { countOf } from '../resources/documents.ts';
import { positionsIn, type Span } from '../resources/position.ts';
import type { Document } from '../resources/read-document.ts';

type Outline = ReturnType<typeof positionsIn>;

/** An outline takes many times the memory of its text, so all are dropped once they have this many values. */
const MOST_OUTLINED_VALUES = 300_000;
/** What even an empty outline takes. */
const LEAST_VALUES = 30;

let outlines = new WeakMap<Document, Outline>();
let outlinedValues = 0;

function outlineOf(document: Document): Outline {
  const known = outlines.get(document);
  if (known) return known;
  if (outlinedValues > MOST_OUTLINED_VALUES) {
    outlines = new WeakMap();
    outlinedValues = 0;
  }
  const outline = positionsIn(document.text);
  outlines.set(document, outline);
  outlinedValues += LEAST_VALUES + document.lines + countOf(',', document.text);
  return outline;
}

const spansOf = byIdentity((_: Document) => new Map<string, Span>());

export function spanOf(document: Document, path: FieldPath, within?: Diagnostic['within']): Span {
  const spans = spansOf(document);
  const key = JSON.stringify([path, within]);
  const span = spans.get(key) ?? outlineOf(document)(path, within);
  spans.set(key, span);
  return span;
}
