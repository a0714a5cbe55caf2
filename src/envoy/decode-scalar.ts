import { base64Decode, base64Encode } from '@bufbuild/protobuf/wire';
import { formatDuration, parseDuration } from './duration.ts';
import { floatJson } from './scalar.ts';
import { DURATION, JSON_FORMS, type JsonForm } from './well-known.ts';

/** Reads one value that JSON writes as a scalar. */
export interface ScalarReader {
  /** Completes "expected ...". */
  readonly expected: string;
  /** The canonical value, or nothing if the JSON is not one. */
  readonly read: (json: unknown) => unknown;
}

function integer(bits: 32n | 64n, signed: boolean): ScalarReader {
  const min = signed ? -(2n ** (bits - 1n)) : 0n;
  const max = min + 2n ** bits - 1n;
  const [lowest, highest] = [Number(min), Number(max)];
  return {
    expected: `a whole number from ${min} to ${max}`,
    read: (json) => {
      if (bits === 32n && Number.isInteger(json)) {
        return (json as number) >= lowest && (json as number) <= highest ? (json as number) + 0 : undefined;
      }
      if (typeof json !== 'string' && typeof json !== 'number') return undefined;
      if (!/^ *-?(0|[1-9]\d{0,19}) *$/.test(String(json))) return undefined;
      const value = BigInt(String(json));
      if (value < min || value > max) return undefined;
      return bits === 32n ? Number(value) : String(value);
    },
  };
}

function float(type: string): ScalarReader {
  return {
    expected: 'a number',
    read: (json) => {
      if (json === 'NaN' || json === 'Infinity' || json === '-Infinity') return json;
      const quoted = typeof json === 'string' && /^ *-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)? *$/.test(json);
      const value = quoted ? Number(json) : json;
      if (typeof value !== 'number' || !Number.isFinite(type === 'float' ? Math.fround(value) : value))
        return undefined;
      return floatJson(type, value);
    },
  };
}

const bytes: ScalarReader = {
  expected: 'bytes in base64',
  read: (json) => {
    if (Array.isArray(json))
      return json.every((byte) => byte === (byte & 255)) ? base64Encode(Uint8Array.from(json)) : undefined;
    const text = typeof json === 'string' ? json.replace(/[\r\n]/g, '') : '?';
    return text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text) ? base64Encode(base64Decode(text)) : undefined;
  },
};

const duration: ScalarReader = {
  expected: 'a duration such as 5s, 500ms or 1h30m',
  read: (json) => {
    const nanos = typeof json === 'string' ? parseDuration(json) : undefined;
    return nanos === undefined ? undefined : formatDuration(nanos);
  },
};

const TIMESTAMP = 'google.protobuf.Timestamp';

const timestamp: ScalarReader = {
  expected: 'a time such as 2006-01-02T15:04:05Z',
  read: (json) => {
    if (typeof json !== 'string' || !/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:\d\d)$/.test(json))
      return undefined;
    const form = JSON_FORMS.get(TIMESTAMP) as JsonForm;
    return Number.isNaN(Date.parse(json)) ? undefined : form.fromFields(form.toFields(json as never));
  },
};

/** By scalar type, and for the two messages that are written as a string. */
export const SCALAR_READERS: ReadonlyMap<string, ScalarReader> = new Map([
  ['string', { expected: 'a string', read: (json) => (typeof json === 'string' ? json : undefined) }],
  ['bool', { expected: 'true or false', read: (json) => (typeof json === 'boolean' ? json : undefined) }],
  ['bytes', bytes],
  ['float', float('float')],
  ['double', float('double')],
  ...['int', 'sint', 'sfixed', 'uint', 'fixed'].flatMap((family) =>
    ([32n, 64n] as const).map((bits) => [family + bits, integer(bits, !/^(uint|fixed)/.test(family))] as const),
  ),
  [DURATION, duration],
  [TIMESTAMP, timestamp],
]);
