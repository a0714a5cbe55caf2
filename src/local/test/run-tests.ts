import { compareText, present, unique } from '../../base/collections.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import type { MeasureOptions } from '../profile/profile.ts';
import type { Model } from '../sandbox/model.ts';
import type { Reach } from '../sandbox/reach.ts';
import { Sandbox, type SandboxOptions } from '../sandbox/sandbox.ts';
import { checkBaseline } from './baseline.ts';
import { checkCost } from './check-cost.ts';
import { checkField } from './check-field.ts';
import { checkFilter } from './check-filter.ts';
import { checkPatch } from './check-patch.ts';
import { checkRequest } from './check-request.ts';
import { coverageOf } from './coverage.ts';
import { evidenceFor } from './evidence.ts';
import { requestOf, scriptsOf } from './exchange.ts';
import type { Test, TestFile } from './read-tests.ts';
import type { TestResult, TestRun } from './result.ts';

export interface RunOptions
  extends Pick<SandboxOptions, 'adapter' | 'allowCommands' | 'allowNetwork' | 'onDiagnostic'>,
    Pick<MeasureOptions, 'base' | 'seconds' | 'onProgress'> {
  /** Called only if a test needs one. */
  readonly findEnvoy: () => Promise<string>;
  readonly update?: boolean;
  readonly onResult?: (result: TestResult) => void;
}

interface Context extends RunOptions {
  readonly model: Model;
  readonly reaches: Reach[];
  sandbox(): Promise<Sandbox>;
}

const RUN_FAILURES = new Set(['pod-not-serving', 'proxy-rejected', 'cannot-measure']);

type Part = Partial<Pick<TestResult, 'failures' | 'notes' | 'evidence' | 'changes' | 'costs'>>;

/** Config, then the request, then its cost. */
async function* layersOf(test: Test, context: Context): AsyncGenerator<Part> {
  const { spec, place } = test;
  const { model } = context;
  for (const [at, check] of (spec.config ?? []).entries()) {
    const own = place.at('config', at);
    if (check.baseline) {
      const { failure, changes, note } = checkBaseline(model, check, own, context.update ?? false);
      yield { failures: present([failure]), notes: present([note]), changes };
    } else if (check.patch) yield { failures: [...checkPatch(model, check, own)] };
    else yield { failures: present([(check.filter ? checkFilter : checkField)(model, check, own)]) };
  }
  const request = spec.request && requestOf(model, spec.request, place.at('request'));
  if (request) {
    const { failures, seen, note } = await checkRequest(model, await context.sandbox(), test, request);
    context.reaches.push(...seen.map(({ proxy, filters, routes, patches }) => ({ proxy, filters, routes, patches })));
    if (failures.length) return yield { failures, evidence: evidenceFor(model, request, seen) };
    yield { notes: present([note]) };
  }
  if (!spec.cost) return;
  const { adapter, base, seconds, onProgress, onDiagnostic } = context;
  const options = {
    adapter,
    base,
    seconds,
    onProgress,
    onDiagnostic,
    request,
    scripts: scriptsOf(model, spec, place),
    envoy: await context.findEnvoy(),
  };
  yield await checkCost(model, spec.cost, place.at('cost'), options);
}

async function runTest(test: Test, context: Context): Promise<TestResult> {
  const started = performance.now();
  const parts: Part[] = [];
  try {
    for await (const part of layersOf(test, context)) parts.push(part);
  } catch (error) {
    // A name that means nothing, or a pod that does not start, is this test's failure. A lack of Envoy is not.
    if (!(error instanceof GlassmeshError) || !(error.diagnostic.line || RUN_FAILURES.has(error.code))) throw error;
    parts.push({
      failures: [error.diagnostic.line ? error.diagnostic : test.place.at('name').locate(error.diagnostic)],
    });
  }
  const failures: Diagnostic[] = parts.flatMap((part) => part.failures ?? []);
  const changes = parts.flatMap((part) => part.changes ?? []);
  const { file, line } = test.place.location;
  return {
    name: test.spec.name,
    file,
    line,
    passed: !failures.length,
    milliseconds: Math.round(performance.now() - started),
    failures,
    notes: parts.flatMap((part) => part.notes ?? []),
    evidence: parts.find((part) => part.evidence)?.evidence,
    changes: changes.length ? changes : undefined,
    costs: parts.find((part) => part.costs)?.costs,
  };
}

/** Each file gets a mesh of its own, so that no rate limit or ejection carries over. It opens at the first request. */
export async function runTests(model: Model, files: readonly TestFile[], options: RunOptions): Promise<TestRun> {
  const tests: TestResult[] = [];
  const reaches: Reach[] = [];
  const started: string[] = [];
  for (const file of files) {
    let opened: Sandbox | undefined;
    const sandbox = async (): Promise<Sandbox> => {
      opened ??= await Sandbox.open({
        ...options,
        inputs: model.inputs,
        envoy: await options.findEnvoy(),
        observed: true,
        applications: true,
      });
      return opened;
    };
    try {
      for (const test of file.tests) {
        const result = await runTest(test, { ...options, model, reaches, sandbox });
        tests.push(result);
        options.onResult?.(result);
      }
      started.push(...(opened?.pods ?? []).flatMap(({ plan, proxy }) => (proxy ? plan.id : [])));
    } finally {
      await opened?.close();
    }
  }
  const passed = tests.filter((each) => each.passed).length;
  return {
    passed,
    failed: tests.length - passed,
    tests,
    coverage: coverageOf(model, reaches),
    started: unique(started).sort(compareText),
  };
}
