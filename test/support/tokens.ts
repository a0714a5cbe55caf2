import { generateKeyPairSync, sign } from 'node:crypto';

const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');

/** A token issuer with a key of its own. */
export function tokenIssuer(issuer = 'https://login.example') {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const token = (claims: object = {}) => {
    const signed = `${encode({ alg: 'ES256', typ: 'JWT' })}.${encode({ iss: issuer, sub: 'ann', ...claims })}`;
    const signature = sign('sha256', Buffer.from(signed), { key: privateKey, dsaEncoding: 'ieee-p1363' });
    return `${signed}.${signature.toString('base64url')}`;
  };
  return {
    issuer,
    jwks: JSON.stringify({ keys: [publicKey.export({ format: 'jwk' })] }),
    token,
    bearer: (claims?: object) => ({ authorization: `Bearer ${token(claims)}` }),
  };
}
