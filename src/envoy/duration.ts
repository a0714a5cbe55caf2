const SECOND = 1_000_000_000n;
const LONGEST = 2n ** 63n - 1n;
const UNITS: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  μs: 1000n,
  ms: 1_000_000n,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
};

/** Nanoseconds of a duration as Go writes it (`1h30m`, `500ms`, `-1.5s`, `0`), canonical ones included. */
export function parseDuration(text: string): bigint | undefined {
  const terms = text.replace(/^[-+]/, '');
  if (terms === '0') return 0n;
  const term = /(\d{0,64})(?:\.(\d{0,64}))?(ns|[uµμm]s|[smh])/y;
  let total = 0n;
  do {
    const [, whole = '', fraction = '', unit = ''] = term.exec(terms) ?? [];
    if (whole + fraction === '') return undefined;
    total += (BigInt(whole + fraction) * (UNITS[unit] as bigint)) / 10n ** BigInt(fraction.length);
  } while (term.lastIndex < terms.length);
  if (total > LONGEST) return undefined;
  return text.startsWith('-') ? -total : total;
}

/** Nanoseconds as a fraction of a second in canonical JSON: nothing, or a point and 3, 6 or 9 digits. */
export const formatFraction = (nanos: bigint | number): string =>
  `.${String(nanos).padStart(9, '0')}`.replace(/(000)+$/, '').replace(/\.$/, '');

/** The canonical form of a number of nanoseconds: `5s`, `1.500s`. */
export function formatDuration(nanos: bigint): string {
  const size = nanos < 0n ? -nanos : nanos;
  return `${nanos < 0n ? '-' : ''}${size / SECOND}${formatFraction(size % SECOND)}s`;
}

/** The length of a canonical duration. */
export const toSeconds = (duration: string): number => Number.parseFloat(duration);
