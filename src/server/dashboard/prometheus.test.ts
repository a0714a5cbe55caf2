import { expect, onTestFinished, test } from 'vitest';
import { startBackend } from '../../../test/support/backend.ts';
import { DURATIONS, REQUESTS } from '../../inspect/graph/flows.ts';
import { prometheusTraffic } from './prometheus.ts';

async function prometheus(status: number, answer: (url: string) => unknown, user = '') {
  const backend = await startBackend(({ url }, response) =>
    response.writeHead(status).end(JSON.stringify(answer(url))),
  );
  onTestFinished(backend.close);
  return { traffic: prometheusTraffic(`http://${user}${backend.address}/prefix/`), requests: backend.requests };
}

const sample = (labels: object, value: string) => ({
  metric: { reporter: 'source', destination_service: 'shop', ...labels },
  value: [0, value],
});

test('passes warnings on, takes what is no number as 0, and joins the two spellings of a bound', async () => {
  const results = {
    [REQUESTS]: [sample({}, '3'), sample({ response_code: '500' }, 'NaN'), sample({ response_code: '404' }, '+Inf')],
    [DURATIONS]: [sample({ le: '5' }, '1'), sample({ le: '5.0' }, '2'), sample({ le: '+Inf' }, '3')],
  };
  const { traffic } = await prometheus(200, (url) => ({
    warnings: ['a store is down'],
    data: { result: Object.entries(results).find(([name]) => url.includes(name))?.[1] ?? [] },
  }));
  expect(await traffic()).toMatchObject({
    warnings: ['a store is down'],
    flows: [{ requests: 3, errors: 0, refusals: 0, buckets: { 5: 3, '+Inf': 3 } }],
  });
});

test('an empty result is no traffic; the query has a time limit, and a password may have a bare %', async () => {
  const { traffic, requests } = await prometheus(200, () => ({ data: { result: [] } }), 'me:100%@');
  expect((await traffic()).flows).toEqual([]);
  expect(requests[0].url).toMatch(/^\/prefix\/api\/v1\/query\?.*&timeout=20s$/);
  expect(requests[0].headers.authorization).toBe(`Basic ${btoa('me:100%')}`);
});

test.each([
  [422, { error: 'too many samples', data: { result: [] } }, { message: expect.stringContaining('too many samples') }],
  [401, 'Unauthorized', { help: expect.stringContaining('USER:PASSWORD') }],
])('says why it answered %i', async (status, body, diagnostic) => {
  await expect((await prometheus(status, () => body)).traffic()).rejects.toMatchObject({ diagnostic });
});
