// The commands of a proxy container's lifecycle hooks. Each speaks to the agent beside it.
import { setTimeout as sleep } from 'node:timers/promises';
import { askAdmin } from '../../agent/envoy-program.ts';
import { GlassmeshError } from '../../base/error.ts';
import { DRAIN_PATH, PORTS, READY_PATH } from '../../lower/injection/layout.ts';

const WAIT_SECONDS = 60;
const STEP_MS = 200;

const succeeds = (path: string, method?: string): Promise<boolean> =>
  askAdmin(PORTS.readiness, path, method).then(
    (response) => response.resume().statusCode === 200,
    () => false,
  );

export const drain = {
  async run(): Promise<number> {
    if (await succeeds(DRAIN_PATH, 'POST')) return 0;
    throw new GlassmeshError('proxy-unreachable', `no agent answers on 127.0.0.1:${PORTS.readiness}`);
  },
};

export const wait = {
  async run(): Promise<number> {
    for (const deadline = performance.now() + WAIT_SECONDS * 1000; performance.now() < deadline; await sleep(STEP_MS))
      if (await succeeds(READY_PATH)) return 0;
    throw new GlassmeshError('proxy-unreachable', `the proxy was not ready within ${WAIT_SECONDS} seconds`);
  },
};
