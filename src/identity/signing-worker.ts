// The thread that makes keys and signs certificates. It is an entry point of the build.
import 'reflect-metadata';
import { createPrivateKey, KeyObject, randomBytes, webcrypto } from 'node:crypto';
import { parentPort } from 'node:worker_threads';
import {
  AuthorityKeyIdentifierExtension,
  BasicConstraintsExtension,
  ExtendedKeyUsage,
  ExtendedKeyUsageExtension,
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
import type { CertificateRequest, KeyPair, SigningJob, SigningResult } from './certificate.ts';

interface Issuer {
  readonly certificate: X509Certificate;
  readonly key: webcrypto.CryptoKey;
  readonly algorithm: webcrypto.EcKeyImportParams | webcrypto.RsaHashedImportParams;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
/** A peer's clock may be behind. */
const BACKDATING_MS = 2 * 60 * 1000;
const PURPOSES = { server: ExtendedKeyUsage.serverAuth, client: ExtendedKeyUsage.clientAuth };

async function readIssuer({ certificate, key }: KeyPair): Promise<Issuer> {
  const jwk = createPrivateKey(key).export({ format: 'jwk' });
  const algorithm = jwk.crv ? { ...ALGORITHM, namedCurve: jwk.crv } : { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256' };
  return {
    certificate: new X509Certificate(PemConverter.decodeFirst(certificate)),
    key: await webcrypto.subtle.importKey('jwk', jwk, algorithm, false, ['sign']),
    algorithm,
  };
}

const issuers = new Map<string, Promise<Issuer>>();

function issuerOf(pair: KeyPair): Promise<Issuer> {
  const issuer = issuers.get(pair.certificate) ?? readIssuer(pair);
  issuers.set(pair.certificate, issuer);
  return issuer;
}

async function sign(request: CertificateRequest, issuer: Issuer | undefined): Promise<KeyPair> {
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
    notAfter: new Date(
      Math.min(Date.now() + lifetimeSeconds * 1000, issuer?.certificate.notAfter.getTime() ?? Infinity),
    ),
    signingAlgorithm: issuer?.algorithm ?? ALGORITHM,
    publicKey,
    signingKey: issuer?.key ?? privateKey,
    extensions: [
      new BasicConstraintsExtension(signs, undefined, true),
      new KeyUsagesExtension(KeyUsageFlags.digitalSignature | (signs ? KeyUsageFlags.keyCertSign : 0), true),
      ...(purposes.length ? [new ExtendedKeyUsageExtension(purposes)] : []),
      ...(names.length ? [new SubjectAlternativeNameExtension([...names])] : []),
      ...(signs ? [await SubjectKeyIdentifierExtension.create(publicKey)] : []),
      ...(issuerKeyId ? [new AuthorityKeyIdentifierExtension(issuerKeyId)] : []),
    ],
  });
  return {
    certificate: `${certificate.toString('pem')}\n`,
    key: KeyObject.from(privateKey).export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}

async function run({ id, request, issuer }: SigningJob): Promise<SigningResult> {
  try {
    return { id, pair: await sign(request, issuer && (await issuerOf(issuer))) };
  } catch (error) {
    return { id, error };
  }
}

parentPort?.on('message', async (job: SigningJob) => parentPort?.postMessage(await run(job)));
