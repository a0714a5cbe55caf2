/** One YAML or JSON document of a file. */
export interface DocumentText {
  readonly text: string;
  /** Where it starts in the file. That is always the start of a line. */
  readonly offset: number;
}

/** A `---` line, or only the start of one if a value follows on it. Directives go with it. */
const SEPARATOR = /^(?:%(?:YAML|TAG) .*\r?\n){0,9}---[ \t]*(?:#.*)?(?:\r?\n|$)|^(?=--- )/gm;
/** kubectl also reads JSON objects that simply follow one another. */
const JSON_BOUNDARY = /\n(?=\{)(?<=\}\s{1,9})/g;
/** The items of a List as kubectl prints it. */
const LIST_START = /^apiVersion: v1\r?\nitems:\r?\n(?=- )/;

/** Splits a file as kubectl does, by its lines alone, so that each document can be parsed, cached or broken alone. */
export function splitDocuments(text: string): DocumentText[] {
  return splitAt({ text, offset: 0 }, SEPARATOR).flatMap((document) =>
    /^\s*\{/.test(document.text) ? splitAt(document, JSON_BOUNDARY) : splitList(document),
  );
}

function splitAt({ text, offset }: DocumentText, boundary: RegExp): DocumentText[] {
  const parts: DocumentText[] = [];
  let start = 0;
  for (const { index, 0: found } of text.matchAll(boundary)) {
    if (index > start) parts.push({ text: text.slice(start, index), offset: offset + start });
    start = index + found.length;
  }
  if (start < text.length) parts.push({ text: text.slice(start), offset: offset + start });
  return parts;
}

/** A whole cluster's List is too large to parse at once. Each of its items becomes a document: a list of one. */
function splitList(document: DocumentText): DocumentText[] {
  const { text, offset } = document;
  const start = LIST_START.exec(text)?.[0].length;
  const end = start === undefined ? -1 : text.search(/^kind: List\r?$/m);
  if (start === undefined || end < 0 || /[:-] &[\w-]+\s/.test(text)) return [document];
  return splitAt({ text: text.slice(start, end), offset: offset + start }, /^(?=- )/gm);
}
