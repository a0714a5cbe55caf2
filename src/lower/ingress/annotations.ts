// Reads annotations as data. A value that does not parse becomes a problem, and never reaches the config.
import { sortedEntries } from '../../base/collections.ts';
import type { FieldPath, ObjectId } from '../../base/diagnostic.ts';
import { field, type Source } from '../../base/origin.ts';
import type { StringMap } from '../../resources/kubernetes.ts';
import { quote } from '../../resources/report.ts';
import type { ForeignController } from './settings.ts';

/** The second of ingress-nginx's is the one that it had before 0.9. */
export const PREFIXES: Readonly<Record<ForeignController, readonly [string, ...string[]]>> = {
  nginx: ['nginx.ingress.kubernetes.io/', 'ingress.kubernetes.io/'],
  alb: ['alb.ingress.kubernetes.io/'],
};

/** Annotations, and where they are written. */
export interface Layer {
  readonly object: ObjectId;
  readonly values: StringMap | undefined;
  readonly at: FieldPath;
  /** For values that stand for the fields of another kind, so that `at` is all of their place. */
  readonly isMade?: boolean;
}

export interface Problem {
  readonly object: ObjectId;
  readonly path: FieldPath;
  readonly message: string;
  readonly help: string;
  /** The paths that it concerns refuse traffic. */
  readonly refuses?: boolean;
}

export interface Annotation {
  /** Without its prefix. */
  readonly name: string;
  readonly key: string;
  readonly value: string;
  readonly object: ObjectId;
  readonly path: FieldPath;
  readonly source?: Source;
}

/** A kind of value. `parse` gives undefined for a text that is not `wanted`. */
export interface Format<Value> {
  readonly wanted: string;
  parse(text: string): Value | undefined;
}

/** One controller's annotations. Earlier layers win. */
export class Annotations {
  readonly problems: Problem[] = [];
  readonly #found = new Map<string, Annotation>();

  constructor(controller: ForeignController, layers: readonly Layer[]) {
    for (const { object, values, at, isMade } of layers) {
      for (const prefix of PREFIXES[controller]) {
        for (const [key, value] of sortedEntries(values)) {
          const name = key.slice(prefix.length);
          if (!key.startsWith(prefix) || this.#found.has(name)) continue;
          const path = isMade ? at : [...at, key];
          this.#found.set(name, { name, key, value: value.trim(), object, path, source: field(values, key) });
        }
      }
    }
  }

  all(): Annotation[] {
    return [...this.#found.values()];
  }

  has(...names: string[]): boolean {
    return names.some((name) => this.#found.has(name));
  }

  get(name: string): Annotation | undefined {
    return this.#found.get(name);
  }

  source(...names: string[]): Source {
    const sources = names.flatMap((name) => this.#found.get(name)?.source ?? []);
    return sources.length ? sources : undefined;
  }

  /** A bad value counts as absent. */
  read<Value>(name: string, format: Format<Value>): Value | undefined {
    return this.#parse(name, format, false);
  }

  /** For an annotation without which requests would get where they should not: a bad value refuses them. */
  guard<Value>(name: string, format: Format<Value>): Value | undefined {
    return this.#parse(name, format, true);
  }

  /** `text` follows the annotation's key to make a sentence. */
  warn(name: string, text: string, help: string, refuses = false): undefined {
    const found = this.#found.get(name);
    if (!found) return undefined;
    const { object, path, key } = found;
    this.problems.push({ object, path, message: `${key} ${text}`, help, refuses: refuses || undefined });
    return undefined;
  }

  refuse(name: string, text: string, help: string): undefined {
    return this.warn(name, text, help, true);
  }

  #parse<Value>(name: string, { wanted, parse }: Format<Value>, refuses: boolean): Value | undefined {
    const text = this.#found.get(name)?.value;
    if (text === undefined) return undefined;
    const help = /^\$[{(]?[A-Z_]+[})]?$/.test(text) ? `fill in ${text} with ${wanted}` : `write ${wanted}`;
    return parse(text) ?? this.warn(name, `is ${quote(text)}, which is not ${wanted}`, help, refuses);
  }
}
