import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dump } from 'js-yaml';
import { GlassmeshError } from '../../base/error.ts';
import { counted, indented } from '../../base/words.ts';
import { describeRequest } from '../../local/sandbox/request.ts';
import { Sandbox } from '../../local/sandbox/sandbox.ts';
import { configTests, firstRequests, MOST_REQUESTS, mayDoHarm, requestTest } from '../../local/test/first-tests.ts';
import { hasTestName } from '../../sources/test-file.ts';
import { cannotWrite } from '../../sources/write-file.ts';
import { printJson, write } from '../output/output.ts';
import { printable } from '../output/printable.ts';
import { progressLine } from '../output/progress.ts';
import { diagnosticPrinter, envoyFor, loadVersions, pathsOf } from './prove-inputs.ts';
import type { TestOptions } from './prove-options.ts';

const NAME = 'mesh.test.yaml';
/** The pods of so many requests start together, since one Envoy's start is mostly waiting. */
const REQUESTS_AHEAD = 8;
const HEAD = '# What the mesh did when `glassmesh test --init` wrote this. Keep what is meant, and name it.\n';

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

function fileFor(given: string | undefined, [first = '.']: readonly string[]): string {
  const file =
    given === undefined
      ? join(isFolder(first) ? first : dirname(first), NAME)
      : isFolder(given)
        ? join(given, NAME)
        : given;
  if (!hasTestName(file))
    throw new GlassmeshError('usage', `the name of a test file ends in .test.yaml, and ${file} does not`);
  if (!existsSync(file)) return file;
  throw new GlassmeshError('file-exists', `${file} exists already`, {
    help: 'name another, as in `glassmesh test --init more.test.yaml`',
  });
}

export async function writeFirstTests(given: string | undefined, options: TestOptions): Promise<void> {
  const file = fileFor(given, pathsOf(options));
  const { model } = await loadVersions(options);
  const tests = configTests(model);
  const notes: string[] = [];
  const requests = [];
  for (const request of firstRequests(model)) if (requests.push(request) > MOST_REQUESTS) break;
  if (requests.splice(MOST_REQUESTS).length)
    notes.push(`Stopped at ${MOST_REQUESTS} requests; --coverage lists the routes that are left.`);
  const harmful = requests.filter((request) => mayDoHarm(model, request, options.allowCommands ?? false));
  for (const request of harmful)
    notes.push(`Left out ${describeRequest(request)}: it could change a real application's data.`);
  const harmless = requests.filter((request) => !harmful.includes(request));

  const progress = progressLine();
  const settings = { ...options, observed: true, applications: true, onDiagnostic: diagnosticPrinter(progress.clear) };
  const sandbox = await Sandbox.open({ ...settings, inputs: model.inputs, envoy: await envoyFor(options) });
  try {
    for (const [at, request] of harmless.entries()) {
      progress.show({ message: 'making requests', done: at / harmless.length });
      if (at % REQUESTS_AHEAD === 0)
        await sandbox.wake(harmless.slice(at, at + REQUESTS_AHEAD).flatMap((each) => model.wayOf(each)));
      const test = await requestTest(model, sandbox, request);
      if (!test) notes.push(`Left out ${describeRequest(request)}: it gets no steady answer.`);
      else if (!tests.some(({ name }) => name === test.name)) tests.push(test);
    }
  } finally {
    progress.clear();
    await sandbox.close();
  }
  if (!tests.length)
    throw new GlassmeshError(
      'no-tests',
      'there is nothing to test: the input has no route, Service or EnvoyFilter that a proxy gets',
    );
  const items = tests.map((test) => indented(dump([JSON.parse(JSON.stringify(test))], { lineWidth: -1 }), 2));
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${HEAD}tests:\n${items.join('\n')}`, { flag: 'wx' });
  } catch (cause) {
    throw cannotWrite(file, cause);
  }
  if (options.output === 'json') await printJson({ file, tests: tests.length, notes });
  else
    await write(
      [...notes, `Wrote ${counted(tests.length, 'test')} to ${file}.`].map((line) => `${printable(line)}\n`).join(''),
    );
}
