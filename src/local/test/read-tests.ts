import type { Diagnostic } from '../../base/diagnostic.ts';
import { TARGETS } from '../../base/target.ts';
import { withPlainLines } from '../../resources/documents.ts';
import { Report } from '../../resources/report.ts';
import { conform } from '../../resources/shape.ts';
import { readYaml } from '../../resources/yaml.ts';
import { readAll } from '../../sources/files.ts';
import { listFiles } from '../../sources/list-files.ts';
import { problemsOf } from '../../sources/locations.ts';
import { type PlacedDocument, readDocuments } from '../../sources/source-file.ts';
import { hasTestName, isTestFile } from '../../sources/test-file.ts';
import { TEST_FILE } from './format.ts';
import { Place } from './place.ts';
import { checkStrictly } from './shapes.ts';
import type { TestSpec } from './spec.ts';

export interface Test {
  readonly spec: TestSpec;
  readonly place: Place;
}

export interface TestFile {
  readonly file: string;
  readonly tests: readonly Test[];
  /** With an error among them, the tests must not be run. */
  readonly diagnostics: readonly Diagnostic[];
}

/** kubectl lets the later of two equal keys win. Here the earlier would be a check that is never made. */
const strictAboutKeys = (found: Diagnostic): Diagnostic =>
  found.code === 'duplicate-key' ? { ...found, severity: 'error', message: 'this key is a duplicate' } : found;

function readDocumentTests(placed: PlacedDocument): Omit<TestFile, 'file'> {
  const { value, problems } = readYaml(placed.document.text);
  const found = problemsOf({ ...placed, document: { ...placed.document, problems } }).map(strictAboutKeys);
  if (value === undefined || value === null) return { tests: [], diagnostics: found };
  const report = new Report({});
  conform(TEST_FILE, value, report);
  if (!report.failed) checkStrictly(TEST_FILE, value, report);
  const root = new Place(placed);
  const specs = report.failed ? [] : (value as { tests: TestSpec[] }).tests;
  const located = report.diagnostics.map(({ path = [], message, ...rest }) =>
    root.at(...path).locate({ ...rest, message: path.length ? message : `a test file ${message}` }),
  );
  return {
    tests: specs.map((spec, at) => ({ spec, place: root.at('tests', at) })),
    diagnostics: [...found, ...located],
  };
}

export function parseTests(file: string, text: string): TestFile {
  const documents = readDocuments(file, withPlainLines(text), [], {
    namespace: 'default',
    target: TARGETS.glassmesh,
  });
  if (!Array.isArray(documents)) return { file, tests: [], diagnostics: [documents] };
  const parts = documents.map(readDocumentTests);
  const tests = parts.flatMap((part) => part.tests);
  const diagnostics = parts.flatMap((part) => part.diagnostics);
  if (!tests.length && !diagnostics.length)
    diagnostics.push({ code: 'no-tests', severity: 'warning', message: `${file} has no tests`, file });
  return { file, tests, diagnostics };
}

/** The test files among `paths`. With `named`, a file that is named by itself is one whatever it is called. */
export async function readTests(paths: readonly string[], named: boolean): Promise<TestFile[]> {
  const isChosen = (name: string): boolean => named && paths.includes(name);
  const files = listFiles(paths).filter(({ name }) => isChosen(name) || hasTestName(name));
  return (await readAll(files)).flatMap((content) =>
    'text' in content && (isChosen(content.name) || isTestFile(content.name, content.text))
      ? [parseTests(content.name, content.text)]
      : [],
  );
}
