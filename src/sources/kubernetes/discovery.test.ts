import { expect, onTestFinished, test } from 'vitest';
import { scriptedApi } from '../../../test/support/scripted-api.ts';
import { Discovery } from './discovery.ts';

async function discoveryWith(answers: [status: number, body: object][]) {
  const { api, calls } = await scriptedApi(({ reply }) => reply(...answers.shift()));
  const stopping = new AbortController();
  onTestFinished(() => stopping.abort());
  return { calls, discovery: new Discovery(api, stopping.signal) };
}

test('one request asks for all the kinds of a group, until each has arrived', async () => {
  const { discovery, calls } = await discoveryWith([
    [404, {}],
    [200, { resources: [{ name: 'rules' }, { name: 'handlers' }] }],
  ]);
  const missing = [];
  await Promise.all(
    ['rules', 'handlers'].map((plural) => discovery.arrival(`/apis/a/v1/${plural}`, () => missing.push(plural))),
  );
  expect(missing).toEqual(['rules', 'handlers']);
  expect(calls.map(({ path }) => path)).toEqual(['/apis/a/v1', '/apis/a/v1']);
});

test('a server that will not say is not taken to lack the kind', async () => {
  const { discovery } = await discoveryWith([[403, {}]]);
  let isMissing = false;
  await discovery.arrival('/apis/a/v1/rules', () => (isMissing = true));
  expect(isMissing).toBe(false);
});
