// Envoy's ext_authz, rate limit and access log services.
import type { IncomingHttpHeaders, ServerHttp2Stream } from 'node:http2';
import { fromBinary } from '../envoy/from-binary.ts';
import { LEASE_KEY } from '../generate/mixer/filters.ts';
import { isAscii } from '../resources/mixer/expression/functions.ts';
import type { Phase } from '../resources/mixer/kinds.ts';
import { TICKET_HEADER } from '../view/mixer/facts.ts';
import { GrpcError, GrpcStream, messageReader } from '../xds/grpc-stream.ts';
import { WireMessage } from '../xds/wire.ts';
import { ADMITTED, admittedWith, holding, OVER_LIMIT, refused, WITHIN_LIMIT } from './answers.ts';
import { check } from './check.ts';
import type { Engine, Program } from './engine.ts';
import type { Subject } from './program.ts';
import { allocate, release } from './quota.ts';
import { Reports } from './reports.ts';
import type { Tally } from './tally.ts';

const LARGEST_QUOTA_REQUEST = 64 * 1024;
const LARGEST_REPORT = 4 << 20;
const HEAD = { ':status': 200, 'content-type': 'application/grpc' };
const OK = { 'grpc-status': '0' };
const IGNORE = (): void => {};

function sendOk(this: ServerHttp2Stream): void {
  this.sendTrailers(OK);
}

function answer(stream: ServerHttp2Stream, message: Buffer): void {
  if (stream.destroyed || stream.closed || stream.headersSent) return;
  stream.respond(HEAD, { waitForTrailers: true, sendDate: false } as object);
  stream.on('wantTrailers', sendOk).end(message);
}

function fail(stream: ServerHttp2Stream, error: unknown): void {
  if (stream.destroyed || stream.closed || stream.headersSent) return;
  new GrpcStream(stream, { message: IGNORE, drained: IGNORE, closed: IGNORE }).end(error);
}

/** Node reads a header's bytes as Latin-1. */
const subjectOf = (headers: IncomingHttpHeaders): Subject => ({
  fact(name) {
    const value = headers[name] as string | undefined;
    return !value || isAscii(value) ? value : Buffer.from(value, 'latin1').toString();
  },
});

export class Services {
  readonly #engine: Engine;
  readonly #tally: Tally;
  readonly #reports: Reports;

  constructor(engine: Engine, tally: Tally) {
    this.#engine = engine;
    this.#tally = tally;
    this.#reports = new Reports(engine, tally);
  }

  /** `namespace` is that of the caller's certificate. */
  accept(stream: ServerHttp2Stream, headers: IncomingHttpHeaders, namespace: string | undefined): void {
    const failed = (error: unknown): void => fail(stream, error);
    // An error is followed by `close`.
    stream.on('error', IGNORE);
    switch (headers[':path']) {
      case '/envoy.service.auth.v3.Authorization/Check':
        this.#check(stream.resume(), headers, namespace).catch(failed);
        break;
      case '/envoy.service.ratelimit.v3.RateLimitService/ShouldRateLimit': {
        const receive = messageReader(
          (bytes) => this.#quota(stream, headers, bytes, namespace).catch(failed),
          LARGEST_QUOTA_REQUEST,
        );
        stream.on('data', (chunk: Buffer) => {
          try {
            receive(chunk);
          } catch {
            stream.destroy();
          }
        });
        break;
      }
      case '/envoy.service.accesslog.v3.AccessLogService/StreamAccessLogs':
        this.#report(stream, namespace);
        break;
      default:
        failed(new GrpcError('unimplemented', 'Mixer has no such method'));
    }
  }

  #programOf(ticket: unknown, phase: Phase, namespace: string | undefined): Program {
    let program: Program;
    try {
      program = this.#engine.programFor(ticket as string, phase);
    } catch {
      throw new GrpcError('invalidArgument', 'the call has no valid ticket');
    }
    if (namespace !== undefined && program.namespace === namespace) return program;
    throw new GrpcError('permissionDenied', "the ticket is for another namespace than the caller's");
  }

  async #check(stream: ServerHttp2Stream, headers: IncomingHttpHeaders, namespace: string | undefined): Promise<void> {
    const result = await check(
      this.#engine,
      this.#programOf(headers[TICKET_HEADER], 'check', namespace),
      subjectOf(headers),
    );
    this.#tally.check['refusal' in result ? 'refused' : 'admitted']++;
    if ('refusal' in result) answer(stream, refused(result.refusal));
    else answer(stream, result.changes ? admittedWith(result.changes) : ADMITTED);
  }

  async #quota(
    stream: ServerHttp2Stream,
    headers: IncomingHttpHeaders,
    request: Buffer,
    namespace: string | undefined,
  ): Promise<void> {
    const program = this.#programOf(headers[TICKET_HEADER], 'quota', namespace);
    const entry = fromBinary('envoy.service.ratelimit.v3.RateLimitRequest', request).descriptors?.[0]?.entries?.[0];
    if (entry?.key === LEASE_KEY) {
      await release(this.#engine, JSON.parse(entry.value ?? ''));
      return answer(stream, WITHIN_LIMIT);
    }
    const leases = await allocate(this.#engine, program, subjectOf(headers));
    this.#tally.quota[leases ? 'admitted' : 'refused']++;
    // A proxy that has stopped waiting will never hand them back.
    if (leases && (stream.destroyed || stream.closed)) return release(this.#engine, leases);
    answer(stream, leases ? (leases.length ? holding(leases) : WITHIN_LIMIT) : OVER_LIMIT);
  }

  /** Only the first message of a stream has the name of the log, which is the ticket. */
  #report(stream: ServerHttp2Stream, namespace: string | undefined): void {
    let ticket = '';
    const message = (bytes: Buffer): void => {
      const whole = new WireMessage(bytes);
      ticket ||= whole.message(1)?.text(2) ?? '';
      this.#programOf(ticket, 'report', namespace);
      const entries = whole.bytes(2) ?? whole.bytes(3);
      if (entries) this.#reports.add(ticket, entries);
    };
    new GrpcStream(stream, { largestRequest: LARGEST_REPORT, message, drained: IGNORE, closed: IGNORE });
  }
}
