// Generated input for the parsers. `FUZZ=100` runs a hundred times as much, and other cases.
import fc from 'fast-check';

const scale = Number(process.env.FUZZ ?? 1);

export const runs = (count: number) => ({ seed: scale, numRuns: count * scale });

const WORDS = [
  ...['', ' ', '0', '-1', '1', '2', '1.5', '100', '65536', '2147483648', '4294967296', '99999999999999999999', '1e400'],
  ...['true', 'on', 'null', 'NaN', '__proto__', 'constructor', 'toString', 'a', 'web', 'a.test', 'a/b', 'X-A', 'host'],
  ...['1s', '0s', '1ns', '-5s', '9999999h', '1m', '8k', '9g', '10.0.0.0/8', '::1', '::/0', '1.2.3.4', 'http://a.test'],
  ...[
    '$1',
    '$host',
    '%',
    '%A%',
    '\\',
    '\\1',
    '(',
    '.*',
    '(?i)',
    '\\Q',
    '[',
    '"',
    ']]',
    '\n',
    '\0',
    '\t',
    'é',
    '\ud800',
    '😀',
  ],
  ...[',', '=', ':', ';', '/', '.', '*', '?', '#', '-', '|', '{', '{}', '[]'],
];

/** Short texts that are often almost a value of some kind. */
export const oddText = fc.oneof(
  fc.constantFrom(...WORDS),
  fc.array(fc.constantFrom(...WORDS), { minLength: 2, maxLength: 4 }).map((words) => words.join('')),
);

const oddNumber = fc.constantFrom(0, -0, 1, -1, 0.5, 1e-9, 100, 600, 65536, 2 ** 31, 2 ** 32, 2 ** 53, 2 ** 64, 1e300);

const { value: oddValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.oneof(oddText, oddText, oddNumber, fc.boolean(), fc.constant(null)),
    { arbitrary: fc.oneof(oddText, oddNumber), weight: 3 },
    fc.array(tie('value'), { maxLength: 2 }),
    fc.array(fc.tuple(oddText, tie('value')), { maxLength: 2 }).map(Object.fromEntries),
  ),
}));

function placesIn(value: unknown): [holder: object, key: string][] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[value, key], ...placesIn(inner)] as [object, string][]);
}

/** Copies of JSON values, with one or two parts replaced or removed. */
export const damaged = <Value>(samples: fc.Arbitrary<Value>): fc.Arbitrary<Value> =>
  fc
    .tuple(
      samples,
      fc.array(fc.tuple(fc.noBias(fc.nat()), fc.option(oddValue, { nil: undefined })), { minLength: 1, maxLength: 2 }),
    )
    .map(([sample, edits]) => {
      const copy = JSON.parse(JSON.stringify(sample));
      for (const [at, value] of edits) {
        const places = placesIn(copy);
        const [holder, key] = places[at % places.length] ?? [{}, ''];
        Object.defineProperty(holder, key, { value: structuredClone(value), enumerable: true, writable: true });
      }
      return JSON.parse(JSON.stringify(copy));
    });

/** Copies of some bytes, with a few overwritten, and perhaps cut short. */
export const damagedBytes = (...samples: Uint8Array[]) =>
  fc
    .tuple(
      fc.constantFrom(...samples),
      fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(255)), { maxLength: 3 }),
      fc.option(fc.noBias(fc.nat()), { freq: 2 }),
    )
    .map(([sample, edits, end]) => {
      const bytes = Buffer.from(sample);
      for (const [at, byte] of edits) bytes[at % bytes.length] = byte;
      return end === null ? bytes : bytes.subarray(0, end % bytes.length);
    });
