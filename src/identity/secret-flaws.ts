// Envoy rejects a whole response for one bad secret, so one team's mistake would cost a gateway its other certificates.
import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';

const MIN_RSA_BITS = 2048;
const CURVES = ['prime256v1', 'secp384r1', 'secp521r1'];

// The parser's own message is dropped, so that nothing of a key can show.
function parsed<Value>(parse: (pem: Buffer) => Value, base64: string): Value | undefined {
  try {
    return parse(Buffer.from(base64, 'base64'));
  } catch {
    return undefined;
  }
}

const parseCertificate = (pem: Buffer): X509Certificate => new X509Certificate(pem);

/** Why Envoy would not take this CA bundle, given in base64. */
export function flawOfCa(bundle: string): string | undefined {
  return parsed(parseCertificate, bundle) ? undefined : 'its CA is not a PEM certificate';
}

/** Why Envoy would not take this pair, given in base64. */
export function flawOfPair(chain: string, privateKey: string): string | undefined {
  const [certificate, key] = [parsed(parseCertificate, chain), parsed(createPrivateKey, privateKey)];
  if (!certificate) return 'its certificate is not in PEM';
  if (!key) return 'its key is not an unencrypted PEM key';
  if (!certificate.checkPrivateKey(key)) return 'its key does not belong to its first certificate';
  return flawOfKey(key);
}

export function flawOfKey(key: KeyObject): string | undefined {
  const { modulusLength = 0, namedCurve = '' } = key.asymmetricKeyDetails ?? {};
  if (modulusLength >= MIN_RSA_BITS || CURVES.includes(namedCurve)) return undefined;
  return `Envoy needs an RSA key of ${MIN_RSA_BITS} bits or more, or an ECDSA key on P-256, P-384 or P-521`;
}
