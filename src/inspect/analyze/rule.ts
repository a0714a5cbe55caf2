import type { Diagnostic, FieldPath, ObjectId, Severity } from '../../base/diagnostic.ts';
import type { Survey } from './survey.ts';

export interface Finding {
  /** The one whose intent fails. */
  readonly object: ObjectId;
  readonly path: FieldPath;
  /** The cause, with the values that were found. Never a header's value or inline data, which may be a credential. */
  readonly message: string;
  /** What to edit. */
  readonly help: string;
  /** Where it is not the rule's. */
  readonly severity?: Severity;
  /** Of an object's findings with one cause, only the first is reported. So special rules precede general ones. */
  readonly cause?: string;
  /** Picks out what reading or compiling said about the same fault of this object, in fewer words. */
  readonly replaces?: (diagnostic: Diagnostic) => boolean;
}

export interface Rule {
  /** Also the name of its file, its test and its section of `docs/findings.md`. */
  readonly code: string;
  readonly severity: Severity;
  /** What `explain CODE` prints. */
  readonly explanation: string;
  check(survey: Survey): Iterable<Finding>;
}

/** For `replaces`: the diagnostics with one of these codes, at or below a field. */
export const under =
  (prefix: FieldPath, ...codes: string[]) =>
  ({ code, path = [] }: Diagnostic): boolean =>
    codes.includes(code) && prefix.every((step, at) => path[at] === step);
