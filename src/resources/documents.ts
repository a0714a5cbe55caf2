/** One YAML or JSON document of a file. */
export interface DocumentText {
  readonly text: string;
  /** Where it starts in the file. That is always the start of a line. */
  readonly offset: number;
}

/** A `---` line, or only the start of one if a value follows on it. */
const SEPARATOR = /---[ \t]*(?:#.*)?(?:\n|$)|(?=--- )/y;
const DIRECTIVES = /^(?:#.*\n|\n){0,200}(?:%(?:YAML|TAG) .*\n){1,20}$/;
/** The items of a List as kubectl prints it. */
const LIST_START = /^apiVersion: v1\nitems:\n(?=- )/;

/** With `\n` for each line end. Files that were joined with `cat` have a byte-order mark at the start of each. */
export function withPlainLines(text: string): string {
  const lines = text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
  return lines.includes('\ufeff') ? lines.replace(/^\ufeff/gm, '') : lines;
}

/**
 * Splits a file as kubectl does, by its lines alone, so that each document can be parsed, cached or broken alone.
 * Lines end in `\n`.
 */
export function* splitDocuments(text: string): Generator<DocumentText> {
  const separatorAt = (at: number): number | undefined => {
    SEPARATOR.lastIndex = at;
    return SEPARATOR.test(text) ? SEPARATOR.lastIndex - at : undefined;
  };
  for (const document of splitAt({ text, offset: 0 }, '---', separatorAt)) {
    if (/^\s*\{/.test(document.text)) yield* splitJson(document);
    else if (!DIRECTIVES.test(document.text)) yield* splitList(document);
  }
}

/** Cuts before the lines that start with `mark`, where `skip` gives the length of what belongs to neither side. */
function* splitAt(
  { text, offset }: DocumentText,
  mark: string,
  skip: (at: number) => number | undefined,
): Generator<DocumentText> {
  let start = 0;
  for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) {
    const length = at === 0 || text[at - 1] === '\n' ? skip(at) : undefined;
    if (length === undefined) continue;
    if (at > start) yield { text: text.slice(start, at), offset: offset + start };
    start = at + length;
  }
  if (start < text.length) yield { text: text.slice(start), offset: offset + start };
}

/** kubectl also reads JSON objects that simply follow one another. */
function splitJson(document: DocumentText): Iterable<DocumentText> {
  const followsObject = (at: number): boolean =>
    document.text
      .slice(Math.max(0, at - 9), at)
      .trimEnd()
      .endsWith('}');
  return splitAt(document, '{', (at) => (followsObject(at) ? 0 : undefined));
}

/** A whole cluster's List is too large to parse at once. Each of its items becomes a document: a list of one. */
function splitList(document: DocumentText): Iterable<DocumentText> {
  const { text, offset } = document;
  const start = LIST_START.exec(text)?.[0].length;
  const end = start === undefined ? -1 : text.search(/^kind: List$/m);
  if (start === undefined || end < 0 || /[:-] &[\w-]+\s/.test(text)) return [document];
  return splitAt({ text: text.slice(start, end), offset: offset + start }, '- ', () => 0);
}

export function countOf(sign: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(sign); at >= 0; at = text.indexOf(sign, at + 1)) count++;
  return count;
}
