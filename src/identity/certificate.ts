import 'reflect-metadata';
import { KeyObject, randomBytes, webcrypto } from 'node:crypto';
import {
  AuthorityKeyIdentifierExtension,
  BasicConstraintsExtension,
  ExtendedKeyUsage,
  ExtendedKeyUsageExtension,
  type JsonGeneralNames,
  type JsonName,
  KeyUsageFlags,
  KeyUsagesExtension,
  Name,
  PemConverter,
  SubjectAlternativeNameExtension,
  SubjectKeyIdentifierExtension,
  X509Certificate,
  X509CertificateGenerator,
} from '@peculiar/x509';

/** Both in PEM. */
export interface KeyPair {
  readonly certificate: string;
  readonly key: string;
}

export interface CertificateRequest {
  readonly subject: Readonly<Record<string, string>>;
  readonly names: JsonGeneralNames;
  readonly uses: readonly ('server' | 'client' | 'signing')[];
  readonly lifetimeSeconds: number;
}

export interface Issuer {
  readonly certificate: X509Certificate;
  readonly key: webcrypto.CryptoKey;
}

export const DAY_SECONDS = 24 * 60 * 60;

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
/** A peer's clock may be behind. */
const BACKDATING_MS = 2 * 60 * 1000;
const PURPOSES = { server: ExtendedKeyUsage.serverAuth, client: ExtendedKeyUsage.clientAuth };

export async function issuerOf({ certificate, key }: KeyPair): Promise<Issuer> {
  return {
    certificate: new X509Certificate(certificate),
    key: await webcrypto.subtle.importKey('pkcs8', PemConverter.decodeFirst(key), ALGORITHM, false, ['sign']),
  };
}

/** A new key with its certificate, which signs itself if there is no issuer. */
export async function createCertificate(request: CertificateRequest, issuer?: Issuer): Promise<KeyPair> {
  const { names, uses, lifetimeSeconds } = request;
  const { publicKey, privateKey } = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  // Typed values, since the library reads escapes and hex in plain strings.
  const subject = new Name(
    Object.entries(request.subject).map(([type, value]) => ({
      [type]: [{ utf8String: value }],
    })) as unknown as JsonName,
  );
  const signs = uses.includes('signing');
  const purposes = uses.flatMap((use) => (use === 'signing' ? [] : [PURPOSES[use]]));
  const issuerKeyId = issuer?.certificate.getExtension(SubjectKeyIdentifierExtension)?.keyId;
  const certificate = await X509CertificateGenerator.create({
    serialNumber: `01${randomBytes(16).toString('hex')}`,
    subject,
    issuer: issuer?.certificate.subjectName ?? subject,
    notBefore: new Date(Date.now() - BACKDATING_MS),
    notAfter: new Date(Date.now() + lifetimeSeconds * 1000),
    signingAlgorithm: ALGORITHM,
    publicKey,
    signingKey: issuer?.key ?? privateKey,
    extensions: [
      new BasicConstraintsExtension(signs, undefined, true),
      new KeyUsagesExtension(KeyUsageFlags.digitalSignature | (signs ? KeyUsageFlags.keyCertSign : 0), true),
      ...(purposes.length ? [new ExtendedKeyUsageExtension(purposes)] : []),
      ...(names.length ? [new SubjectAlternativeNameExtension(names)] : []),
      ...(signs ? [await SubjectKeyIdentifierExtension.create(publicKey)] : []),
      ...(issuerKeyId ? [new AuthorityKeyIdentifierExtension(issuerKeyId)] : []),
    ],
  });
  return {
    certificate: `${certificate.toString('pem')}\n`,
    key: KeyObject.from(privateKey).export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}
