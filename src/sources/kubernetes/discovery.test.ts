import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { event, page, scriptedApi, stored } from '../../../test/support/scripted-api.ts';
import { Discovery } from './discovery.ts';

async function discoveryWith(answers: [status: number, body: object][], onCrds = ({ reply }) => reply(403, {})) {
  const calls = [];
  const { api } = await scriptedApi((call) => {
    if (call.path.endsWith('/customresourcedefinitions')) return onCrds(call);
    calls.push(call);
    call.reply(...answers.shift());
  });
  const stopping = new AbortController();
  onTestFinished(() => stopping.abort());
  return { calls, discovery: new Discovery(api, stopping.signal) };
}

test('where CRDs may not be seen, one request asks for all the kinds of a group, until each has arrived', async () => {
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

test('a kind is asked for again only once its CRD is there', async () => {
  let watch: ServerResponse;
  const answers = [
    [404, {}],
    [200, { resources: [{ name: 'rules' }] }],
  ];
  const { discovery, calls } = await discoveryWith(answers, ({ query, reply, response }) => {
    if (query.watch) watch = response.writeHead(200);
    else reply(200, page('1', [stored('handlers.a', '1')]));
  });
  const arrival = discovery.arrival('/apis/a/v1/rules', () => {});
  await sleep(4500);
  expect(calls).toHaveLength(1);
  watch.write(event('ADDED', stored('rules.a', '2')));
  await arrival;
  expect(calls).toHaveLength(2);
}, 20_000);
