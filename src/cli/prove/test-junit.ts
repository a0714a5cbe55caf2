import { groupBy } from '../../base/collections.ts';
import type { TestResult } from '../../local/test/result.ts';
import { formatFailure } from './test-text.ts';

/** XML has no way to write most control characters. */
const escaped = (text: string): string =>
  text
    .replace(/(?![\n\t])[\p{Cc}\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .replace(/[<>&"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

const attributes = (fields: Record<string, string | number>): string =>
  Object.entries(fields)
    .map(([name, value]) => ` ${name}="${escaped(`${value}`)}"`)
    .join('');

const totals = (tests: readonly TestResult[]): Record<string, number> => ({
  tests: tests.length,
  failures: tests.filter(({ passed }) => !passed).length,
  time: tests.reduce((sum, { milliseconds }) => sum + milliseconds, 0) / 1000,
});

function testCase(result: TestResult): string[] {
  const {
    name,
    file,
    line,
    milliseconds,
    failures: [failure],
    notes,
  } = result;
  return [
    `    <testcase${attributes({ name, classname: file, file, line, time: milliseconds / 1000 })}>`,
    ...(failure
      ? [
          `      <failure${attributes({ message: failure.message, type: failure.code })}>${escaped(formatFailure(result))}</failure>`,
        ]
      : []),
    ...(notes.length ? [`      <system-out>${escaped(notes.join('\n'))}</system-out>`] : []),
    '    </testcase>',
  ];
}

export function toJunit(tests: readonly TestResult[]): string {
  const suites = [...groupBy(tests, ({ file }) => file)].flatMap(([name, own]) => [
    `  <testsuite${attributes({ name, ...totals(own) })}>`,
    ...own.flatMap(testCase),
    '  </testsuite>',
  ]);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: 'glassmesh', ...totals(tests) })}>`,
    ...suites,
    '</testsuites>\n',
  ].join('\n');
}
