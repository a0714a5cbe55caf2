import { formatHostPort } from '../../base/address.ts';
import type { ObjectId } from '../../base/diagnostic.ts';
import type { PodPlan } from '../pod-plan.ts';
import type { Model } from '../sandbox/model.ts';
import type { Request } from '../sandbox/request.ts';
import { callersOf, gatewaySamples, meshTargets } from '../sandbox/samples.ts';

const MOST_CALLERS = 5;
const MOST_TRACED = 200;
/** Each trace may compile another proxy, so past this many, a request that reaches the object and is answered will do. */
const ENOUGH_TRACED = 20;

/** To it, from it, and last to its own address, which needs no Service. */
function* requestsAround(model: Model, plan: PodPlan): Generator<Request> {
  const targets = meshTargets(model);
  for (const target of targets.filter((each) => each.isBackedBy(plan))) {
    for (const from of callersOf(model, target).slice(0, MOST_CALLERS))
      yield* target.samples.map((sample) => ({ from, ...sample }));
  }
  const isGateway = plan.proxy?.role === 'gateway';
  yield* gatewaySamples(model).filter(({ from }) => !isGateway || from === plan.id);
  if (isGateway) return;
  for (const { samples } of targets) yield* samples.map((sample) => ({ from: plan.id, ...sample }));
  const [from = plan.id] = callersOf(model, { namespace: plan.namespace, isBackedBy: (each) => each === plan });
  for (const port of plan.application.ports)
    yield { from, url: `http://${formatHostPort({ host: plan.ips[0] ?? '', port })}/` };
}

/**
 * Requests that the config sends through a proxy, the most promising first: the trace names one of `objects`, an
 * application answers, no split takes a share elsewhere, and the proxy does not see them twice.
 */
export function candidatesFor(model: Model, proxy: string, objects: readonly ObjectId[]): Request[] {
  const plan = model.plans.find(({ id }) => id === proxy);
  const scored: { request: Request; score: number }[] = [];
  let traced = 0;
  let hasFairOne = false;
  for (const request of plan ? requestsAround(model, plan) : []) {
    if (++traced > (hasFairOne ? ENOUGH_TRACED : MOST_TRACED)) break;
    const { steps = [], outcome } = model.trace(request) ?? {};
    const own = steps.filter((step) => step.proxy === proxy);
    if (!own.length) continue;
    const qualities = [
      own.some((step) => [step, ...(step.also ?? [])].some(({ object = '' }) => objects.includes(object))),
      outcome?.status === null,
      own.some(({ percent }) => percent === 100),
      request.from !== proxy || !outcome?.destinations.includes(proxy),
    ];
    hasFairOne ||= qualities.slice(0, 2).every(Boolean);
    scored.push({ request, score: qualities.reduce((score, has) => score * 2 + Number(has), 0) });
    if (qualities.every(Boolean) && scored.length > MOST_CALLERS) break;
  }
  return scored.sort((a, b) => b.score - a.score).map(({ request }) => request);
}
