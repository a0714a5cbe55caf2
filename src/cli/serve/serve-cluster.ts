import { type ClusterEvent, startClusterPlane } from '../../server/cluster-plane.ts';
import { connect } from '../../sources/kubernetes/api.ts';
import { injectorOf } from '../agent/agent-options.ts';
import { printDiagnostics } from '../output/diagnostics.ts';
import { formatRollout } from '../output/rollout.ts';
import type { ServeOptions } from './serve-options.ts';
import { addressOf, announce, type CommonSettings, say, showEvent, untilStopped } from './serve-report.ts';

function show(event: ClusterEvent): void {
  if (event.type === 'rollout') say(formatRollout(event.edited, event.rollout));
  else if (event.type === 'leadership') say(`this replica ${event.leads ? 'is now' : 'is no longer'} the leader`);
  else showEvent(event);
}

export async function serve(options: ServeOptions, common: CommonSettings): Promise<void> {
  const stopped = untilStopped();
  const starting = startClusterPlane({
    ...common,
    api: connect(options.kubeconfig, options.context, printDiagnostics),
    webhooks: addressOf(options.webhooks, '--webhooks'),
    health: addressOf(options.health, '--health'),
    hosts: options.host,
    injection: injectorOf(options),
    takeOver: options.takeOver ?? [],
    onEvent: show,
  });
  // It may wait for the API server for ever, and has nothing to hand over until then.
  const running = (await Promise.race([starting, stopped.then(() => undefined)])) ?? process.exit(0);
  announce(running.plane);
  await stopped;
  await running.close();
}
