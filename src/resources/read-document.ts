import type { FieldPath } from '../base/diagnostic.ts';
import { type Fields, isObject } from '../envoy/json.ts';
import { countOf } from './documents.ts';
import { type Reading, type ReadOptions, readObject } from './read-object.ts';
import { readYaml } from './yaml.ts';
import type { TextProblem } from './yaml-problems.ts';

export interface DocumentObject extends Reading {
  /** The way to it from the document's root: empty, unless it is in a List. */
  readonly prefix: FieldPath;
}

/** All that follows from a document's text, wherever in a file that stands. */
export interface Document {
  readonly text: string;
  readonly lines: number;
  readonly objects: readonly DocumentObject[];
  readonly problems: readonly TextProblem[];
}

const ONE_STRING: TextProblem = {
  code: 'not-an-object',
  severity: 'error',
  message: 'YAML reads this whole document as one string',
  help: 'put a space after each ":", and start comments with #',
  line: 0,
  column: 0,
};

export function readDocument(text: string, options: ReadOptions): Document {
  const { value, problems } = readYaml(text);
  if (typeof value === 'string' && value.includes('apiVersion'))
    return { text, lines: countOf('\n', text), objects: [], problems: [ONE_STRING] };
  const objects: DocumentObject[] = [];
  const unpack = (item: unknown, prefix: FieldPath, implied?: Fields): void => {
    if (Array.isArray(item)) for (const [at, inner] of item.entries()) unpack(inner, [...prefix, at], implied);
    else if (!isObject(item)) return;
    else if (typeof item.kind === 'string' && item.kind.endsWith('List') && Array.isArray(item.items)) {
      // The API server leaves out the kind of the items in a ServiceList.
      unpack(item.items, [...prefix, 'items'], { apiVersion: item.apiVersion, kind: item.kind.slice(0, -4) });
    } else {
      const reading = readObject(implied ? { ...implied, ...item } : item, options);
      if (reading.resource || reading.diagnostics.length) objects.push({ ...reading, prefix });
    }
  };
  unpack(value, []);
  // A doubt about a document that is not the mesh's business is not either. A lookalike may be what hides its kind.
  const matters = objects.length > 0 || /^\W*kind\W+[“”‘’„\u00a0]/m.test(text);
  return {
    text,
    lines: countOf('\n', text),
    objects,
    problems: matters ? problems : problems.filter(({ severity }) => severity === 'error'),
  };
}
