import { isIP } from 'node:net';
import { createCertificate, DAY_SECONDS, type KeyPair } from './certificate.ts';

/** A certificate for these hosts that is its own CA, so that a client can be told to trust it. */
export function selfSignedCertificate(hosts: readonly string[]): Promise<KeyPair> {
  return createCertificate({
    subject: { O: 'glassmesh stand-in', CN: hosts[0]?.slice(0, 64) ?? 'localhost' },
    names: hosts.map((value) => ({ type: isIP(value) ? 'ip' : 'dns', value })),
    uses: ['server', 'client', 'signing'],
    lifetimeSeconds: 365 * DAY_SECONDS,
  });
}
