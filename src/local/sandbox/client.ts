import { once } from 'node:events';
import { Agent } from 'node:http';
import { type ClientHttp2Session, connect as connectHttp2 } from 'node:http2';
import { isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import type { RunningPod } from '../running-pod.ts';
import { ignoreErrors } from '../sockets.ts';
import {
  exchangeBytes,
  exchangeHttp1,
  exchangeHttp2,
  exchangeWebSocket,
  frameMessage,
  type Outgoing,
  unframeMessages,
} from './exchanges.ts';
import { type Answer, callOf, type Request } from './request.ts';

const DEFAULT_TIMEOUT_MS = 10_000;
/** The echo waits for the client's first bytes. */
const GREETING = Buffer.from('ping');

/** Makes one request, as often as it is asked to. HTTP keeps its connections. */
export class Client {
  readonly #pod: RunningPod;
  readonly #request: Request;
  readonly #call: ReturnType<typeof callOf>;
  readonly #sockets = new Set<Socket>();
  readonly #agent = Object.assign(new Agent({ keepAlive: true }), {
    createConnection: (_options: unknown, done: (error: Error | null, socket?: Socket) => void): void =>
      void this.#connect('http/1.1').then((socket) => done(null, socket), done),
  });
  #session: Promise<ClientHttp2Session> | undefined;
  #connections = 0;

  constructor(pod: RunningPod, request: Request) {
    this.#pod = pod;
    this.#request = request;
    this.#call = callOf(request);
  }

  /** Never rejects. `isEnough` says when a TCP answer is whole. */
  async send(isEnough: (body: Buffer) => boolean = () => true): Promise<Answer> {
    const { body, timeoutMs = DEFAULT_TIMEOUT_MS } = this.#request;
    const answer: Answer = { headers: new Map(), body: Buffer.alloc(0), milliseconds: 0 };
    const headers = Object.fromEntries(this.#call.request?.headers ?? []);
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), timeoutMs);
    const started = performance.now();
    try {
      await Promise.race([
        this.#exchange({ headers, body, answer, signal: deadline.signal }, isEnough),
        once(deadline.signal, 'abort').then(() => deadline.signal.throwIfAborted()),
      ]);
    } catch (error) {
      answer.failure = deadline.signal.aborted
        ? { kind: 'timeout', message: `no ${answer.status ? 'whole ' : ''}answer came within ${timeoutMs / 1000} s` }
        : { kind: 'closed', message: `the connection failed: ${(error as Error).message.trim()}` };
    }
    answer.milliseconds = performance.now() - started;
    clearTimeout(timer);
    return answer;
  }

  close(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  async #exchange(outgoing: Outgoing, isEnough: (body: Buffer) => boolean): Promise<void> {
    const { protocol } = this.#call;
    const { body, answer } = outgoing;
    if (protocol === 'http')
      return this.#request.http2 ? exchangeHttp2(await this.#http2(), outgoing) : exchangeHttp1(this.#agent, outgoing);
    if (protocol === 'grpc') {
      await exchangeHttp2(await this.#http2(), { ...outgoing, body: frameMessage(body ?? Buffer.alloc(0)) });
      if (answer.headers.get('content-type')?.[0]?.startsWith('application/grpc'))
        answer.body = unframeMessages(answer.body);
      return;
    }
    const socket = await this.#connect('http/1.1');
    const exchange = protocol === 'tcp' ? exchangeBytes : exchangeWebSocket;
    await exchange(socket, { ...outgoing, body: body ?? GREETING }, isEnough).finally(() => socket.destroy());
  }

  #http2(): Promise<ClientHttp2Session> {
    const forget = (): void => {
      this.#session = undefined;
    };
    this.#session ??= this.#connect('h2').then((socket) =>
      connectHttp2(`${this.#call.scheme}://socket`, { createConnection: () => socket })
        .on('error', () => {})
        .once('goaway', forget)
        .once('close', forget),
    );
    this.#session.catch(forget);
    return this.#session;
  }

  async #connect(alpn: string): Promise<Socket> {
    const { scheme, target } = this.#call;
    const sourcePort = 40_000 + (this.#connections++ % 20_000);
    const isGateway = this.#pod.plan.proxy?.role === 'gateway';
    const socket = await (isGateway ? this.#pod.enter(target.port, sourcePort) : this.#pod.send(target, sourcePort));
    socket.allowHalfOpen = false;
    this.#sockets.add(socket.once('close', () => this.#sockets.delete(socket)));
    if (scheme !== 'https') return socket;
    const { tls } = this.#request;
    const secure = connectTls({
      ...tls,
      socket,
      host: target.host,
      servername: isIP(target.host) ? undefined : target.host,
      ALPNProtocols: [alpn],
      rejectUnauthorized: tls?.ca !== undefined,
    });
    await once(ignoreErrors(secure), 'secureConnect');
    return secure;
  }
}
