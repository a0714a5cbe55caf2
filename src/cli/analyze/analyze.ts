import { isAbsolute, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import manifest from '../../../package.json' with { type: 'json' };
import type { Diagnostic, Severity } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import { counted } from '../../base/words.ts';
import { inReadingOrder, runRules, SEVERITIES, surveyMesh } from '../../inspect/analyze/analyze.ts';
import { type Baseline, baselineOf, newFindings, parseBaseline } from '../../inspect/analyze/baseline.ts';
import { toRows, toSarif } from '../../inspect/analyze/formats.ts';
import { readFiles } from '../../sources/files.ts';
import { readTextFile } from '../../sources/text-file.ts';
import { replaceFile } from '../../sources/write-file.ts';
import { compilerFor, loadCluster, requirePaths } from '../input/load.ts';
import { fetchJson } from '../input/remote.ts';
import type { InputOptions } from '../options.ts';
import { formatDiagnostic, printDiagnostics, showsColor } from '../output/diagnostics.ts';
import { printJson, write } from '../output/output.ts';
import { tuneForOneRun } from '../tune-runtime.ts';

interface AnalyzeCommandOptions extends InputOptions {
  readonly output: 'text' | 'json' | 'sarif';
  readonly failureThreshold: Severity;
  readonly baseline?: string;
  readonly writeBaseline?: string;
  readonly proxyVersion?: string;
  readonly namePattern?: string[];
  readonly withEnvoy?: boolean;
  readonly envoy?: string;
  readonly envoyTimeout: number;
}

interface Outcome {
  readonly findings: readonly Diagnostic[];
  /** Some file could not be read, so the rules did not run. */
  readonly broken?: boolean;
}

async function analyzeFiles(options: AnalyzeCommandOptions): Promise<Outcome> {
  tuneForOneRun();
  const { filename, namespace, target, proxyVersion, namePattern: namePatterns } = options;
  const inputs =
    options.kubeconfig === undefined
      ? await readFiles({ paths: requirePaths(filename), namespace, target })
      : (await loadCluster(options)).after;
  if (inputs.broken()) return { findings: inReadingOrder(inputs.diagnostics(), inputs), broken: true };
  const compiler = compilerFor(options);
  compiler.apply(inputs.changes);
  const survey = surveyMesh(compiler, compiler.proxies(), inputs, { proxyVersion, namePatterns });
  const ofEnvoy = options.withEnvoy ? await (await import('./analyze-envoy.ts')).askEnvoy(survey, options) : [];
  return { findings: inReadingOrder([...runRules(survey), ...ofEnvoy], inputs) };
}

async function analyzeServer(server: string, { proxyVersion, namePattern }: AnalyzeCommandOptions): Promise<Outcome> {
  return { findings: await fetchJson(server, 'analyze', { proxyVersion, namePatterns: namePattern?.join('\n') }) };
}

const readBaseline = (file: string): Baseline => parseBaseline(readTextFile(file, 'bad-baseline'), file);

/** Code scanning finds a file by its path in the repository, which is where CI runs. */
function uriOf(file: string): string {
  const path = isAbsolute(file) ? relative('.', file) : file;
  return path.startsWith('..') ? pathToFileURL(file).href : path.split(sep).map(encodeURIComponent).join('/');
}

function formatText(findings: readonly Diagnostic[], excused: number): string {
  const color = showsColor(process.stdout);
  const count = (severity: Severity): number => findings.filter((each) => each.severity === severity).length;
  const summary = `${counted(count('error'), 'error')}, ${counted(count('warning'), 'warning')}, ${count('info')} info${excused ? `; ${excused} more in the baseline` : ''}`;
  return `${[...findings.map((each) => formatDiagnostic(each, { color })), summary].join('\n\n')}\n`;
}

export async function run(_operands: string[], options: AnalyzeCommandOptions): Promise<number> {
  const { server, output, failureThreshold, writeBaseline } = options;
  let baseline = options.baseline === undefined ? undefined : readBaseline(options.baseline);
  const { findings: all, broken } = await (server ? analyzeServer(server, options) : analyzeFiles(options));
  // What was implied is a notice about the input, not a finding.
  printDiagnostics(all.filter(({ code }) => code === 'implied'));
  const found = all.filter(({ code }) => code !== 'implied');
  if (writeBaseline !== undefined && !broken) {
    const text = `${JSON.stringify(baselineOf(found), null, 2)}\n`;
    await replaceFile(writeBaseline, text);
    baseline = baselineOf(found);
  }

  const findings = baseline && !broken ? newFindings(found, baseline) : found;
  if (output === 'text') await write(formatText(findings, found.length - findings.length));
  else await printJson(output === 'json' ? toRows(findings) : toSarif(findings, manifest.version, uriOf));
  if (broken) throw new GlassmeshError('broken-input', 'nothing was analyzed, because a file could not be read');
  return Number(findings.some(({ severity }) => SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(failureThreshold)));
}
