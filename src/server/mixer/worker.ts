// The thread in which `up` and `serve` run Mixer.

import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { isLoopback } from '../../base/address.ts';
import { GlassmeshError } from '../../base/error.ts';
import { type Dial, guardedDial } from '../dial.ts';
import { ANY_LOCAL_PORT, listen } from '../listen.ts';
import type { FromThread, ThreadSettings, ToThread } from './protocol.ts';
import { createReplica } from './replica.ts';

const parent = parentPort as MessagePort;
const settings: ThreadSettings = workerData;
const post = (message: FromThread): void => parent.postMessage(message);

const dialling = new Map<number, (answer: Extract<ToThread, { type: 'dialled' }>) => void>();
const direct = guardedDial();
let dials = 0;

const dial: Dial = async (destination) => {
  if (!settings.dialsThroughParent || isLoopback(destination.host)) return direct(destination);
  const id = dials++;
  post({ type: 'dial', id, destination });
  const { port, error } = await new Promise<{ port?: number; error?: string }>((answer) => dialling.set(id, answer));
  dialling.delete(id);
  if (!port) throw new Error(error);
  return direct({ ...ANY_LOCAL_PORT, port });
};

function fail(error: unknown): void {
  if (!(error instanceof GlassmeshError)) throw error;
  post({ type: 'failed', diagnostic: error.diagnostic });
}

async function run(): Promise<void> {
  const mixer = await createReplica(settings.adapters, dial, (diagnostic) => post({ type: 'diagnostic', diagnostic }));
  await new Promise<void>((ready) =>
    parent.on('message', (message: ToThread) => {
      if (message.type === 'dialled') return dialling.get(message.id)?.(message);
      mixer.follow(message.update);
      post({ type: 'followed' });
      if (mixer.isReady) ready();
    }),
  );
  const grpc = await listen(mixer.grpc, settings.grpc, 'Mixer');
  const metrics = await listen(mixer.http, settings.metrics, "Mixer's metrics");
  post({ type: 'listening', grpc: grpc.address, metrics: metrics.address });
}

await run().catch(fail);
