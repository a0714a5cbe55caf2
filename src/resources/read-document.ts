import type { FieldPath } from '../base/diagnostic.ts';
import { type Fields, isObject } from '../envoy/json.ts';
import { countOf } from './documents.ts';
import { LIMITS } from './limits.ts';
import { type Reading, type ReadOptions, readObject } from './read-object.ts';
import { quote, Report } from './report.ts';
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
  /** What its aliases add. */
  readonly expansion: number;
  /** How much of it was parsed more than once. */
  readonly rereading: number;
}

const ONE_STRING: TextProblem = {
  code: 'not-an-object',
  severity: 'error',
  message: 'YAML reads this whole document as one string',
  help: 'put a space after each ":", and start comments with #',
  line: 0,
  column: 0,
};

const TOO_MANY: TextProblem = {
  code: 'input-limit',
  severity: 'error',
  message: `this list is past the limit of ${LIMITS.objects} objects`,
  line: 0,
  column: 0,
};

const isList = ({ kind, items }: Fields): boolean =>
  typeof kind === 'string' && /list$/i.test(kind) && Array.isArray(items);

function countObjects(item: unknown): number {
  if (Array.isArray(item)) return item.reduce((sum: number, inner) => sum + countObjects(inner), 0);
  return isObject(item) ? (isList(item) ? countObjects(item.items) : 1) : 0;
}

function readObjects(item: unknown, options: ReadOptions, prefix: FieldPath, implied?: Fields): DocumentObject[] {
  if (Array.isArray(item)) return item.flatMap((inner, at) => readObjects(inner, options, [...prefix, at], implied));
  if (!isObject(item)) return [];
  const kind = isList(item) ? String(item.kind) : '';
  // The API server leaves out the kind of the items in a ServiceList.
  if (kind.endsWith('List'))
    return readObjects(item.items, options, [...prefix, 'items'], {
      apiVersion: item.apiVersion,
      kind: kind.slice(0, -4),
    });
  const reading =
    kind && item.apiVersion === 'v1'
      ? miscasedList(kind)
      : readObject(implied ? { ...implied, ...item } : item, options);
  return reading.resource || reading.diagnostics.length ? [{ ...reading, prefix }] : [];
}

function miscasedList(kind: string): Reading {
  const report = new Report({});
  const help = `did you mean ${quote(`${kind.slice(0, -4)}List`)}? The case matters`;
  report.at('kind').error(`${quote(kind)} does not exist`, { code: 'unknown-kind', help });
  return { id: undefined, refused: true, diagnostics: report.diagnostics };
}

/** A lookalike may be what hides an object's kind, and a second `kind` what replaced the object. */
const HIDDEN_OBJECT = /^\W{0,99}kind\W{1,99}[“”‘’„\u00a0]/m;
const hasTwoKinds = (text: string): boolean => text.split(/^kind:/m, 3).length > 2;

export function readDocument(text: string, options: ReadOptions): Document {
  const { value, problems, expansion = 0, rereading = 0 } = readYaml(text);
  const document = { text, lines: countOf('\n', text), objects: [], expansion, rereading };
  if (typeof value === 'string' && value.includes('apiVersion')) return { ...document, problems: [ONE_STRING] };
  if (countObjects(value) > LIMITS.objects) return { ...document, problems: [TOO_MANY] };
  const objects = readObjects(value, options, []);
  // A doubt about a document that is not the mesh's business is not either.
  const matters = objects.length > 0 || !problems.length || HIDDEN_OBJECT.test(text) || hasTwoKinds(text);
  return {
    ...document,
    objects,
    problems: matters ? problems : problems.filter(({ severity }) => severity === 'error'),
  };
}
