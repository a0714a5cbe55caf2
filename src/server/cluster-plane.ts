import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import type { HostPort } from '../base/address.ts';
import { unique } from '../base/collections.ts';
import type { Diagnostic, ObjectId } from '../base/diagnostic.ts';
import { Compiler } from '../compile/compiler.ts';
import { serverCredential } from '../identity/authority.ts';
import { learnBans, shareFacts } from '../kubernetes/fact-keeper.ts';
import { FactStore } from '../kubernetes/fact-store.ts';
import { Election } from '../kubernetes/leader.ts';
import { persist } from '../kubernetes/retry.ts';
import { publishRoots } from '../kubernetes/root-bundles.ts';
import { SharedRoll } from '../kubernetes/shared-roll.ts';
import { sharedRoots } from '../kubernetes/shared-roots.ts';
import { StatusKeeper } from '../kubernetes/status/keeper.ts';
import { TokenCallers } from '../kubernetes/token-callers.ts';
import { RehearsalThread } from '../kubernetes/validation/rehearsal-thread.ts';
import { viewers } from '../kubernetes/viewers.ts';
import type { ClusterOptions } from '../lower/ingress/settings.ts';
import type { InjectorOptions } from '../lower/injection/inject-pod.ts';
import { DISCOVERY_NAME } from '../lower/injection/layout.ts';
import type { KubeApi } from '../sources/kubernetes/api.ts';
import { type ClusterUpdate, ClusterWatch } from '../sources/kubernetes/cluster-watch.ts';
import { guardAdmin } from './cluster-admin.ts';
import {
  type ControlPlane,
  type ControlPlaneOptions,
  type PlaneEvent,
  type Rollout,
  startControlPlane,
} from './control-plane.ts';
import { Findings } from './findings.ts';
import { healthServer } from './health.ts';
import { knownProxies } from './inspection.ts';
import { listen } from './listen.ts';

export type ClusterEvent =
  | PlaneEvent
  | { readonly type: 'rollout'; readonly edited: readonly ObjectId[]; readonly rollout: Rollout }
  | { readonly type: 'leadership'; readonly leads: boolean };

export interface ClusterPlaneOptions
  extends ClusterOptions,
    Pick<ControlPlaneOptions, 'xds' | 'admin' | 'plaintextXds' | 'certificateLifetimeSeconds'> {
  readonly api: KubeApi;
  readonly webhooks?: HostPort;
  readonly health?: HostPort;
  /** Further names and addresses under which it is reached, for its certificates. */
  readonly hosts?: readonly string[];
  readonly injection: InjectorOptions;
  readonly onEvent: (event: ClusterEvent) => void;
}

export interface ClusterPlane {
  readonly plane: ControlPlane;
  close(): Promise<void>;
}

/** Unique even if a container restarts in its pod, and usable in an object's name. */
const replicaName = (): string =>
  `${hostname()
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')}-${randomBytes(4).toString('hex')}`;

/** One replica of a cluster's control plane. Only its health port opens before it has read everything. */
export async function startClusterPlane(options: ClusterPlaneOptions): Promise<ClusterPlane> {
  const { api, onEvent } = options;
  const show = (diagnostic: Diagnostic): void => onEvent({ type: 'diagnostic', diagnostic });
  const failures = new Findings(show);
  const report = (failure: Diagnostic): void => failures.mention(failure);
  const stopping = new AbortController();
  const closers: (() => unknown)[] = [() => stopping.abort()];
  let ready: ControlPlane | undefined;
  const close = async (): Promise<void> => {
    ready = undefined;
    for (const closer of closers.splice(0).reverse()) await closer();
  };

  try {
    if (options.health) {
      const server = healthServer(() => ready);
      closers.push((await listen(server, options.health, 'health checks')).close);
    }
    const [watch, store] = [new ClusterWatch(api, report), new FactStore(api, report)];
    const caStore = new SharedRoll(api, report);
    closers.push(
      () => caStore.stop(),
      () => watch.stop(),
      () => store.stop(),
    );
    const finding = persist(() => sharedRoots(api), report, stopping.signal);
    const [roots, credential] = await Promise.all([
      finding,
      finding.then((found) => serverCredential(found, [DISCOVERY_NAME, ...(options.hosts ?? [])])),
      watch.synced,
      store.synced,
      caStore.synced,
    ]);

    const { objects } = watch;
    const settings = { target: 'glassmesh', cluster: { takeOver: options.takeOver } } as const;
    const compiler = new Compiler(settings);
    compiler.learn(store.facts);
    const { changes, diagnostics } = objects.take();
    diagnostics.forEach(show);
    // Before any port opens, or the first proxy to return would be sent what it has already rejected.
    compiler.apply(changes);
    learnBans(compiler, store.facts);
    const plane = await startControlPlane({
      ...options,
      compiler,
      changes: [],
      inputs: objects.view([]),
      roots,
      caStore,
      agents: { credential, tokens: new TokenCallers(api) },
      guardAdmin: (answer) => guardAdmin(answer, viewers(api), () => knownProxies(compiler)),
    });
    closers.push(plane.close, shareFacts(compiler, store, report));

    const replica = replicaName();
    const election = new Election(api, replica, report);
    election.whileLeading((term) => {
      onEvent({ type: 'leadership', leads: true });
      term.addEventListener('abort', () => onEvent({ type: 'leadership', leads: false }));
    });
    election.whileLeading((term) => publishRoots({ api, db: compiler.db, roots: plane.agentRoots, report }, term));
    const status = new StatusKeeper({ api, replica, compiler, objects, election, report });
    const rehearsals = new RehearsalThread(settings, () => objects.asChanges());
    closers.push(() => Promise.all([election.stop(), status.stop(), rehearsals.stop()]));

    const apply = async ({ changes, diagnostics, written, noticedAt }: ClusterUpdate): Promise<void> => {
      diagnostics.forEach(show);
      if (written.length) status.written(written);
      if (!changes.length) return;
      rehearsals.follow(changes);
      const edited = unique(changes.map(({ id }) => id));
      const rollout = await plane.apply(changes, noticedAt, { edited });
      if (rollout.took.length + rollout.rejected.length + rollout.pending.length)
        onEvent({ type: 'rollout', edited, rollout });
    };
    watch.follow((update) => void apply(update));

    if (options.webhooks) {
      const { webhookServer } = await import('./cluster-webhooks.ts');
      const server = await webhookServer({
        ...options,
        db: compiler.db,
        root: roots.control,
        election,
        rehearsals,
        report,
      });
      closers.push((await listen(server, options.webhooks, 'the webhooks')).close);
    }
    ready = plane;
    return { plane, close };
  } catch (error) {
    await close();
    throw error;
  }
}
