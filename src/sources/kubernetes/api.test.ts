import { expect, onTestFinished, test, vi } from 'vitest';
import { startBackend } from '../../../test/support/backend.ts';
import { scriptedApi } from '../../../test/support/scripted-api.ts';
import { GlassmeshError } from '../../base/error.ts';
import { selfSignedCertificate } from '../../identity/self-signed.ts';
import { ApiError, KubeApi } from './api.ts';

test('a caller that cannot wait as long as a busy server asks gets its refusal', async () => {
  const { api } = await scriptedApi(({ reply }) => reply(429, {}, { 'retry-after': '32' }));
  await expect(api.call('PUT', '/lease', {}, { signal: AbortSignal.timeout(300) })).rejects.toBeInstanceOf(ApiError);
});

test('a call is sent again if its kept connection turns out to be closed, but not if a new one fails', async () => {
  const { api, calls } = await scriptedApi(({ reply, response, path }) =>
    calls.length === 2 || path === '/never' ? response.destroy() : reply(200, { path }),
  );
  await api.call('GET', '/first');
  expect(await api.call('GET', '/second')).toEqual({ path: '/second' });
  await expect(api.call('GET', '/never')).rejects.toThrow('cannot reach');
  expect(calls.map(({ path }) => path)).toEqual(['/first', '/second', '/second', '/never', '/never']);
});

test('the token and the roots are read again each minute, and the last stay in use while they cannot be', async () => {
  const [{ certificate, key }, other] = await Promise.all([1, 2].map(() => selfSignedCertificate(['127.0.0.1'])));
  const backend = await startBackend(
    ({ url, headers }, response) =>
      response.writeHead(url === '/refused' ? 401 : 200).end(JSON.stringify(headers.authorization)),
    { cert: certificate, key },
  );
  onTestFinished(backend.close);
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const files = { ca: other.certificate, token: 'first' };
  const api = new KubeApi({
    server: new URL(`https://${backend.address}`),
    ca: () => files.ca,
    credentials: () => (files.token ? { token: files.token } : Promise.reject(new GlassmeshError('bad', 'no token'))),
  });
  const aMinuteAfter = (change: object) => {
    Object.assign(files, change);
    vi.setSystemTime(Date.now() + 61_000);
    return api.call('GET', '/');
  };
  await expect(aMinuteAfter({})).rejects.toThrow('certificate');
  expect(await aMinuteAfter({ ca: certificate })).toBe('Bearer first');
  expect(await aMinuteAfter({ token: 'second' })).toBe('Bearer second');
  expect(await aMinuteAfter({ token: '' })).toBe('Bearer second');
  await expect(api.call('GET', '/refused')).rejects.toThrow('401');
  await expect(api.call('GET', '/')).rejects.toMatchObject({ status: 401, message: 'no token' });
  expect(await aMinuteAfter({ token: 'third' })).toBe('Bearer third');
});
