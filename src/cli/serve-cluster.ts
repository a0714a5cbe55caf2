import { type ClusterEvent, startClusterPlane } from '../server/cluster-plane.ts';
import { connect } from '../sources/kubernetes/api.ts';
import { formatRollout } from './rollout.ts';
import type { ServeOptions } from './serve-options.ts';
import { announce, type CommonSettings, say, showEvent, untilStopped } from './serve-report.ts';

function show(event: ClusterEvent): void {
  if (event.type === 'rollout') say(formatRollout(event.edited, event.rollout));
  else showEvent(event);
}

export async function serve(options: ServeOptions, common: CommonSettings): Promise<void> {
  const running = await startClusterPlane({
    ...common,
    api: connect(options.kubeconfig, options.context),
    onEvent: show,
  });
  const stopped = untilStopped();
  announce(running.plane);
  await stopped;
  await running.close();
}
