// Refuses input that is too large, before any of it is parsed.
import type { Diagnostic } from '../base/diagnostic.ts';
import { splitDocuments } from '../resources/documents.ts';
import { inMebibytes, LIMITS } from '../resources/limits.ts';

const SPLIT = 'split it into several files';

const pastLimit = (file: string, message: string, help?: string): Diagnostic => ({
  code: 'input-limit',
  severity: 'error',
  message,
  help,
  file,
});

export const tooLarge = (name: string): Diagnostic =>
  pastLimit(name, `${name} is past the limit of ${inMebibytes(LIMITS.fileBytes)} for one file`, SPLIT);

export const tooMany = (name: string): Diagnostic =>
  pastLimit(name, `with ${name}, the input is past the limit of ${LIMITS.objects} objects`);

export const tooManyAliases = (name: string): Diagnostic =>
  pastLimit(
    name,
    `the aliases of ${name} expand past the limit of ${inMebibytes(LIMITS.fileAliasExpansion)} for one file`,
    SPLIT,
  );

export const tooMuchRereading = (name: string): Diagnostic =>
  pastLimit(
    name,
    `${name} is past the limit of ${inMebibytes(LIMITS.fileRereading)} of text that is read again for its indentation`,
    'indent the lines inside brackets and quotes further than their key',
  );

export function checkValues(name: string, text: string): Diagnostic | undefined {
  if (text.length <= LIMITS.fileValues) return undefined;
  const value = /\r\n?|[\n,[{\ufeff]|- /g;
  for (let count = 0; value.test(text); ) {
    if (++count > LIMITS.fileValues)
      return pastLimit(name, `${name} is past the limit of ${LIMITS.fileValues} lines and values for one file`, SPLIT);
  }
  return undefined;
}

/** No object is shorter than this. */
const LEAST_OBJECT_LENGTH = 40;

/** Gives a check for each file of an input in turn, of all that there is so far. */
export function runningTotal(): (name: string, text: string) => Diagnostic | undefined {
  const uncounted: string[] = [];
  let length = 0;
  let documents = 0;
  return (name, text) => {
    length += text.length;
    if (length > LIMITS.inputBytes) {
      const message = `with ${name}, the input is past the limit of ${inMebibytes(LIMITS.inputBytes)}`;
      return pastLimit(name, message, 'name only the folders that hold manifests');
    }
    uncounted.push(text);
    if (length < LIMITS.objects * LEAST_OBJECT_LENGTH) return undefined;
    for (const each of uncounted.splice(0))
      for (const _ of splitDocuments(each)) if (++documents > LIMITS.objects) return tooMany(name);
    return undefined;
  };
}
