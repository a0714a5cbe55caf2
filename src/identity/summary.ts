import { X509Certificate } from 'node:crypto';
import type { Secret } from '../envoy/types.ts';

/** What may be shown of a secret. It is built field by field from the certificate, so that it cannot hold a key. */
export interface SecretSummary {
  readonly name: string;
  readonly type?: 'Cert Chain' | 'CA';
  /** Why the proxy does not get it, or why it is of no use. */
  readonly problem?: string;
  /** The path at which the proxy reads it. */
  readonly file?: string;
  readonly subject?: string;
  readonly subjectAltNames?: string;
  readonly serialNumber?: string;
  readonly notBefore?: string;
  readonly notAfter?: string;
}

export function summarize({ name = '', tlsCertificate, validationContext }: Secret): SecretSummary {
  const type = tlsCertificate ? 'Cert Chain' : 'CA';
  const source = tlsCertificate?.certificateChain ?? validationContext?.trustedCa;
  if (source?.filename) return { name, type, file: source.filename };
  try {
    const certificate = new X509Certificate(source?.inlineString ?? Buffer.from(source?.inlineBytes ?? '', 'base64'));
    return {
      name,
      type,
      subject: certificate.subject,
      subjectAltNames: certificate.subjectAltName,
      serialNumber: certificate.serialNumber.toLowerCase(),
      notBefore: new Date(certificate.validFrom).toISOString(),
      notAfter: new Date(certificate.validTo).toISOString(),
    };
  } catch {
    return { name, type, problem: 'it is not a PEM certificate' };
  }
}
