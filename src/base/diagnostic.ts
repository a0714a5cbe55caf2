/** `Kind/namespace/name`, or `Kind/name` for a kind without namespaces. */
export type ObjectId = string;

/** The way from an object's root to one of its fields. */
export type FieldPath = readonly (string | number)[];

export type Severity = 'error' | 'warning' | 'info';

/** Lines and columns count from 1. */
export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** The template or base from which Helm or Kustomize made this part of the file. */
  readonly source?: string;
  /** The source line, left out where it could hold a key. */
  readonly excerpt?: string;
  /** How many characters of the excerpt the finding is about. */
  readonly length?: number;
}

/**
 * One finding about the input. The stages name the object and the path; the location is looked up when the finding is
 * shown, so that moving a document within its file recomputes nothing.
 */
export interface Diagnostic extends Partial<Location> {
  /** Stable and kebab-case, such as `unknown-field`. */
  readonly code: string;
  readonly severity: Severity;
  /** Stands alone: the cause, with the values that were found. */
  readonly message: string;
  /** Context that is not the cause. */
  readonly note?: string;
  /** The fix. */
  readonly help?: string;
  readonly object?: ObjectId;
  readonly path?: FieldPath;
  /** A place inside the field's text: the text up to and with its first character, and its length. */
  readonly within?: { readonly upTo: string; readonly length: number };
}

/** `FILE:LINE`, with the template behind it. Empty if the place is not known. */
export function formatPlace({ file, line, source }: Partial<Location>): string {
  return file ? `${file}${line ? `:${line}` : ''}${source ? ` (from ${source})` : ''}` : '';
}

/** `['spec', 'http', 0, 'x-y']` as `spec.http[0]["x-y"]`. */
export function formatPath(path: FieldPath): string {
  return path
    .map((step, at) => {
      if (typeof step === 'number') return `[${step}]`;
      if (!/^[A-Za-z_@]\w*$/.test(step)) return `[${JSON.stringify(step)}]`;
      return at === 0 ? step : `.${step}`;
    })
    .join('');
}

/** Equal for the same finding, whichever proxy has it and wherever its line has moved. */
export const findingKey = ({ code, object, path, message }: Diagnostic): string =>
  JSON.stringify([code, object, path, message]);
