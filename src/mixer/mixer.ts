import { createServer, type Server } from 'node:http';
import { createSecureServer, type Http2SecureServer, type ServerHttp2Session } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TLSSocket } from 'node:tls';
import { IDENTITY_PATTERNS } from '../view/mixer/facts.ts';
import { boundStrangers } from '../xds/transport.ts';
import { Engine } from './engine.ts';
import type { Update } from './policy.ts';
import type { Surroundings } from './running-handler.ts';
import { Services } from './services.ts';
import { Tally } from './tally.ts';

/** A check carries request headers, of which Envoy takes up to 60 KiB. */
const SETTINGS = { maxConcurrentStreams: 4096, maxHeaderListSize: 256 * 1024, initialWindowSize: 1 << 20 };
const HANDSHAKE_PATIENCE_MS = 10_000;
const DRAIN_MS = 1000;
const KEEPALIVE_MS = 30_000;

/** One replica. Its servers are not listening yet, and should not before it `isReady`. */
export class Mixer {
  /** For proxies, over the mesh's mutual TLS. */
  readonly grpc: Http2SecureServer;
  /** `/metrics`, `/live` and `/ready`. */
  readonly http: Server;
  readonly #engine: Engine;
  readonly #tally = new Tally();
  readonly #surroundings: Surroundings;
  readonly #sessions = new Set<ServerHttp2Session>();
  readonly #parts = new Set<string>();

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
    this.#engine = new Engine(surroundings);
    const services = new Services(this.#engine, this.#tally);
    this.grpc = createSecureServer({
      settings: SETTINGS,
      maxHeaderListPairs: 512,
      maxSessionMemory: 100,
      requestCert: true,
      rejectUnauthorized: true,
      handshakeTimeout: HANDSHAKE_PATIENCE_MS,
    })
      .on('connection', (socket) => socket.setKeepAlive(true, KEEPALIVE_MS))
      .on('session', (session) => this.#serve(session, services));
    boundStrangers(this.grpc);
    this.http = createServer((request, response) => {
      const path = request.url?.split('?')[0];
      if (path === '/live' || path === '/ready')
        return void response.writeHead(path === '/live' || this.grpc.listening ? 200 : 503).end();
      if (path !== '/metrics') return void response.writeHead(404).end();
      this.#metrics().then(
        (text) => response.writeHead(200, { 'content-type': 'text/plain; version=0.0.4' }).end(text),
        () => response.writeHead(500).end(),
      );
    });
  }

  get isReady(): boolean {
    return this.#parts.has('policy') && this.#parts.has('credential');
  }

  follow(update: Update): void {
    const { policy, credential } = update;
    if (policy) this.#engine.follow(policy);
    if (credential)
      this.grpc.setSecureContext({ cert: credential.certificate, key: credential.key, ca: credential.root });
    for (const [part, value] of Object.entries(update)) if (value) this.#parts.add(part);
  }

  /** Sends the proxies elsewhere, and gives the calls in progress time to end. A stream of reports never does. */
  async drain(): Promise<void> {
    this.grpc.close();
    for (const session of this.#sessions) session.close();
    if (this.#sessions.size) await sleep(DRAIN_MS);
  }

  close(): Promise<void> {
    return this.#engine.close();
  }

  #serve(session: ServerHttp2Session, services: Services): void {
    const certificate = (session.socket as TLSSocket).getPeerX509Certificate();
    const namespace = IDENTITY_PATTERNS.namespace?.exec(certificate?.subjectAltName?.replace('URI:', '') ?? '')?.[1];
    const expires = Date.parse(certificate?.validTo ?? '');
    this.#sessions.add(session.once('close', () => this.#sessions.delete(session)));
    session.setLocalWindowSize(16 << 20);
    session.on('stream', (stream, headers) => {
      services.accept(stream, headers, namespace);
      // Envoy shows its current certificate only on a new connection.
      if (Date.now() > expires) session.close();
    });
  }

  async #metrics(): Promise<string> {
    const pages = await Promise.all(this.#surroundings.adapters.map((adapter) => adapter.metrics?.() ?? ''));
    return [String(this.#tally), ...pages].join('\n');
  }
}
