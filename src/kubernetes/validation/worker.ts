import { parentPort, workerData } from 'node:worker_threads';
import type { Job } from './protocol.ts';
import { Rehearsal } from './rehearsal.ts';

const rehearsal = new Rehearsal(workerData);

parentPort?.on('message', ({ changes, candidate }: Job) => {
  rehearsal.follow(changes);
  parentPort?.postMessage(rehearsal.judge(candidate));
});
