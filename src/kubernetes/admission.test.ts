import { expect, test } from 'vitest';
import { selfSignedCertificate } from '../identity/self-signed.ts';
import { admissionServer } from './admission.ts';

test('an idle connection is left for the API server to close, which it does after 90 s', async () => {
  expect(admissionServer(await selfSignedCertificate(['localhost']), {}).keepAliveTimeout).toBeGreaterThan(90_000);
});
