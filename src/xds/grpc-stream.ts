import type { ServerHttp2Stream } from 'node:http2';
import { LIMITS } from '../resources/limits.ts';
import { joinSmall, type Pieces, sizeOf } from './pieces.ts';

const GRPC_STATUS = {
  ok: 0,
  invalidArgument: 3,
  deadlineExceeded: 4,
  permissionDenied: 7,
  resourceExhausted: 8,
  unimplemented: 12,
  internal: 13,
  unavailable: 14,
  unauthenticated: 16,
} as const;

type GrpcStatus = keyof typeof GRPC_STATUS;

/** Ends a stream with a status that the client is told. */
export class GrpcError extends Error {
  readonly status: GrpcStatus;

  constructor(status: GrpcStatus, message: string) {
    super(message);
    this.status = status;
  }
}

export interface StreamHandler {
  /** In bytes. */
  readonly largestRequest?: number;
  /** The call goes on once the client has sent its last request. */
  readonly outlastsRequests?: boolean;
  message(bytes: Buffer): void;
  /** All that was sent has been handed to the network. */
  drained(): void;
  closed(error: unknown): void;
}

const HEADER_BYTES = 5;
export const MAX_REQUEST_BYTES = LIMITS.xdsRequestBytes;
/** TLS copies what it is given, so a large response goes out a slice at a time. */
const TLS_SLICE_BYTES = 256 * 1024;
const PLAIN_SLICE_BYTES = 4 * 1024 * 1024;
/** From this size on, a buffer is cheaper to write by itself than to copy. */
const OWN_WRITE_BYTES = 1024;
const MAX_STATUS_LENGTH = 1000;

/** One bidirectional gRPC call: framing, the size limit, flow control and the closing status. */
export class GrpcStream {
  readonly #stream: ServerHttp2Stream;
  readonly #handler: StreamHandler;
  readonly #sliceBytes: number;
  #unsent: Uint8Array[] = [];
  #writing = false;
  #closed = false;

  constructor(stream: ServerHttp2Stream, handler: StreamHandler) {
    this.#stream = stream;
    this.#handler = handler;
    this.#sliceBytes = stream.session?.encrypted ? TLS_SLICE_BYTES : PLAIN_SLICE_BYTES;
    stream.respond({ ':status': 200, 'content-type': 'application/grpc' }, { waitForTrailers: true });
    const receive = messageReader((bytes) => this.#closed || handler.message(bytes), handler.largestRequest);
    stream.on('data', (chunk: Buffer) => this.guard(() => receive(chunk)));
    if (!handler.outlastsRequests) stream.on('end', () => this.end());
    stream.on('close', () => this.end());
  }

  /** The client has yet to take earlier responses, so there is no point in making more. */
  get congested(): boolean {
    return this.#unsent.length > 0;
  }

  send(pieces: Pieces): void {
    this.sendFrames(framed(pieces));
  }

  sendFrames(frames: readonly Uint8Array[]): void {
    const [first] = frames;
    if (!this.#writing && frames.length === 1 && first && first.length <= this.#sliceBytes) {
      this.#writing = true;
      this.#stream.write(first, this.#written);
      return;
    }
    this.#unsent = this.#unsent.concat(frames);
    if (!this.#writing) this.#writeSlice();
  }

  /** Runs work for this stream. What it throws ends this stream and no other. */
  guard(work: () => void): void {
    try {
      if (!this.#closed) work();
    } catch (error) {
      this.end(error);
    }
  }

  end(error?: unknown): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#handler.closed(error);
    const stream = this.#stream;
    if (stream.destroyed || stream.closed) return;
    for (const piece of this.#unsent.splice(0)) stream.write(piece);
    const { status, message } =
      error instanceof GrpcError ? error : new GrpcError(error ? 'internal' : 'ok', error ? 'internal error' : '');
    stream.once('wantTrailers', () => {
      const text = Buffer.from(message.slice(0, MAX_STATUS_LENGTH)).toString();
      stream.sendTrailers({ 'grpc-status': GRPC_STATUS[status], 'grpc-message': encodeURI(text) });
      setImmediate(() => stream.close());
    });
    stream.end();
  }

  #writeSlice(): void {
    const slice: Uint8Array[] = [];
    for (let room = this.#sliceBytes; room > 0; ) {
      const piece = this.#unsent.shift();
      if (!piece) break;
      if (piece.length > room) this.#unsent.unshift(piece.subarray(room));
      slice.push(piece.length > room ? piece.subarray(0, room) : piece);
      room -= piece.length;
    }
    this.#writing = true;
    this.#stream.cork();
    for (const [at, piece] of slice.entries())
      this.#stream.write(piece, at === slice.length - 1 ? this.#written : undefined);
    this.#stream.uncork();
  }

  readonly #written = (): void =>
    this.guard(() => {
      this.#writing = false;
      if (!this.congested) return;
      this.#writeSlice();
      if (!this.congested) this.#handler.drained();
    });
}

/** One message as it goes on the wire. */
export function framed(pieces: Pieces): readonly Uint8Array[] {
  const header = Buffer.allocUnsafe(HEADER_BYTES);
  header[0] = 0;
  header.writeUInt32BE(sizeOf(pieces), 1);
  return joinSmall([header, ...pieces], OWN_WRITE_BYTES);
}

/** Returns what takes a stream's chunks, and hands on each message once it is whole. */
export function messageReader(take: (message: Buffer) => void, largest = MAX_REQUEST_BYTES): (chunk: Buffer) => void {
  let received: Buffer[] = [];
  let receivedBytes = 0;
  let neededBytes = HEADER_BYTES;
  return (chunk) => {
    received.push(chunk);
    receivedBytes += chunk.length;
    if (receivedBytes < neededBytes) return;
    let bytes = received.length === 1 ? chunk : Buffer.concat(received);
    for (;;) {
      neededBytes = HEADER_BYTES + (bytes.length < HEADER_BYTES ? 0 : messageLength(bytes, largest));
      if (bytes.length < neededBytes) break;
      take(bytes.subarray(HEADER_BYTES, neededBytes));
      bytes = bytes.subarray(neededBytes);
    }
    received = bytes.length ? [bytes] : [];
    receivedBytes = bytes.length;
  };
}

function messageLength(header: Buffer, largest: number): number {
  if (header[0] !== 0) throw new GrpcError('unimplemented', 'compressed requests are not supported');
  const length = header.readUInt32BE(1);
  if (length <= largest) return length;
  throw new GrpcError('resourceExhausted', `a request of ${length} bytes is over the limit of ${largest}`);
}
