import ipaddr from 'ipaddr.js';

/** An address or a CIDR range, with the address in its shortest spelling. */
export function parseRange(text: string): { readonly address: string; readonly length: number } | undefined {
  const [written = '', length] = text.split('/');
  if (!ipaddr.isValid(written)) return undefined;
  const address = ipaddr.parse(written);
  const isMapped = address instanceof ipaddr.IPv6 && address.isIPv4MappedAddress();
  const spelt = isMapped ? `::ffff:${address.toIPv4Address()}` : address.toString();
  return { address: spelt, length: Number(length ?? address.toByteArray().length * 8) };
}

/** One spelling for all the ranges that hold the same addresses. */
export function networkOfRange(text: string): string {
  const range = parseRange(text);
  if (!range) return text;
  const family = range.address.includes(':') ? ipaddr.IPv6 : ipaddr.IPv4;
  return `${family.networkAddressFromCIDR(`${range.address}/${range.length}`)}/${range.length}`;
}
