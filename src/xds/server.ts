import type { Http2Session, IncomingHttpHeaders, ServerHttp2Stream } from 'node:http2';
import type { TLSSocket } from 'node:tls';
import { byIdentity } from '../base/cached.ts';
import type { Caller } from '../identity/caller.ts';
import { Alarms } from './alarms.ts';
import { Connection, type Feed, type Outlet, type Peer, type Switchboard } from './connection.ts';
import { type Deliveries, DeliveryTracker } from './deliveries.ts';
import { GrpcError, GrpcStream } from './grpc-stream.ts';
import { identityOfNode } from './node.ts';
import { parseRequest } from './request.ts';
import type { ProxyStatus } from './status.ts';
import { TooManyFields } from './wire.ts';

export interface XdsHost {
  /** Admits a stream, or throws a GrpcError. */
  open(peer: Peer, outlet: Outlet): Feed;
  /** A stream was ended because of this. */
  failed(error: unknown, peer: Peer | undefined): void;
}

const ADS = '/envoy.service.discovery.v3.AggregatedDiscoveryService';
const SDS = '/envoy.service.secret.v3.SecretDiscoveryService';
const METHODS = new Map<string | undefined, Pick<Peer, 'service' | 'form'>>([
  [`${ADS}/DeltaAggregatedResources`, { service: 'ads', form: 'delta' }],
  [`${ADS}/StreamAggregatedResources`, { service: 'ads', form: 'sotw' }],
  [`${SDS}/DeltaSecrets`, { service: 'sds', form: 'delta' }],
  [`${SDS}/StreamSecrets`, { service: 'sds', form: 'sotw' }],
]);

/** `queueMicrotask` would set up an async resource each time. */
const SETTLED = Promise.resolve();

const FIRST_REQUEST_PATIENCE_MS = 30_000;

const credentialOf = byIdentity((session: Http2Session): string | undefined =>
  session.encrypted ? ((session.socket as TLSSocket).getPeerCertificate().subjectaltname ?? '') : undefined,
);

export function wellFormed<Value>(parse: () => Value): Value {
  try {
    return parse();
  } catch (error) {
    if (error instanceof TooManyFields) throw new GrpcError('resourceExhausted', error.message);
    throw error instanceof GrpcError ? error : new GrpcError('invalidArgument', 'the request is not valid protobuf');
  }
}

/** The discovery services, on whatever HTTP/2 streams it is handed. */
export class XdsServer {
  readonly #host: XdsHost;
  readonly #connections = new Set<Connection>();
  readonly #trackers = new Set<DeliveryTracker>();
  readonly #changed = new Set<Connection>();
  readonly #switchboard: Switchboard = {
    alarms: new Alarms(),
    changed: (connection) => {
      if (!this.#changed.size) void SETTLED.then(this.#wakeChanged);
      this.#changed.add(connection);
    },
  };

  constructor(host: XdsHost) {
    this.#host = host;
  }

  accept(http: ServerHttp2Stream, headers: IncomingHttpHeaders, caller?: Caller): void {
    // An error is followed by `close`, which is all that matters here.
    http.on('error', () => {});
    if (!http.session || http.closed) return;
    const method = METHODS.get(headers[':path']);
    const credential = credentialOf(http.session);
    let peer: Peer | undefined;
    let connection: Connection | undefined;
    const silence = setTimeout(
      () => stream.end(new GrpcError('deadlineExceeded', 'no request arrived')),
      FIRST_REQUEST_PATIENCE_MS,
    );
    const stream = new GrpcStream(http, {
      message: (bytes) => {
        if (!method) return;
        const request = wellFormed(() => parseRequest(method.form, bytes));
        if (!connection) {
          clearTimeout(silence);
          const { node } = request;
          if (!node) throw new GrpcError('invalidArgument', 'the first request of a stream must have a node');
          peer = { ...method, credential, caller, identity: wellFormed(() => identityOfNode(node)) };
          connection = this.#connect(stream, peer);
        }
        connection.receive(request);
      },
      drained: () => connection?.advance(),
      closed: (error) => {
        clearTimeout(silence);
        if (connection) this.#connections.delete(connection);
        connection?.close();
        if (error) this.#host.failed(error, peer);
      },
    });
    if (!method) stream.end(new GrpcError('unimplemented', 'only ADS and SDS are served here'));
  }

  statuses(): ProxyStatus[] {
    return [...this.#connections].filter(({ peer }) => peer.service === 'ads').map((connection) => connection.status());
  }

  /** Runs `change` at once, and resolves when the proxies that it gave something new have answered. */
  async track(change: () => void | Promise<void>): Promise<Deliveries> {
    const tracker = new DeliveryTracker(this.#switchboard.alarms);
    this.#trackers.add(tracker);
    try {
      await change();
    } finally {
      this.#trackers.delete(tracker);
    }
    return tracker.outcome();
  }

  /** Config and secrets that change together are looked at together. */
  readonly #wakeChanged = (): void => {
    for (const connection of this.#changed) {
      this.#changed.delete(connection);
      if (!this.#connections.has(connection)) continue;
      for (const tracker of this.#trackers) tracker.expect(connection);
      connection.wake();
    }
  };

  #connect(stream: GrpcStream, peer: Peer): Connection {
    const open = (outlet: Outlet): Feed => this.#host.open(peer, outlet);
    const connection = new Connection(stream, peer, open, this.#switchboard);
    this.#connections.add(connection);
    return connection;
  }
}
