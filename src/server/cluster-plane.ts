import { unique } from '../base/collections.ts';
import type { Diagnostic, ObjectId } from '../base/diagnostic.ts';
import { Compiler } from '../compile/compiler.ts';
import { persist } from '../kubernetes/retry.ts';
import { sharedRoots } from '../kubernetes/shared-roots.ts';
import type { KubeApi } from '../sources/kubernetes/api.ts';
import { type ClusterUpdate, ClusterWatch } from '../sources/kubernetes/cluster-watch.ts';
import {
  type ControlPlane,
  type ControlPlaneOptions,
  type PlaneEvent,
  type Rollout,
  startControlPlane,
} from './control-plane.ts';
import { Findings } from './findings.ts';

export type ClusterEvent =
  PlaneEvent | { readonly type: 'rollout'; readonly edited: readonly ObjectId[]; readonly rollout: Rollout };

export interface ClusterPlaneOptions
  extends Pick<ControlPlaneOptions, 'xds' | 'admin' | 'plaintextXds' | 'certificateLifetimeSeconds'> {
  readonly api: KubeApi;
  readonly onEvent: (event: ClusterEvent) => void;
}

export interface ClusterPlane {
  readonly plane: ControlPlane;
  close(): Promise<void>;
}

/** One replica of the control plane of a cluster. It resolves, and opens its ports, only once it has read everything. */
export async function startClusterPlane(options: ClusterPlaneOptions): Promise<ClusterPlane> {
  const { api, onEvent } = options;
  const show = (diagnostic: Diagnostic): void => onEvent({ type: 'diagnostic', diagnostic });
  const failures = new Findings(show);
  const report = (failure: Diagnostic): void => failures.mention(failure);
  const stopping = new AbortController();
  const closers: (() => unknown)[] = [() => stopping.abort()];
  const close = async (): Promise<void> => {
    for (const closer of closers.splice(0).reverse()) await closer();
  };

  try {
    const watch = new ClusterWatch(api, report);
    closers.push(() => watch.stop());
    const [roots] = await Promise.all([persist(() => sharedRoots(api), report, stopping.signal), watch.synced]);

    const compiler = new Compiler({ target: 'glassmesh' });
    const { changes, diagnostics } = watch.objects.take();
    diagnostics.forEach(show);
    const plane = await startControlPlane({ ...options, compiler, changes, inputs: watch.objects.view([]), roots });
    closers.push(plane.close);

    const apply = async ({ changes, diagnostics, noticedAt }: ClusterUpdate): Promise<void> => {
      diagnostics.forEach(show);
      if (!changes.length) return;
      const edited = unique(changes.map(({ id }) => id));
      const rollout = await plane.apply(changes, noticedAt, { edited });
      if (rollout.took.length + rollout.rejected.length + rollout.pending.length)
        onEvent({ type: 'rollout', edited, rollout });
    };
    watch.follow((update) => void apply(update));
    return { plane, close };
  } catch (error) {
    await close();
    throw error;
  }
}
