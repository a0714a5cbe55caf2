import type { SecretSummary } from '../../../identity/summary.ts';
import type { Section } from './section.ts';

function validityOf({ notBefore, notAfter }: SecretSummary): string {
  const now = Date.now();
  return notBefore && notAfter ? String(Date.parse(notBefore) <= now && now <= Date.parse(notAfter)) : '-';
}

export function secretSection(secrets: readonly SecretSummary[]): Section {
  return {
    resources: secrets,
    header: ['RESOURCE NAME', 'TYPE', 'VALID CERT', 'SERIAL NUMBER', 'NOT AFTER', 'NOT BEFORE', 'STATUS'],
    rows: secrets.map((secret) => [
      secret.name,
      secret.type ?? '-',
      validityOf(secret),
      ...[secret.serialNumber, secret.notAfter, secret.notBefore].map((cell) => cell?.replace('.000Z', 'Z') ?? '-'),
      secret.problem ?? (secret.file ? `read from ${secret.file}` : 'ACTIVE'),
    ]),
  };
}
