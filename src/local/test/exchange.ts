// From a test's request and backends to what the sandbox takes, and the requests themselves.
import { readFileSync } from 'node:fs';
import { GlassmeshError } from '../../base/error.ts';
import { cannotRead } from '../../sources/list-files.ts';
import { POD_HEADER } from '../echo.ts';
import type { Client } from '../sandbox/client.ts';
import type { Model } from '../sandbox/model.ts';
import { type Answer, callOf, type Request } from '../sandbox/request.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Script } from '../sandbox/scripted-handlers.ts';
import { backendsNamed } from './names.ts';
import type { Place } from './place.ts';
import type { BodySpec, RequestSpec, TestSpec } from './spec.ts';
import { toMilliseconds } from './units.ts';

export interface Reply extends Answer {
  /** The pod or outside host that answered. None if a proxy did. */
  readonly pod?: string;
}

/** Keeps a long run quick, without tripping a connection pool's limits more than ordinary traffic would. */
const AT_ONCE = 4;

const bodyOf = ({ body, bodyBase64 }: BodySpec): Buffer | undefined =>
  bodyBase64 === undefined ? (body === undefined ? undefined : Buffer.from(body)) : Buffer.from(bodyBase64, 'base64');

const headersOf = (headers: RequestSpec['headers']): Record<string, string> | undefined =>
  headers && Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, `${value}`]));

function readPem(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    const { code, message } = cannotRead(file, error);
    throw new GlassmeshError(code, message);
  }
}

export function requestOf(model: Model, spec: RequestSpec, place: Place): Request {
  const { url, method, http2, timeout, tls = {} } = spec;
  const files = Object.entries(tls).map(([key, file]) => [
    key,
    place.at('tls', key).resolve(() => readPem(place.beside(file))),
  ]);
  return {
    from: place.at('from').resolve(() => model.caller(spec.from)),
    url,
    method,
    http2,
    headers: headersOf(spec.headers),
    body: bodyOf(spec),
    timeoutMs: timeout === undefined ? undefined : toMilliseconds(timeout),
    tls: Object.fromEntries(files),
  };
}

export const hostOf = (request: Pick<Request, 'url'> | undefined): string | undefined =>
  request && callOf({ url: request.url }).target.host;

export function scriptsOf(model: Model, { backends = {}, request }: TestSpec, place: Place): Map<string, Script> {
  return new Map(
    Object.entries(backends).flatMap(([name, spec]) => {
      const script = {
        ...spec,
        headers: headersOf(spec.headers),
        body: bodyOf(spec),
        delayMs: spec.delay ? toMilliseconds(spec.delay) : undefined,
      };
      return place
        .at('backends', name)
        .resolve(() => backendsNamed(model, name, hostOf(request)))
        .map((pod) => [pod, script] as const);
    }),
  );
}

export interface Volley {
  readonly count: number;
  /** Whether requests may overlap. Otherwise each waits for the one before, as a rate limit's test needs. */
  readonly overlap: boolean;
  readonly isEnough?: (body: Buffer) => boolean;
  /** No more are sent after such a reply. */
  readonly isLast: (reply: Reply) => boolean;
}

export async function sendAll(
  { backends }: Sandbox,
  client: Client,
  request: Request,
  { count, overlap, isEnough, isLast }: Volley,
): Promise<Reply[]> {
  const { protocol } = callOf(request);
  const replies: Reply[] = [];
  let left = count;
  const sendInTurn = async (): Promise<void> => {
    while (left-- > 0) {
      const arrived = backends.arrivals.length;
      const answer = await client.send(isEnough);
      // Bytes that a backend passes through unread carry no name, so the order of arrival must tell.
      const unread = backends.arrivals.slice(arrived).find(({ method }) => !method || answer.status === 101);
      const reply = {
        ...answer,
        pod: answer.headers.get(POD_HEADER)?.[0] ?? (answer.failure ? undefined : unread?.pod),
      };
      replies.push(reply);
      if (isLast(reply)) left = 0;
    }
  };
  const isNamed = protocol === 'http' || protocol === 'grpc';
  await Promise.all(Array.from({ length: overlap && isNamed ? AT_ONCE : 1 }, sendInTurn));
  return replies;
}
