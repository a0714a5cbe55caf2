import { expect, test } from 'vitest';
import { formatDiagnostic } from './diagnostics.ts';

const FINDING = { code: 'unknown-field', severity: 'error', message: 'spec.hots is not a known field' } as const;

test('a located finding shows its line', () => {
  const where = { object: 'Gateway/shop/a', file: 'a.yaml', line: 12, column: 3, length: 4, excerpt: '  hots: web' };
  expect(formatDiagnostic({ ...FINDING, ...where, note: 'context', help: 'the fix' })).toBe(
    [
      'error[unknown-field]: spec.hots is not a known field',
      '  --> a.yaml:12:3 (Gateway/shop/a)',
      '   |',
      '12 |   hots: web',
      '   |   ^^^^',
      '   = note: context',
      '   = help: the fix',
    ].join('\n'),
  );
});

test('a finding without a place is one line', () => {
  expect(formatDiagnostic(FINDING)).toBe('error[unknown-field]: spec.hots is not a known field');
});

test('a long line is cut around the finding, and control characters are disarmed', () => {
  const excerpt = `${'x'.repeat(300)}\x1b[2J\there${'x'.repeat(300)}`;
  const [source, carets] = formatDiagnostic({ ...FINDING, file: 'a', line: 1, column: 306, length: 4, excerpt })
    .split('\n')
    .slice(-2);
  expect(source.length).toBeLessThan(140);
  expect(source).not.toContain('\x1b');
  expect(source.indexOf('here')).toBe(carets.indexOf('^^^^'));
});
