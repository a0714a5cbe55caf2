import { type Diagnostic, type FieldPath, formatPath, type ObjectId, type Severity } from '../base/diagnostic.ts';

interface Details {
  readonly code?: string;
  readonly help?: string;
  readonly note?: string;
  readonly within?: Diagnostic['within'];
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

  /** Checks those of some fields that are set: the syntax of a single value, or of each item in a list. */
  fields<Name extends string, Value>(
    holder: { readonly [Key in NoInfer<Name>]?: NoInfer<Value> | readonly NoInfer<Value>[] } | undefined,
    names: readonly Name[],
    syntax: (value: Value) => string | undefined,
  ): void {
    for (const name of names) {
      const value = holder?.[name];
      if (Array.isArray(value)) this.each(name, value, (item, at) => at.check(syntax(item)));
      else if (value !== undefined) this.at(name).check(syntax(value as Value));
    }
  }

  /** Refuses those of some fields that are set. `when` ends the sentence: `cannot be set` + `with a redirect`. */
  forbid<Name extends string>(
    holder: { readonly [Key in NoInfer<Name>]?: unknown },
    names: readonly Name[],
    when: string,
  ): void {
    for (const name of names) {
      if (holder[name] !== undefined) this.at(name).error(`cannot be set ${when}`, { code: 'conflicting-fields' });
    }
  }

  /** Refuses a value that has none of some fields. */
  needsOne<Name extends string>(holder: { readonly [Key in NoInfer<Name>]?: unknown }, names: readonly Name[]): void {
    if (names.every((name) => holder[name] === undefined))
      this.error(`needs one of ${names.join(', ')}`, { code: 'missing-field' });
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
