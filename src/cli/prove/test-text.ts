import { styleText } from 'node:util';
import { formatPlace } from '../../base/diagnostic.ts';
import { counted, indented } from '../../base/words.ts';
import type { Coverage } from '../../local/test/coverage.ts';
import type { Evidence, TestResult, TestRun } from '../../local/test/result.ts';
import { describeGroup } from '../diff/diff-text.ts';
import { formatTrace } from '../inspect/trace-text.ts';
import { formatDiagnostic } from '../output/diagnostics.ts';
import { printable } from '../output/printable.ts';

const GROUPS_SHOWN = 5;

const block = (text: string, width: number): string => indented(text.trimEnd(), width);

function evidenceParts({ request, trace, observed, findings }: Evidence, color: boolean): string[] {
  return [
    ...(observed.length ? [`What Envoy did:\n${block(observed.map(printable).join('\n'), 2)}`] : []),
    ...(trace ? [`What the config says of ${printable(request)}:\n${block(formatTrace(trace), 2)}`] : []),
    ...findings.map((finding) => formatDiagnostic(finding, { color })),
  ];
}

/** All that is known of why a test failed. */
export function formatFailure({ failures, changes = [], evidence }: TestResult, color = false): string {
  return [
    ...failures.map((failure) => formatDiagnostic(failure, { color })),
    ...changes.slice(0, GROUPS_SHOWN).map(describeGroup),
    ...(changes.length > GROUPS_SHOWN
      ? [`... and ${counted(changes.length - GROUPS_SHOWN, 'more group')}, which -o json lists`]
      : []),
    ...(evidence ? evidenceParts(evidence, color) : []),
  ].join('\n\n');
}

export function formatResult(result: TestResult, color: boolean): string {
  const { passed, name, notes } = result;
  const word = passed ? 'ok  ' : 'FAIL';
  const mark = color ? styleText(passed ? 'green' : 'red', word, { validateStream: false }) : word;
  const lines = [`  ${mark}  ${printable(name)}`, ...notes.map((note) => block(printable(note), 8))];
  return `${lines.join('\n')}\n${passed ? '' : `\n${block(formatFailure(result, color), 4)}\n\n`}`;
}

function coverageLines({ percent, routes, patches }: Coverage, listed: boolean): string[] {
  const unreached = listed ? [...routes.unreached, ...patches.unreached] : [];
  return [
    `Requests reached ${routes.reached} of ${counted(routes.total, 'route')} and ${patches.reached} of ${counted(patches.total, 'patch', 'patches')} (${percent}%).`,
    ...unreached.map((each) => printable(`  not reached: ${each.field} of ${each.object}  [${formatPlace(each)}]`)),
  ];
}

export function formatSummary(
  { passed, failed, started, coverage }: TestRun,
  seconds: number,
  listed: boolean,
): string {
  const lines = [
    ...coverageLines(coverage, listed),
    `${passed} passed, ${failed} failed, in ${seconds.toFixed(1)} s, with ${counted(started.length, 'proxy', 'proxies')} started.`,
  ];
  return `\n${lines.join('\n')}\n`;
}
