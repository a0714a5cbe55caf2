import { formatHostPort } from '../../base/address.ts';
import { someOf } from '../../base/words.ts';
import type { Flow } from './hop.ts';
import { authorityOf, header } from './request.ts';
import type { Surroundings } from './surroundings.ts';
import { after, end, type Step, type Way } from './way.ts';

const NAMES_SHOWN = 3;

export const note = (message: string, origins?: Step['origins'], mark?: Step['mark']): Step => ({
  stage: 'network',
  message,
  origins,
  mark,
});

export const fail = (flow: Flow, reason: string, origins?: Step['origins']): Way =>
  after([note(reason, origins)], end({ status: flow.failure, reason }));

export const listed = (names: readonly string[]): string => someOf(names, NAMES_SHOWN);

export function answer(flow: Flow, destinations: readonly string[], reason: string): Way {
  const { request } = flow;
  const received = request && { host: authorityOf(request), path: header(request, ':path') ?? '' };
  return end({ status: null, reason, destinations, request: received });
}

export function reachApplication(flow: Flow, pods: readonly string[]): Way {
  const [layer] = flow.tls;
  if (layer?.certificate === 'mesh')
    return fail(flow, `mutual TLS reaches the application of ${listed(pods)}, since no proxy ends it`);
  const steps = layer ? [note('the application must end the TLS itself', [], 'uncertain')] : [];
  return after(steps, answer(flow, pods, `${listed(pods)} answers on port ${flow.destination.port}`));
}

export function leaveMesh(flow: Flow, world: Surroundings): Way {
  const place = formatHostPort(flow.destination);
  const service = world.behind(flow.destination);
  if (service)
    return fail(
      flow,
      `the Service ${service.name} has no ready endpoint for port ${flow.destination.port}`,
      service.origins,
    );
  if (world.isWhole) return answer(flow, [], `${place} answers, which is not a pod of the input`);
  return after(
    [note(`no dump is of ${place}, so what it does is not followed`, [], 'uncertain')],
    answer(flow, [], `${place} answers`),
  );
}
