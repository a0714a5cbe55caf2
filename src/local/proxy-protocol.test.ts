import { expect, test } from 'vitest';
import { formatProxyHeader, parseProxyHeader } from './proxy-protocol.ts';

const header = (...hex: string[]) => Buffer.from(`0d0a0d0a000d0a515549540a21${hex.join('')}`, 'hex');

test('a header is read with its fields, once all of it is there', () => {
  const bytes = header('110012', '0a000001', '0a000009', '0fa0', '0052', 'e10003343433');
  for (let length = 0; length < bytes.length; length++)
    expect(parseProxyHeader(bytes.subarray(0, length))).toBeUndefined();
  expect(parseProxyHeader(Buffer.concat([bytes, Buffer.from('data')]))).toEqual({
    source: { host: '10.0.0.1', port: 4000 },
    destination: { host: '10.0.0.9', port: 82 },
    fields: new Map([[0xe1, '443']]),
    length: bytes.length,
  });
});

test('IPv6 addresses come out in their one spelling', () => {
  const parsed = parseProxyHeader(
    header('210024', `${'0'.repeat(20)}ffff0a000001`, `fd00${'0'.repeat(27)}a`, '0fa00052'),
  );
  expect([parsed?.source.host, parsed?.destination.host]).toEqual(['10.0.0.1', 'fd00::a']);
});

test('a header that is too short for its addresses is an error', () => {
  expect(() => parseProxyHeader(header('110002', '0a00'))).toThrow();
});

test('both ends of a written header are of one family', () => {
  const flow = { source: { host: '10.0.0.1', port: 1 }, destination: { host: 'fd00::a', port: 2 } };
  expect(formatProxyHeader(flow)).toBe('PROXY TCP6 ::ffff:10.0.0.1 fd00::a 1 2\r\n');
});
