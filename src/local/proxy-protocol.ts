import { isIPv6 } from 'node:net';
import type { HostPort } from '../base/address.ts';
import { canonicalHost } from '../mesh/ip.ts';

/** A connection's two ends, as the mesh sees them. */
export interface Flow {
  readonly source: HostPort;
  readonly destination: HostPort;
}

/** The text form, which Envoy's listeners read. */
export function formatProxyHeader({ source, destination }: Flow): string {
  const ipv6 = isIPv6(source.host) || isIPv6(destination.host);
  const spell = ({ host }: HostPort): string => (ipv6 && !isIPv6(host) ? `::ffff:${host}` : host);
  return `PROXY TCP${ipv6 ? 6 : 4} ${spell(source)} ${spell(destination)} ${source.port} ${destination.port}\r\n`;
}

export interface ProxyHeader extends Flow {
  /** The added fields, by type. */
  readonly fields: ReadonlyMap<number, string>;
  readonly length: number;
}

const SIGNATURE = Buffer.from('\r\n\r\n\0\r\nQUIT\n');
const FIXED_LENGTH = 16;
const ADDRESS_LENGTHS: Readonly<Record<number, number>> = { 1: 4, 2: 16 };

export const startsProxyHeader = (bytes: Buffer): boolean => bytes[0] === SIGNATURE[0];

const readIp = (bytes: Buffer): string =>
  bytes.length === 4 ? bytes.join('.') : canonicalHost(bytes.toString('hex').replace(/(.{4})(?!$)/g, '$1:'));

/** Reads the binary form, which Envoy's clusters write. Returns nothing while it is incomplete, and throws if it is wrong. */
export function parseProxyHeader(bytes: Buffer): ProxyHeader | undefined {
  if (bytes.length < FIXED_LENGTH) return undefined;
  const size = ADDRESS_LENGTHS[bytes.readUInt8(13) >> 4];
  if (!size || !SIGNATURE.equals(bytes.subarray(0, SIGNATURE.length))) throw new Error('not a PROXY header for TCP');
  const length = FIXED_LENGTH + bytes.readUInt16BE(14);
  if (bytes.length < length) return undefined;

  const body = bytes.subarray(FIXED_LENGTH, length);
  const end = (index: number): HostPort => ({
    port: body.readUInt16BE(2 * size + 2 * index),
    host: readIp(body.subarray(index * size, (index + 1) * size)),
  });
  const fields = new Map<number, string>();
  for (let at = 2 * size + 4; at < body.length; ) {
    const next = at + 3 + body.readUInt16BE(at + 1);
    fields.set(body.readUInt8(at), body.toString('latin1', at + 3, next));
    at = next;
  }
  return { source: end(0), destination: end(1), fields, length };
}
