import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { unique } from '../../base/collections.ts';
import { GlassmeshError } from '../../base/error.ts';
import { COMMAND } from '../../local/application-plan.ts';
import { testFileSchema } from '../../local/test/format.ts';
import { readTests, type TestFile } from '../../local/test/read-tests.ts';
import type { TestResult } from '../../local/test/result.ts';
import { runTests } from '../../local/test/run-tests.ts';
import { cannotWrite } from '../../sources/write-file.ts';
import { printDiagnostics, showsColor } from '../output/diagnostics.ts';
import { printJson, write } from '../output/output.ts';
import { printable } from '../output/printable.ts';
import { progressLine } from '../output/progress.ts';
import { diagnosticPrinter, envoyFor, loadVersions, pathsOf } from './prove-inputs.ts';
import type { TestOptions } from './prove-options.ts';
import { toJunit } from './test-junit.ts';
import { formatResult, formatSummary } from './test-text.ts';

const COMMANDS_UNRUN = {
  code: 'command-not-allowed',
  severity: 'info',
  message: `the echo answers in place of each ${COMMAND}; --allow-commands runs them`,
} as const;

async function chosenTests(operands: readonly string[], options: TestOptions): Promise<TestFile[]> {
  const paths = operands.length ? operands : pathsOf(options);
  const files = await readTests(paths, operands.length > 0);
  const diagnostics = files.flatMap((file) => file.diagnostics);
  printDiagnostics(diagnostics);
  if (diagnostics.some(({ severity }) => severity === 'error'))
    throw new GlassmeshError('broken-tests', 'stopped, because a test file above has a mistake');
  if (!files.some(({ tests }) => tests.length)) {
    throw new GlassmeshError('no-tests', `there is no test in ${paths.join(', ')}`, {
      help: 'put tests in files named *.test.yaml, name such a file after the options, or write the first with --init',
    });
  }
  const words = options.name?.map((word) => word.toLowerCase()) ?? [''];
  const chosen = files.map((file) => ({
    ...file,
    tests: file.tests.filter(({ spec }) => words.some((word) => spec.name.toLowerCase().includes(word))),
  }));
  if (chosen.some(({ tests }) => tests.length)) return chosen;
  throw new GlassmeshError(
    'no-tests',
    `no test has ${words.map((word) => JSON.stringify(word)).join(' or ')} in its name`,
  );
}

function writeJunit(file: string, tests: readonly TestResult[]): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, toJunit(tests));
  } catch (cause) {
    throw cannotWrite(file, cause);
  }
}

async function runOnce(operands: readonly string[], options: TestOptions): Promise<number> {
  const { output, failUnder = 0, junit } = options;
  const started = performance.now();
  const { model, base } = await loadVersions(options);
  const files = await chosenTests(operands, options);
  if (!options.allowCommands && model.hasCommands && files.some(({ tests }) => tests.some(({ spec }) => spec.request)))
    printDiagnostics([COMMANDS_UNRUN]);
  const progress = progressLine();
  const color = showsColor(process.stdout);
  let envoy: Promise<string> | undefined;
  let file: string | undefined;
  const run = await runTests(model, files, {
    ...options,
    base,
    seconds: options.duration,
    findEnvoy: () => (envoy ??= envoyFor(options)),
    onDiagnostic: diagnosticPrinter(progress.clear),
    onProgress: process.stderr.isTTY ? progress.show : undefined,
    onResult(result) {
      progress.clear();
      if (output === 'text')
        process.stdout.write(
          `${result.file === file ? '' : `${printable(result.file)}\n`}${formatResult(result, color)}`,
        );
      file = result.file;
    },
  });
  const isShort = run.coverage.percent < failUnder;
  if (output === 'json') await printJson(run);
  else
    await write(
      output === 'junit'
        ? toJunit(run.tests)
        : formatSummary(run, (performance.now() - started) / 1000, options.coverage ?? isShort),
    );
  if (junit) writeJunit(junit, run.tests);
  if (isShort)
    printDiagnostics([
      {
        code: 'low-coverage',
        severity: 'error',
        message: `the coverage is ${run.coverage.percent}%, and --fail-under asks for ${failUnder}%`,
      },
    ]);
  return run.failed || isShort ? 1 : 0;
}

export async function run(operands: string[], given: TestOptions): Promise<number> {
  if (given.schema) return printJson(testFileSchema()).then(() => 0);
  // Tests lie beside their manifests, so a folder alone says it all.
  const folders = operands.filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  const options = given.filename || !folders.length ? given : { ...given, filename: folders };
  if (options.init) return (await import('./test-init.ts')).writeFirstTests(operands[0], options).then(() => 0);
  if (!options.watch) return runOnce(operands, options);
  const { watchAndRun } = await import('./test-watch.ts');
  return watchAndRun(unique([...pathsOf(options), ...operands, ...(options.base ?? [])]), () =>
    runOnce(operands, options),
  );
}
