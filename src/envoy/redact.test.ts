import { expect, test } from 'vitest';
import { redact, redactKeys, redactText } from './redact.ts';

const SECRET = 's3cr3tS3CR3T0123';
const PEM = `-----BEGIN EC PRIVATE KEY-----\n${SECRET}\n-----END EC PRIVATE KEY-----`;

test.each([
  { tlsCertificates: [{ privateKey: { inlineString: SECRET }, password: { inlineString: SECRET } }] },
  { unknown_type: { private_key: { inline_bytes: SECRET } } },
  { genericSecret: { secret: { inlineString: SECRET } } },
  { requestHeadersToAdd: [{ header: { key: 'Authorization', value: SECRET } }] },
  { headers: [{ name: 'x-api-key', stringMatch: { exact: SECRET } }] },
  { credentials: [{ key: SECRET, client: 'shop' }] },
  { users: { inlineString: `user:{SHA}${SECRET}` } },
  { environmentVariables: { keyValues: { API_TOKEN: SECRET } } },
  { inlineString: `h:headers():add("x-auth-token", "${SECRET}")` },
  { inlineString: `local clientSecret = '${SECRET}'` },
  { inlineString: `call({["a"] = "Bearer ${SECRET}"})` },
  { inlineString: `{"keys": [{"kty": "oct", "k": "${SECRET}"}]}` },
  { inlineString: `local pem = [[${PEM}]]` },
  { value: `eyJhbGciOiJIUzI1NiJ9.${SECRET}.abc` },
  { uri: `https://user:${SECRET}@example.com/` },
  { path: `/login?access_token=${SECRET}&next=1` },
])('hides the secret in %j', (value) => {
  expect(JSON.stringify(redact(value))).not.toContain(SECRET);
});

test.each(['', 'x', 'xy'])('hides a key in base64 after %j', (before) => {
  expect(redactText(btoa(before + PEM))).toBe('[redacted]');
});

test('what is no secret stays the same object', () => {
  const value = {
    privateKey: { filename: '/etc/certs/key.pem' },
    tokenSecret: { name: 'token', sdsConfig: { ads: {} } },
    tokenBucket: { maxTokens: 5 },
    header: { key: 'x-tenant', value: 'Basic plan' },
    matcher: { name: 'cookie', stringMatch: { contains: 'beta=yes' } },
    switch: { key: 'access-control-allow-credentials', value: 'true' },
    cookie: { name: 'session', ttl: '5s' },
  };
  expect(redact(value)).toBe(value);
});

test('redactKeys hides private keys and nothing else', () => {
  const header = { key: 'authorization', value: SECRET };
  expect(redactKeys({ header, privateKey: { inlineString: PEM } })).toEqual({
    header,
    privateKey: { inlineString: '[redacted]' },
  });
});
