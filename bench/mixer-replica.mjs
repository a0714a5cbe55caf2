// The built Mixer in a process of its own, so that its CPU time can be read. It takes its rules from its parent.
import { Worker } from 'node:worker_threads';

const at = (port) => ({ host: '127.0.0.1', port });
const workerData = { adapters: [], grpc: at(Number(process.argv[2])), metrics: at(0) };
const worker = new Worker(new URL('../dist/mixer-worker.js', import.meta.url), { workerData });
worker.on('message', ({ type }) => type === 'listening' && process.send(type));
process.on('message', (update) => worker.postMessage({ type: 'update', update }));
process.on('disconnect', () => process.exit());
