import type { Diagnostic } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import { withPlainLines } from '../resources/documents.ts';
import type { ReadOptions } from '../resources/read-object.ts';
import { hasKustomizationName, type Kustomization, readKustomization } from './kustomization.ts';
import { problemsOf } from './locations.ts';
import { hasManifests } from './manifest-signs.ts';
import { checkValues } from './size-limits.ts';
import { isBroken, type PlacedDocument, type PlacedObject, readDocuments } from './source-file.ts';
import { isTestFile } from './test-file.ts';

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
  readonly kustomization?: Kustomization;
  /** About the file itself, not about its objects. */
  readonly diagnostics: readonly Diagnostic[];
  /** It could not be read, and `objects` are those of the last version that could. */
  readonly broken: boolean;
  /** It may be the start of a longer text that is still being written, so it is best not taken at once. */
  readonly doubtful: boolean;
}

export const NOTHING: FileVersion = {
  text: '',
  documents: [],
  objects: [],
  diagnostics: [],
  broken: false,
  doubtful: false,
};

const MOST_PROBLEMS = 50;

const warning = (file: string, code: string, message: string, help: string): Diagnostic => ({
  code,
  severity: 'warning',
  message,
  help,
  file,
});

export function readVersion(content: FileContent, options: ReadOptions, previous: FileVersion = NOTHING): FileVersion {
  if ('failure' in content) return keep(previous, [content.failure]);
  const { name, incidental } = content;
  const mayKustomize = hasKustomizationName(name);
  const isInForce = previous.objects.length > 0 || previous.kustomization !== undefined;
  if (!isInForce && incidental && !mayKustomize && !hasManifests(name, content.text)) return NOTHING;
  const excess = checkValues(name, content.text);
  if (excess) return keep(previous, [excess]);
  const text = withPlainLines(content.text);
  if (!isInForce && isTestFile(name, text)) return NOTHING;
  if (isInForce && !text) {
    return keep(previous, [warning(name, 'file-empty', `${name} is empty`, 'to remove its objects, delete the file')]);
  }
  const documents = readDocuments(name, text, previous.documents, options);
  if (!Array.isArray(documents)) return keep(previous, [documents]);
  const troubled = documents.filter(({ document }) => document.problems.length);
  const broken = troubled.filter(({ document }) => isBroken(document));
  const diagnostics = (broken.length ? broken : troubled).slice(0, MOST_PROBLEMS).flatMap(problemsOf);
  if (broken.length) return keep({ ...previous, documents }, diagnostics);

  const objects: PlacedObject[] = [];
  for (const place of documents) for (const object of place.document.objects) objects.push({ place, object });
  const kustomization = mayKustomize ? readKustomization(documents) : undefined;
  // The patches that half of a kustomization no longer names would count as objects.
  const doubtful = (kustomization?.inputs.length ?? 0) < (previous.kustomization?.inputs.length ?? 0);
  const version = { text, documents, objects, kustomization, diagnostics, broken: false, doubtful };
  return previous.objects.length ? guardLosses(name, previous, version) : version;
}

function keep(previous: FileVersion, problems: readonly Diagnostic[]): FileVersion {
  const note = previous.objects.length ? "the file's last good objects stay in force" : undefined;
  const diagnostics = problems.map((problem) => ({ ...problem, note }));
  const broken = problems.some(({ severity }) => severity === 'error');
  // A warning about a save that is still going on would only be noise.
  return { ...previous, diagnostics, broken, doubtful: !broken };
}

/** Half of a file is often valid YAML. This tells a loss that the user meant from one that only a bad save made. */
function guardLosses(name: string, previous: FileVersion, version: FileVersion): FileVersion {
  const { text, documents, objects } = version;
  const ids = new Set(objects.map(({ object }) => object.id));
  const lost = previous.objects.filter(({ object }) => object.resource && !ids.has(object.id));
  const lostLast =
    objects.length < previous.objects.length &&
    lost.length > 0 &&
    lost.at(-1) === previous.objects.findLast(({ object }) => object.resource);
  const rest =
    previous.text.length > text.length && previous.text.startsWith(text) ? previous.text.slice(text.length - 1) : '';
  const lostLines = /\n *[^\s#]/.test(rest);
  const endsInLine = lostLines
    ? /^[^\n]{2}/.test(rest)
    : lostLast && !rest && !text.endsWith('\n') && previous.text.endsWith('\n');
  const last = objects.at(-1)?.object;
  const lastBefore = previous.objects[objects.length - 1]?.object;
  const endsInObject = lostLines && lostLast && !equal(last?.resource, lastBefore?.resource);
  if (endsInLine || endsInObject) {
    const message = `${name} has lost its end, and stops within ${endsInLine ? 'a line' : 'an object'}`;
    return keep({ ...previous, documents }, [
      warning(name, 'file-cut-short', message, 'if that is meant, end it with a comment line'),
    ]);
  }
  const doubtful = lostLast || lostLines;
  // An object that cannot be named may be one of those that seem gone, and a refused one at the end may be half of itself.
  const unsure = objects.some(({ object }) => !object.resource && object.refused) || (lostLast && last?.refused);
  if (!unsure || !lost.length) return { ...version, doubtful };
  const names = lost.slice(0, 5).map(({ object }) => object.id);
  const kept = warning(
    name,
    'objects-kept',
    `objects that are no longer in ${name} stay in force: ${names.join(', ')}`,
    "mend the file's errors",
  );
  return { ...version, objects: [...objects, ...lost], diagnostics: [...version.diagnostics, kept], doubtful };
}
