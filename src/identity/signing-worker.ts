// The thread that makes keys and signs certificates. It is an entry point of the build.
import 'reflect-metadata';
import { createPrivateKey, createPublicKey, KeyObject, randomBytes, webcrypto } from 'node:crypto';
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
  Pkcs10CertificateRequest,
  Pkcs10CertificateRequestGenerator,
  type PublicKey,
  SubjectAlternativeNameExtension,
  SubjectKeyIdentifierExtension,
  X509Certificate,
  X509CertificateGenerator,
} from '@peculiar/x509';
import type { CertificateRequest, KeyPair, SigningJob, SigningResult, SigningTasks } from './certificate.ts';
import { flawOfKey } from './secret-flaws.ts';

interface Issuer {
  /** None if the certificate signs itself. */
  readonly certificate?: X509Certificate;
  readonly key: webcrypto.CryptoKey;
  readonly algorithm: webcrypto.EcKeyImportParams | webcrypto.RsaHashedImportParams;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
/** A peer's clock may be behind. */
const BACKDATING_MS = 2 * 60 * 1000;
const SERIAL_BYTES = 20;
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

async function sign(
  request: CertificateRequest,
  publicKey: PublicKey | webcrypto.CryptoKey,
  issuer: Issuer,
): Promise<string> {
  const { names, uses, lifetimeSeconds, serialStart = '01' } = request;
  // Typed values, since the library reads escapes and hex in plain strings.
  const subject = new Name(
    Object.entries(request.subject).map(([type, value]) => ({
      [type]: [{ utf8String: value }],
    })) as unknown as JsonName,
  );
  const signs = uses.includes('signing');
  const purposes = uses.flatMap((use) => (use === 'signing' ? [] : [PURPOSES[use]]));
  const issuerKeyId = issuer.certificate?.getExtension(SubjectKeyIdentifierExtension)?.keyId;
  const certificate = await X509CertificateGenerator.create({
    serialNumber: serialStart + randomBytes(SERIAL_BYTES - serialStart.length / 2).toString('hex'),
    subject,
    issuer: issuer.certificate?.subjectName ?? subject,
    notBefore: new Date(Date.now() - BACKDATING_MS),
    notAfter: new Date(
      Math.min(Date.now() + lifetimeSeconds * 1000, issuer.certificate?.notAfter.getTime() ?? Infinity),
    ),
    signingAlgorithm: issuer.algorithm,
    publicKey,
    signingKey: issuer.key,
    extensions: [
      new BasicConstraintsExtension(signs, undefined, true),
      new KeyUsagesExtension(KeyUsageFlags.digitalSignature | (signs ? KeyUsageFlags.keyCertSign : 0), true),
      ...(purposes.length ? [new ExtendedKeyUsageExtension(purposes)] : []),
      ...(names.length ? [new SubjectAlternativeNameExtension([...names])] : []),
      ...(signs ? [await SubjectKeyIdentifierExtension.create(publicKey)] : []),
      ...(issuerKeyId ? [new AuthorityKeyIdentifierExtension(issuerKeyId)] : []),
    ],
  });
  return `${certificate.toString('pem')}\n`;
}

const createKeys = (): Promise<webcrypto.CryptoKeyPair> =>
  webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);

const pemOf = (key: webcrypto.CryptoKey): string =>
  KeyObject.from(key).export({ type: 'pkcs8', format: 'pem' }).toString();

/** The key that a request proves to hold, or what is wrong with the request. */
async function keyOfRequest(csr: string): Promise<PublicKey | string> {
  try {
    const request = new Pkcs10CertificateRequest(PemConverter.decodeFirst(csr));
    const key = createPublicKey({ key: Buffer.from(request.publicKey.rawData), format: 'der', type: 'spki' });
    return flawOfKey(key) ?? ((await request.verify()) ? request.publicKey : 'its key did not sign it');
  } catch {
    return 'it is not PKCS #10 in PEM';
  }
}

const TASKS: SigningTasks = {
  async createCertificate(request, issuer) {
    const { publicKey, privateKey } = await createKeys();
    const signer = issuer ? await issuerOf(issuer) : { key: privateKey, algorithm: ALGORITHM };
    return { certificate: await sign(request, publicKey, signer), key: pemOf(privateKey) };
  },
  async createSigningRequest() {
    const keys = await createKeys();
    const request = await Pkcs10CertificateRequestGenerator.create({ keys, signingAlgorithm: ALGORITHM });
    return { csr: request.toString('pem'), key: pemOf(keys.privateKey) };
  },
  async signRequest(csr, request, issuer) {
    const key = await keyOfRequest(csr);
    return typeof key === 'string' ? { flaw: key } : { certificate: await sign(request, key, await issuerOf(issuer)) };
  },
};

async function run({ id, task, args }: SigningJob): Promise<SigningResult> {
  try {
    return { id, value: await Reflect.apply(TASKS[task], undefined, args) };
  } catch (error) {
    return { id, error };
  }
}

parentPort?.on('message', async (job: SigningJob) => parentPort?.postMessage(await run(job)));
