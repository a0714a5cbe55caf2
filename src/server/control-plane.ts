import { formatHostPort, type HostPort } from '../base/address.ts';
import type { Diagnostic } from '../base/diagnostic.ts';
import type { Compiler } from '../compile/compiler.ts';
import type { Bootstrap } from '../envoy/types.ts';
import { Authority, type Roots, serverCredential } from '../identity/authority.ts';
import type { Change } from '../resources/kinds.ts';
import type { Inputs } from '../sources/files.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { connectingBootstrap } from '../xds/bootstrap.ts';
import type { XdsForm } from '../xds/resource-types.ts';
import { XdsServer } from '../xds/server.ts';
import type { ProxyStatus } from '../xds/status.ts';
import { mutualTlsTransport, plaintextTransport } from '../xds/transport.ts';
import type { AdminSubject } from './admin.ts';
import { adminServer } from './admin-server.ts';
import { agentPort, type ClusterAccess } from './agent-port.ts';
import { type CaStore, caStoreIn, keepCa } from './ca-keeper.ts';
import { ChangeLog } from './change-log.ts';
import type { Answer } from './cluster-admin.ts';
import { type Dial, guardedDial } from './dial.ts';
import { fetchKeySet } from './fetch-key-set.ts';
import { KeySetKeeper } from './key-set-keeper.ts';
import { ANY_LOCAL_PORT, type Listening, listen, reachable, requireLoopback } from './listen.ts';
import { followCa, initialCa, rootsOf } from './mesh-ca.ts';
import { PlaneMetrics } from './metrics.ts';
import { MixerHost, type MixerOptions } from './mixer/host.ts';
import { type PlaneEvent, ProxyHost } from './proxy-host.ts';
import { keepRecord } from './record-keeper.ts';
import { type Rollout, Rollouts, type Step } from './rollouts.ts';
import type { StateDir } from './state-dir.ts';

export type { PlaneEvent, Rollout };

export interface ControlPlaneOptions extends Pick<AdminSubject, 'envoyAdmin' | 'profileInput'>, MixerOptions {
  /** From here on, it takes its changes through `apply`. */
  readonly compiler: Compiler;
  /** The first load. No port opens before it is in, so no proxy is ever served from half of the input. */
  readonly changes: readonly Change[];
  readonly inputs: Pick<Inputs, 'locate' | 'place' | 'diagnostics' | 'documentAt' | 'edition'>;
  readonly xds?: HostPort;
  readonly admin?: HostPort;
  readonly plaintextXds?: HostPort;
  /** Without one, the CA lasts as long as the process. */
  readonly state?: StateDir;
  /** From somewhere other than `state`. */
  readonly roots?: Roots;
  readonly caStore?: CaStore;
  /** Puts a check of the caller before the admin API. */
  readonly guardAdmin?: (answer: Answer) => Answer;
  readonly certificateLifetimeSeconds?: number;
  /** With this, proxies connect as on a cluster, through their agents, and `bootstrapFor` opens nothing. */
  readonly agents?: ClusterAccess;
  /** How to reach token issuers, where they may be pods that are not running yet. The start then does not wait. */
  readonly dialInMesh?: Dial;
  readonly onEvent?: (event: PlaneEvent) => void;
}

export interface ControlPlane {
  /** The admin API. */
  readonly url: string;
  readonly xds: HostPort;
  readonly plaintextXds: HostPort | undefined;
  readonly metrics: PlaneMetrics['registry'];
  /** Its Mixers, once a rule has needed them. */
  readonly mixer: Pick<MixerHost, 'replicas'>;
  /** Each token issuer of the first load has failed once, or the proxies have its keys. */
  readonly firstKeys: Promise<unknown>;
  /** Applies changes at once. Resolves when the proxies concerned have answered. `since` is a `performance.now()`. */
  apply(changes: readonly Change[], since?: number, step?: Step): Promise<Rollout>;
  /** The same for any other change to the compiler. */
  track(change: () => void, since?: number): Promise<Rollout>;
  /** The part of a bootstrap that connects to this control plane. It holds a key. */
  bootstrapFor(identity: ProxyIdentity, form?: XdsForm): Promise<Bootstrap>;
  /** The roots that an agent starts with, in PEM. A watcher of the database hears when they change. */
  agentRoots(): string;
  statuses(): ProxyStatus[];
  close(): Promise<void>;
}

export async function startControlPlane(options: ControlPlaneOptions): Promise<ControlPlane> {
  const { compiler, inputs, state, onEvent } = options;
  const adminAddress = requireLoopback(options.admin ?? ANY_LOCAL_PORT, 'the admin API');
  const plaintextAddress = options.plaintextXds && requireLoopback(options.plaintextXds, 'plaintext xDS');
  const caStore = options.caStore ?? (state && (await caStoreIn(state)));
  const roots = options.roots ?? rootsOf(state);
  compiler.apply(options.changes);
  const authority = new Authority(
    await roots,
    options.certificateLifetimeSeconds,
    initialCa(compiler.db, inputs),
    caStore?.kept.peek(),
  );
  const xdsAddress = options.xds ?? (await state?.read('address')) ?? ANY_LOCAL_PORT;

  let closing = false;
  const emit = (event: PlaneEvent): void => {
    if (event.type === 'diagnostic') onEvent?.({ ...event, diagnostic: inputs.locate(event.diagnostic) });
    else if (!closing) onEvent?.(event);
  };
  const report = (diagnostic: Diagnostic): void => emit({ type: 'diagnostic', diagnostic });
  const log = new ChangeLog((origin) => inputs.place(origin));
  const host = new ProxyHost(compiler, authority, log, emit, (type) => metrics.rejected(type));
  const server = new XdsServer(host);
  const statuses = (): ProxyStatus[] => server.statuses();
  const metrics: PlaneMetrics = new PlaneMetrics({
    statuses,
    withheld: () => log.withheld,
    ca: () => authority.mesh,
    secrets: () => host.secretsSent,
  });
  let boundXds = xdsAddress;
  const subject: AdminSubject = {
    mode: options.envoyAdmin ? 'up' : 'serve',
    profileInput: options.profileInput,
    documentAt: inputs.documentAt,
    edition: inputs.edition,
    place: (origin) => inputs.place(origin),
    history: log,
    xds: () => reachable(boundXds),
    envoyAdmin: options.envoyAdmin,
    metrics: metrics.registry,
    compiler,
    statuses,
    locate: (found) => inputs.locate(found),
    diagnostics: () => inputs.diagnostics(),
    secretsOf: (id) => host.secretsOf(id),
  };

  const onFailure = (error: unknown): void => host.failed(error, undefined);
  const mixer = new MixerHost({
    ...options,
    authority,
    host: options.agents ? undefined : xdsAddress.host,
    dial: options.dialInMesh,
    report,
    onFailure,
  });

  const listeners: Listening[] = [];
  const finishers: (() => unknown)[] = [];
  const open = async (...args: Parameters<typeof listen>): Promise<HostPort> => {
    const listening = await listen(...args);
    listeners.push(listening);
    return listening.address;
  };
  const close = async (): Promise<void> => {
    closing = true;
    keys.close();
    await mixer.close();
    for (const finish of finishers.splice(0)) await finish();
    await Promise.all(listeners.splice(0).map((listening) => listening.close()));
  };

  const rollouts = new Rollouts({ compiler, server, log, metrics, mixer });
  const keys = new KeySetKeeper({
    db: compiler.db,
    fetch: (source, timeoutMs, stop) => fetchKeySet(source, timeoutMs, options.dialInMesh ?? guardedDial(), stop),
    store: (url, keySet) => rollouts.track(() => compiler.setKeySet(url, keySet)),
    report,
  });

  try {
    // After a restart, proxies still have the keys, and must not be sent a config without them.
    if (!options.dialInMesh) await keys.started;
    await mixer.start();
    const plaintextXds =
      plaintextAddress && (await open(plaintextTransport(server), plaintextAddress, 'plaintext xDS'));
    const secure = options.agents
      ? agentPort({ compiler, authority, xds: mixer.beside(server), onFailure }, options.agents)
      : mutualTlsTransport(mixer.beside(server), await serverCredential(await roots), (reason) =>
          host.handshakeFailed(reason),
        );
    const xds = await open(secure, xdsAddress, 'xDS');
    boundXds = xds;
    const admin = await open(adminServer(subject, options.guardAdmin), adminAddress, 'the admin API');
    // Only now, so that a second server that finds its port taken leaves the first one's state alone.
    await state?.write('address', xds);
    if (state) finishers.push(keepRecord(compiler, state, report));
    // A step of a roll counts from when proxies can take it.
    finishers.push(followCa(compiler.db, authority, report));
    if (caStore) finishers.push(keepCa(compiler.db, authority.roll, caStore, report));
    return {
      url: `http://${formatHostPort(admin)}`,
      xds,
      plaintextXds,
      metrics: metrics.registry,
      mixer,
      firstKeys: keys.started,
      apply: (changes, since, step) => rollouts.apply(changes, since, step),
      track: (change, since) => rollouts.track(change, since),
      bootstrapFor: async (identity, form = 'delta') =>
        connectingBootstrap(identity, reachable(xds), await authority.proxyCredential(identity), form),
      agentRoots: () => authority.agentRoots,
      statuses,
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
