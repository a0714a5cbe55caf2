import { setTimeout as sleep } from 'node:timers/promises';
import { present, unique } from '../../base/collections.ts';
import type { Diagnostic, FieldPath } from '../../base/diagnostic.ts';
import type { Model } from '../sandbox/model.ts';
import { beginObserving } from '../sandbox/observer.ts';
import { reachOf } from '../sandbox/reach.ts';
import { callOf, type Request } from '../sandbox/request.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { checkAnswer } from './check-answer.ts';
import { checkMessage, type Miss } from './check-message.ts';
import { checkReceived } from './check-received.ts';
import { checkRunTime, type Seen } from './check-run-time.ts';
import { checkSplit, DEFAULT_TOLERANCE, isStatus, requestsFor } from './check-split.ts';
import { hostOf, type Reply, scriptsOf, sendAll } from './exchange.ts';
import { backendsNamed } from './names.ts';
import type { Test } from './read-tests.ts';

export interface RequestResult {
  readonly failures: readonly Diagnostic[];
  readonly seen: readonly Seen[];
  readonly note?: string;
}

/** For what follows the answer: a mirrored request, or a log line. */
const PATIENCE_MS = 3000;
const MOST_ATTEMPTS = 3;

async function attempt(
  model: Model,
  sandbox: Sandbox,
  test: Test,
  request: Request,
): Promise<RequestResult & { wokePods: boolean }> {
  const { expect = {}, request: { repeat } = {} } = test.spec;
  const place = test.place.at('expect');
  const named = (name: string, ...path: FieldPath): string[] =>
    place.at(...path).resolve(() => backendsNamed(model, name, hostOf(request)));
  const pods = expect.pod === undefined ? undefined : [expect.pod].flat().flatMap((name, at) => named(name, 'pod', at));
  const shares =
    expect.split &&
    Object.entries(expect.split).map(([key, percent]) => ({
      key,
      percent,
      pods: isStatus(key) ? [] : named(key, 'split', key),
    }));
  const receipts = [expect.received ?? []].flat().map((spec, at) => {
    const path = Array.isArray(expect.received) ? ['received', at] : ['received'];
    return { spec, path, pods: spec.pod === undefined ? undefined : named(spec.pod, ...path, 'pod') };
  });
  const scripts = scriptsOf(model, test.spec, test.place);
  const { tolerance = DEFAULT_TOLERANCE } = expect;
  const { protocol } = callOf(request);
  const missesOf = (reply: Reply): Miss[] => checkAnswer(expect, reply, protocol, pods);

  const client = await sandbox.clientFor(request, model.wayOf(request));
  const running = sandbox.pods.length;
  const observe = await beginObserving(sandbox);
  sandbox.backends.follow(scripts);
  const replies = await sendAll(sandbox, client, request, {
    count: repeat ?? (shares ? requestsFor(shares, tolerance) : 1),
    overlap: !!shares && !repeat,
    isEnough: (body) => [...checkMessage(expect, { headers: new Map(), body }, '')].length === 0,
    isLast: (reply) => missesOf(reply).length > 0,
  });
  client.close();

  const wrongAt = replies.findIndex((reply) => missesOf(reply).length);
  const split = shares && wrongAt < 0 ? checkSplit(shares, tolerance, replies) : undefined;
  const ordinal = wrongAt > 0 ? `in request ${wrongAt + 1}, ` : '';
  const wrong =
    split?.misses ??
    present([replies[wrongAt]])
      .flatMap(missesOf)
      .map((miss) => ({ ...miss, message: ordinal + miss.message }));
  const answering = unique(replies.flatMap(({ pod }) => pod ?? []));
  for (const deadline = performance.now() + PATIENCE_MS; ; await sleep(100)) {
    const seen = (await observe()).map((each) => ({ ...each, ...reachOf(model, each) }));
    const late = [
      ...receipts.flatMap(({ spec, path, pods: own }) =>
        checkReceived(spec, path, sandbox.backends.arrivals, own ?? (answering.length ? answering : undefined)),
      ),
      ...checkRunTime(model, expect, seen, place),
    ];
    if (late.length && !wrong.length && performance.now() < deadline) continue;
    const deaths = [...sandbox.deaths.values()].map((death) => test.place.at('request').failure(death));
    sandbox.deaths.clear();
    const failures = [...wrong, ...late].map(({ path, message, note }) => place.at(...path).failure(message, { note }));
    return { failures: [...deaths, ...failures], seen, note: split?.summary, wokePods: sandbox.pods.length > running };
  }
}

export async function checkRequest(
  model: Model,
  sandbox: Sandbox,
  test: Test,
  request: Request,
): Promise<RequestResult> {
  for (let attempts = 1; ; attempts++) {
    const result = await attempt(model, sandbox, test, request);
    // A pod that only a filter or an application calls starts during the request, which may have timed out on that.
    if (!result.failures.length || !result.wokePods || attempts === MOST_ATTEMPTS) return result;
    await sandbox.settle();
  }
}
