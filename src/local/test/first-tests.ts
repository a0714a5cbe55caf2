// Tests that say what the mesh does today. Each request is made, and only what real Envoy did every time is written.
import { groupBy, nonEmpty, present, unique } from '../../base/collections.ts';
import { isSecretName, redactText } from '../../envoy/redact.ts';
import { POD_HEADER } from '../echo.ts';
import type { PodPlan } from '../pod-plan.ts';
import type { Model } from '../sandbox/model.ts';
import { beginObserving } from '../sandbox/observer.ts';
import { hasRun, reachOf } from '../sandbox/reach.ts';
import { callOf, type Request } from '../sandbox/request.ts';
import { callersOf, gatewaySamples, meshTargets } from '../sandbox/samples.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { hostOf, type Reply, sendAll } from './exchange.ts';
import { show } from './matchers.ts';
import type { ExpectSpec, TestSpec } from './spec.ts';

export const MOST_REQUESTS = 50;
const MOST_CALLERS = 10;
const TRIES = 3;
/** An answer that is this slow is asked for only once. */
const SLOW_MS = 2000;
const PASSING_HEADERS = new RegExp(
  `^(date|content-(length|type)|transfer-encoding|connection|keep-alive|grpc-status|x-envoy-.*|x-request-id|${POD_HEADER})$`,
);

/** Each from the first caller that an application answers, since a policy may let only some in. */
export function* firstRequests(model: Model): Generator<Request> {
  yield* gatewaySamples(model);
  for (const target of meshTargets(model)) {
    if (model.plans.some((plan) => plan.proxy?.role === 'gateway' && target.isBackedBy(plan))) continue;
    const callers = callersOf(model, target).slice(0, MOST_CALLERS);
    for (const sample of target.samples) {
      const from =
        callers.find((caller) => model.trace({ ...sample, from: caller })?.outcome.status === null) ?? callers[0];
      if (from) yield { from, ...sample };
    }
  }
}

/** A made-up DELETE is fine for the echo, but not for a process of the user's. */
export function mayDoHarm(model: Model, request: Request, allowCommands: boolean): boolean {
  if (/^(GET|HEAD|OPTIONS)$/.test(request.method ?? 'GET')) return false;
  const { results = [], destinations = [] } = model.trace(request)?.outcome ?? {};
  const isReal = ({ id, application }: PodPlan): boolean =>
    destinations.includes(id) &&
    (Object.keys(application.addresses).length > 0 || (allowCommands && !!application.command));
  return model.plans.some(isReal) || results.some(({ status, destinations: own }) => status === null && !own?.length);
}

export function configTests(model: Model): TestSpec[] {
  return model.filters.flatMap((filter) => {
    const patch = `${filter.metadata.namespace}/${filter.metadata.name}`;
    const applied = model.explain(filter).rows.filter(({ outcome }) => outcome === 'applied');
    const proxiesOf = (rows: typeof applied): string[] => {
      const ids = unique(rows.map(({ proxy }) => proxy));
      return ids.length > 1 && ids.length === model.proxies.length ? ['*'] : ids;
    };
    const byPatch = [...groupBy(applied, (row) => row.patch ?? 0)];
    const isWhole = byPatch.length === filter.spec.configPatches?.length;
    const config = isWhole
      ? [{ patch, appliesTo: proxiesOf(applied) }]
      : byPatch.map(([index, rows]) => ({ patch, index, appliesTo: proxiesOf(rows) }));
    return config.length ? [{ name: `${patch} applies where it does today`, config }] : [];
  });
}

function steadyHeaders(replies: readonly Reply[]): ExpectSpec['headers'] {
  const valueIn = ({ headers }: Reply, name: string): string | undefined => headers.get(name)?.join(', ');
  const steady = [...(replies[0]?.headers.keys() ?? [])].flatMap((name) => {
    const [value = '', ...others] = unique(replies.map((reply) => valueIn(reply, name)));
    const isPlain = name === 'server' && /envoy$/.test(value);
    return others.length || isPlain || PASSING_HEADERS.test(name) || isSecretName(name) || redactText(value) !== value
      ? []
      : [[name, value]];
  });
  return steady.length ? Object.fromEntries(steady) : undefined;
}

/** Where the config sends it, if real answers bear that out. */
function destinations(model: Model, request: Request, replies: readonly Reply[]): Pick<ExpectSpec, 'pod' | 'split'> {
  const { results = [], destinations: all = [] } = model.trace(request)?.outcome ?? {};
  const answering = unique(replies.map(({ pod }) => pod));
  const keyOf = ({ status, destinations: own = [] }: (typeof results)[number]): string | undefined =>
    status ? `${status}` : own.length === 1 ? own[0] : undefined;
  const shares = groupBy(results, keyOf);
  const isForeseen = ({ pod, status }: Reply): boolean => shares.has(pod ?? `${status}`);
  if (shares.size > 1 && !shares.has(undefined) && replies.every(isForeseen))
    return {
      split: Object.fromEntries(
        [...shares].map(([key, alike]) => [
          key,
          Number(alike.reduce((sum, { percent }) => sum + percent, 0).toFixed(2)),
        ]),
      ),
    };
  if (answering.includes(undefined)) return {};
  // The trace does not list outside hosts, so only the one that was called is sure to answer each time.
  const isListed = results.every(({ destinations: own }) => own?.length);
  if (!isListed && (results.length > 1 || answering[0] !== hostOf(request))) return {};
  const pods = unique([...all, ...present(answering)]);
  return { pod: pods.length > 1 ? pods : pods[0] };
}

/** None if the answers differ in a way that the config does not foretell. */
export async function requestTest(model: Model, sandbox: Sandbox, request: Request): Promise<TestSpec | undefined> {
  const client = await sandbox.clientFor(request, model.wayOf(request));
  const observe = await beginObserving(sandbox);
  sandbox.backends.follow(new Map());
  const replies = await sendAll(sandbox, client, request, {
    count: TRIES,
    overlap: false,
    isLast: ({ milliseconds }) => milliseconds > SLOW_MS,
  });
  client.close();
  const reaches = (await observe()).map((each) => reachOf(model, each));
  const where = destinations(model, request, replies);
  const isSplitByStatus = Object.keys(where.split ?? {}).some((key) => /^\d+$/.test(key));
  const endings = unique(
    replies.map(({ status, failure, headers }) => `${status} ${failure?.kind} ${headers.get('grpc-status')}`),
  );
  const [{ status, failure, headers }] = replies as [Reply];
  if (failure?.kind === 'timeout' || (endings.length > 1 && !isSplitByStatus)) return undefined;

  const { protocol, request: http } = callOf(request);
  const grpcStatus = protocol === 'grpc' ? headers.get('grpc-status')?.map(Number)[0] : undefined;
  const isCertain = model.trace(request)?.outcome.results.length === 1 && !Array.isArray(where.pod);
  const ran = model.filters
    .filter((filter) => isCertain && reaches.some((reach) => hasRun(filter, reach)))
    .map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
  const expect = failure
    ? { failure: failure.kind }
    : {
        ...(!isSplitByStatus && { status, grpcStatus }),
        ...where,
        headers: isCertain ? steadyHeaders(replies) : undefined,
        ran: nonEmpty(ran),
      };
  const given = Object.keys(request.headers ?? {});
  const name = present([
    protocol === 'http' && http?.headers[0]?.[1],
    request.url,
    given.length > 0 && `with ${given.map((key) => `${key}: ${show(request.headers?.[key], key)}`).join(', ')}`,
    `from ${request.from}`,
  ]).join(' ');
  return {
    name,
    request: { from: request.from, url: request.url, method: request.method, headers: request.headers },
    expect,
  };
}
