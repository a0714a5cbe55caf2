import { once } from 'node:events';
import { createRequire } from 'node:module';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { Worker } from 'node:worker_threads';
import type { Diagnostic } from '../../base/diagnostic.ts';
import { GlassmeshError } from '../../base/error.ts';
import type { Update } from '../../mixer/policy.ts';
import type { Dial } from '../dial.ts';
import { ANY_LOCAL_PORT } from '../listen.ts';
import type { FromThread, ReplicaAddresses, ReplicaSettings, ThreadSettings, ToThread } from './protocol.ts';

export interface ThreadOptions extends ReplicaSettings {
  readonly dial?: Dial;
  subscribe(send: (update: Update) => void): () => void;
  report(diagnostic: Diagnostic): void;
}

const RESTART_MS = 1000;
const PATIENCE_MS = 5000;

/** A socket cannot pass to another thread, so it is offered on a port that takes one connection. */
async function offer(socket: Socket): Promise<number> {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    server.close();
    pipeline(client, socket, client, () => {});
  });
  await once(server.listen(ANY_LOCAL_PORT).unref(), 'listening');
  socket.once('close', () => server.close());
  return (server.address() as AddressInfo).port;
}

/** One replica in a thread. If an adapter brings it down, it starts again on the same ports. */
export class MixerThread {
  /** Rejects if the first start fails. */
  readonly addresses: Promise<ReplicaAddresses>;
  #options: ThreadOptions;
  #worker: Worker | undefined;
  #restart: NodeJS.Timeout | undefined;
  #unanswered = 0;
  #hasListened = false;
  #isClosed = false;

  constructor(options: ThreadOptions) {
    this.#options = options;
    this.addresses = this.#start();
  }

  /** Resolves when it has taken every update so far. */
  async settled(): Promise<void> {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (this.#worker && this.#unanswered && !signal.aborted)
      await once(this.#worker, 'message', { signal }).catch(() => {});
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#restart);
    await this.#worker?.terminate();
  }

  #start(): Promise<ReplicaAddresses> {
    const { adapters, grpc, metrics, dial, subscribe, report } = this.#options;
    const workerData: ThreadSettings = { adapters, grpc, metrics, dialsThroughParent: dial !== undefined };
    const worker = new Worker(createRequire(import.meta.url).resolve('glassmesh/mixer-worker'), {
      workerData,
      execArgv: [],
    });
    const post = (message: ToThread): void => worker.postMessage(message);
    this.#worker = worker;
    this.#unanswered = 0;
    const unsubscribe = subscribe((update) => {
      this.#unanswered++;
      post({ type: 'update', update });
    });
    return new Promise((listening, failed) => {
      let failure = new GlassmeshError('mixer-fault', 'Mixer ended');
      worker.on('message', (message: FromThread) => {
        if (message.type === 'followed') this.#unanswered--;
        else if (message.type === 'diagnostic') report(message.diagnostic);
        else if (message.type === 'listening') {
          this.#options = { ...this.#options, grpc: message.grpc, metrics: message.metrics };
          this.#hasListened = true;
          listening(message);
        } else if (message.type === 'dial') {
          const { id, destination } = message;
          dial?.(destination)
            .then(offer)
            .then(
              (port) => post({ type: 'dialled', id, port }),
              (error: Error) => post({ type: 'dialled', id, error: error.message }),
            );
        } else {
          failure = new GlassmeshError(message.diagnostic.code, message.diagnostic.message);
          void worker.terminate();
        }
      });
      worker.on('error', (cause) => {
        failure = new GlassmeshError('mixer-fault', `Mixer ended: ${cause?.message ?? cause}`, { cause });
      });
      worker.once('exit', () => {
        unsubscribe();
        this.#worker = undefined;
        failed(failure);
        if (this.#isClosed || !this.#hasListened) return;
        report({ ...failure.diagnostic, note: 'It starts again, with new counters. Until then its checks refuse.' });
        this.#restart = setTimeout(() => this.#start().catch(() => {}), RESTART_MS);
      });
    });
  }
}
