import { someOf } from '../../base/words.ts';
import type { Protocol } from '../sandbox/request.ts';
import { checkMessage, type Miss } from './check-message.ts';
import type { Reply } from './exchange.ts';
import { show } from './matchers.ts';
import type { ExpectSpec } from './spec.ts';
import { toMilliseconds } from './units.ts';

export const describeReply = ({ pod, status, failure }: Reply): string =>
  failure?.message ?? `${pod ?? 'a proxy'} answered${status ? ` ${status}` : ''}`;

function statusMiss(spec: ExpectSpec, reply: Reply, protocol: Protocol): Miss | undefined {
  const { status, headers, body } = reply;
  if (status === undefined || (spec.split && Object.hasOwn(spec.split, status))) return undefined;
  const wanted = spec.status ?? (protocol === 'websocket' ? 101 : undefined);
  const reason = headers.get('grpc-message')?.[0] ?? body.toString();
  const note = `${describeReply(reply)}${reason ? `: ${show(reason)}` : ''}`;
  if (wanted === undefined ? status >= 400 : status !== wanted)
    return {
      path: spec.status ? ['status'] : [],
      message: `the status is ${status}, but should be ${wanted ?? 'below 400'}`,
      note,
    };
  const [found = 'missing', code = 0] = [headers.get('grpc-status')?.[0], spec.grpcStatus];
  if (protocol !== 'grpc' || status !== 200 || found === `${code}`) return undefined;
  return { path: ['grpcStatus'], message: `the gRPC status is ${found}, but should be ${code}`, note };
}

function* timeMisses({ under, over }: NonNullable<ExpectSpec['took']>, { milliseconds }: Reply): Generator<Miss> {
  const took = `the answer took ${Math.round(milliseconds)} ms, but should take`;
  if (under && milliseconds >= toMilliseconds(under))
    yield { path: ['took', 'under'], message: `${took} under ${under}` };
  if (over && milliseconds <= toMilliseconds(over)) yield { path: ['took', 'over'], message: `${took} over ${over}` };
}

/** `pods` are those that may answer, if the test says. With a wrong status all else would be wrong too, and is not said. */
export function checkAnswer(
  spec: ExpectSpec,
  reply: Reply,
  protocol: Protocol,
  pods: readonly string[] | undefined,
): Miss[] {
  const { failure } = reply;
  if (failure?.kind !== spec.failure) {
    if (spec.failure)
      return [
        { path: ['failure'], message: `${describeReply(reply)}, but the request should fail with "${spec.failure}"` },
      ];
    const note =
      protocol === 'websocket' && failure?.kind === 'timeout'
        ? 'a WebSocket has no end, so a filter that waits for the whole body holds it for ever'
        : undefined;
    const came = reply.body.length ? `this much came: ${show(reply.body.toString())}` : undefined;
    return [{ path: [], message: failure?.message ?? '', note: note ?? came }];
  }
  const wrongStatus = statusMiss(spec, reply, protocol);
  if (wrongStatus) return [wrongStatus];
  const misses = [...checkMessage(spec, reply, 'the answer'), ...timeMisses(spec.took ?? {}, reply)];
  if (pods && !pods.includes(reply.pod ?? ''))
    misses.unshift({
      path: ['pod'],
      message: `${describeReply(reply)}, but ${pods.length > 1 ? 'one of ' : ''}${someOf(pods, 5)} should have`,
    });
  return misses;
}
