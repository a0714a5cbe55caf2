import { dirname, isAbsolute, join } from 'node:path';
import type { Diagnostic, FieldPath, Location } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import { withoutSecrets } from '../../inspect/analyze/redact.ts';
import { locateInDocument } from '../../sources/locations.ts';
import type { PlacedDocument } from '../../sources/source-file.ts';

/** A field of a test file, at which a check can fail. */
export class Place {
  readonly #document: PlacedDocument;
  readonly #path: FieldPath;

  constructor(document: PlacedDocument, path: FieldPath = []) {
    this.#document = document;
    this.#path = path;
  }

  get location(): Location {
    return locateInDocument(this.#document, this.#path);
  }

  at(...steps: FieldPath): Place {
    return new Place(this.#document, [...this.#path, ...steps]);
  }

  /** A path that the test file names, as seen from the working folder. */
  beside(path: string): string {
    return isAbsolute(path) ? path : join(dirname(this.#document.file), path);
  }

  locate(diagnostic: Diagnostic): Diagnostic {
    return withoutSecrets({ ...diagnostic, ...this.location });
  }

  failure(message: string, details?: Pick<Diagnostic, 'note' | 'help'>): Diagnostic {
    return this.locate({ code: 'test-failed', severity: 'error', message, ...details });
  }

  /** Looks up what this field names. If that throws, the error points here. */
  resolve<Found>(find: () => Found): Found {
    try {
      return find();
    } catch (error) {
      if (!(error instanceof GlassmeshError) || error.diagnostic.line) throw error;
      const { code, message, severity: _severity, ...details } = this.locate(error.diagnostic);
      throw new GlassmeshError(code, message, details);
    }
  }
}
