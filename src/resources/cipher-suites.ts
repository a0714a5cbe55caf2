const KEY_EXCHANGES = ['ECDHE-ECDSA-', 'ECDHE-RSA-'];
const CIPHERS = ['AES128-GCM-SHA256', 'AES256-GCM-SHA384', 'AES128-SHA', 'AES256-SHA'];

const KNOWN = new Set([
  ...KEY_EXCHANGES.flatMap((exchange) => [...CIPHERS, 'CHACHA20-POLY1305'].map((cipher) => exchange + cipher)),
  ...CIPHERS,
  'DES-CBC3-SHA',
  'ALL',
]);

/** Istio drops a suite that Envoy would refuse. An expression, such as `[A|B]` or `!A`, is passed on unread. */
export function isUsableCipherSuite(name: string): boolean {
  return KNOWN.has(name) || !/^[\p{L}\p{N}]/u.test(name);
}
