import { type Diagnostic, type FieldPath, formatPath, type ObjectId, type Severity } from '../base/diagnostic.ts';

interface Details {
  readonly code?: string;
  readonly help?: string;
  readonly note?: string;
}

interface Subject {
  readonly object?: ObjectId;
  /** A code that is not reported. */
  readonly overlook?: string;
}

/** More would only hide the first ones. */
const MOST_PER_SEVERITY = 50;

/** Collects the findings about one object. A `Report` stands at one of its fields; `at` steps further in. */
export class Report {
  readonly diagnostics: Diagnostic[];
  readonly #subject: Subject;
  readonly #parent: Report | undefined;
  readonly #steps: FieldPath;

  constructor(subject: Subject, parent?: Report, steps: FieldPath = []) {
    this.diagnostics = parent?.diagnostics ?? [];
    this.#subject = subject;
    this.#parent = parent;
    this.#steps = steps;
  }

  get path(): FieldPath {
    return [...(this.#parent?.path ?? []), ...this.#steps];
  }

  get failed(): boolean {
    return this.diagnostics.some(({ severity }) => severity === 'error');
  }

  at(...steps: FieldPath): Report {
    return new Report(this.#subject, this, steps);
  }

  /** Checks each item of the list in the field `name`. */
  each<Item>(name: string, items: readonly Item[] | undefined, check: (item: Item, at: Report) => void): void {
    items?.forEach((item, index) => void check(item, this.at(name, index)));
  }

  /** `text` follows the field's path to make a sentence: `spec.hosts` + `must not be empty`. */
  error(text: string, details?: Details): void {
    this.add('error', text, { code: 'invalid-value', ...details });
  }

  warn(text: string, details?: Details): void {
    this.add('warning', text, { code: 'doubtful-value', ...details });
  }

  /** `when` ends the sentence: `is required` + `for type ExternalName`. */
  missing(name: string, when?: string): void {
    this.at(name).error(when ? `is required ${when}` : 'is required', { code: 'missing-field' });
  }

  /** Reports what a syntax check found, if anything. */
  check(problem: string | undefined): void {
    if (problem) this.error(problem);
  }

  add(severity: Severity, text: string, details: Details & { readonly code: string }): void {
    if (details.code === this.#subject.overlook) return;
    if (this.diagnostics.filter((found) => found.severity === severity).length >= MOST_PER_SEVERITY) return;
    const { path } = this;
    const message = path.length ? `${formatPath(path)} ${text}` : text;
    this.diagnostics.push({ ...details, severity, message, object: this.#subject.object, path });
  }
}

/** A user's value as it appears in a message. */
export function quote(value: unknown): string {
  const text = JSON.stringify(value) ?? 'nothing';
  return text.length > 80 ? `${text.slice(0, 77)}...` : text;
}
