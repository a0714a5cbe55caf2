import type { Diagnostic } from '../base/diagnostic.ts';
import { inMebibytes, LIMITS } from '../resources/limits.ts';
import type { ReadOptions } from '../resources/read-object.ts';
import { type PlacedDocument, type PlacedObject, problemsOf, readDocuments } from './source-file.ts';

/** What was found at a path: text, or the reason that there is none. */
export type FileContent = { readonly name: string } & (
  | {
      readonly text: string;
      /** It was only found in a folder, so it may be no manifest at all. */
      readonly incidental?: boolean;
    }
  | { readonly failure: Diagnostic }
);

/** What a file means, given what it meant before. */
export interface FileVersion {
  /** Of the last version that was taken, even in part. */
  readonly text: string;
  /** Those that were read last, whether or not they were taken. */
  readonly documents: readonly PlacedDocument[];
  readonly objects: readonly PlacedObject[];
  /** About the file itself, not about its objects. */
  readonly diagnostics: readonly Diagnostic[];
  /** It could not be read, and `objects` are those of the last version that could. */
  readonly broken: boolean;
  /** It may be the start of a longer text that is still being written, so it is best not taken at once. */
  readonly doubtful: boolean;
}

const NOTHING: FileVersion = { text: '', documents: [], objects: [], diagnostics: [], broken: false, doubtful: false };

export const tooLarge = (name: string): Diagnostic => ({
  code: 'input-limit',
  severity: 'error',
  message: `${name} is past the limit of ${inMebibytes(LIMITS.fileBytes)} for one file`,
  help: 'split it into several files',
  file: name,
});

export function readVersion(content: FileContent, options: ReadOptions, previous: FileVersion = NOTHING): FileVersion {
  const hadObjects = previous.objects.length > 0;
  const keep = (problems: readonly Diagnostic[], documents = previous.documents): FileVersion => {
    const note = hadObjects ? "the file's last good objects stay in force" : undefined;
    const broken = problems.some(({ severity }) => severity === 'error');
    return {
      ...previous,
      documents,
      diagnostics: problems.map((problem) => ({ ...problem, note })),
      broken,
      doubtful: false,
    };
  };
  if ('failure' in content) return keep([content.failure]);
  const { name, text, incidental } = content;
  if (incidental && !hadObjects && !/apiVersion|kind\W{0,2}:|\0/.test(text)) return NOTHING;
  const about = (code: string, message: string, help: string): Diagnostic => ({
    code,
    severity: 'warning',
    message,
    help,
    file: name,
  });
  if (hadObjects && !text)
    return keep([about('file-empty', `${name} is empty`, 'to remove its objects, delete the file')]);
  if ((text.match(/\n---|\n\{|\n- apiVersion/g)?.length ?? 0) > LIMITS.objects) return keep([tooMany(name)]);

  const documents = readDocuments(
    name,
    text,
    [...previous.documents, ...previous.objects.map(({ place }) => place)],
    options,
  );
  const problems = documents.flatMap(problemsOf).slice(0, MOST_PROBLEMS);
  if (documents.some(({ document }) => document.problems.some(({ severity }) => severity === 'error')))
    return keep(problems, documents);
  const objects = documents.flatMap((place) => place.document.objects.map((object) => ({ place, object })));
  if (!hadObjects) return { ...NOTHING, text, documents, objects, diagnostics: problems };

  const ids = new Set(objects.map(({ object }) => object.id));
  const lost = previous.objects.filter(({ object }) => object.resource && !ids.has(object.id));
  const lostTail = lost.at(-1) === previous.objects.findLast(({ object }) => object.resource) && lost.length > 0;
  const isStart = previous.text.startsWith(text) && /\n\s*[^\s#]/.test(previous.text.slice(text.length - 1));
  const shortened = lostTail || isStart;
  const endsInLine =
    !text.endsWith('\n') &&
    (isStart ? !/[\r\n]/.test(previous.text.charAt(text.length)) : previous.text.endsWith('\n'));
  if (shortened && endsInLine && (isStart || objects.length < previous.objects.length)) {
    return keep(
      [
        about(
          'file-cut-short',
          `${name} has lost its end, and stops within a line`,
          'if that is meant, end it with a line break',
        ),
      ],
      documents,
    );
  }
  // An object that cannot be named may be one of those that seem gone, and a refused one at the end may be half of itself.
  const last = objects.at(-1)?.object;
  const unsure = objects.some(({ object }) => !object.resource && object.refused) || (lostTail && last?.refused);
  if (!unsure || !lost.length)
    return { text, documents, objects, diagnostics: problems, broken: false, doubtful: shortened };
  const message = `objects that are no longer in ${name} stay in force: ${lost
    .slice(0, 5)
    .map(({ object }) => object.id)
    .join(', ')}`;
  const kept = about('objects-kept', message, "mend the file's errors");
  return {
    text,
    documents,
    objects: [...objects, ...lost],
    diagnostics: [...problems, kept],
    broken: false,
    doubtful: shortened,
  };
}

const MOST_PROBLEMS = 50;

export const tooMany = (name: string): Diagnostic => ({
  code: 'input-limit',
  severity: 'error',
  message: `with ${name}, the input is past the limit of ${LIMITS.objects} objects`,
  file: name,
});
