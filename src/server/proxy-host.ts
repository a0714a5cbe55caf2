import { stripVTControlCharacters } from 'node:util';
import type { Database } from '../base/database.ts';
import type { Diagnostic } from '../base/diagnostic.ts';
import { equal } from '../base/equal.ts';
import { query } from '../base/query.ts';
import type { Compiler } from '../compile/compiler.ts';
import type { Secret } from '../envoy/types.ts';
import type { Authority } from '../identity/authority.ts';
import type { Caller } from '../identity/caller.ts';
import { claimOf, provesIdentity } from '../identity/credential.ts';
import { ownProxy } from '../identity/own-workload.ts';
import { ProxySecrets } from '../identity/proxy-secrets.ts';
import { type SecretSummary, summarize } from '../identity/summary.ts';
import { OWN_CERTIFICATE } from '../identity/workload-secrets.ts';
import { objects } from '../mesh/objects.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { identityOfPod } from '../view/pod-identity.ts';
import type { Feed, Outlet, Peer } from '../xds/connection.ts';
import { GrpcError } from '../xds/grpc-stream.ts';
import type { ResourceKind } from '../xds/resource-types.ts';
import type { XdsHost } from '../xds/server.ts';
import { notItsOwn } from './agent-methods.ts';
import type { ChangeLog } from './change-log.ts';
import { Findings } from './findings.ts';
import { Lingering } from './lingering.ts';

export type PlaneEvent =
  | { readonly type: 'connected' | 'synced' | 'disconnected'; readonly proxy: string }
  | { readonly type: 'diagnostic'; readonly diagnostic: Diagnostic };

const podIdentity = query('podIdentity', (db: Database, namespace: string, name: string) => {
  const pod = objects('Pod').named(db, namespace, name);
  return pod && identityOfPod(pod);
});

/** Admits proxies, and gives each its config and its secrets. */
export class ProxyHost implements XdsHost {
  readonly #compiler: Compiler;
  readonly #authority: Authority;
  readonly #log: ChangeLog;
  readonly #emit: (event: PlaneEvent) => void;
  readonly #onRejection: (type: ResourceKind) => void;
  readonly #findings: Findings;
  readonly #lingering = new Lingering();
  readonly #secretsSent = new Map<Peer, readonly Secret[]>();

  constructor(
    compiler: Compiler,
    authority: Authority,
    log: ChangeLog,
    emit: (event: PlaneEvent) => void,
    onRejection: (type: ResourceKind) => void,
  ) {
    this.#onRejection = onRejection;
    this.#compiler = compiler;
    this.#authority = authority;
    this.#log = log;
    this.#emit = emit;
    this.#findings = new Findings((diagnostic) => emit({ type: 'diagnostic', diagnostic }));
  }

  open(peer: Peer, outlet: Outlet): Feed {
    const proxy = peer.identity.id;
    const proven = peer.caller ? this.#admit(peer.caller, peer.identity) : this.#authenticate(peer);
    const identity = proven && peer.caller ? withBuild(proven, peer.identity) : peer.identity;
    const [compilerFinds, secretsFind] = [this.#findings.source(), this.#findings.source()];
    const note = this.#log.follow(proxy);
    const watch =
      peer.service === 'ads'
        ? this.#compiler.watch(identity, (compiled) => {
            outlet.setConfig(compiled.config);
            compilerFinds(compiled.diagnostics);
            note(compiled);
          })
        : undefined;
    const secrets =
      proven &&
      new ProxySecrets(this.#compiler.db, this.#authority, proven, {
        secrets: (granted, refusals) => {
          this.#secretsSent.set(peer, granted);
          outlet.setSecrets(granted);
          secretsFind(refusals.filter(({ severity }) => severity !== 'info'));
        },
        failed: (error) => outlet.end(error),
      });
    const stopChecking = proven && this.#keepChecking(peer, proven, outlet);
    if (watch) this.#emit({ type: 'connected', proxy });
    return {
      wantSecrets: (names, namedByConfig) => {
        // On a cluster, a workload's key is made by its agent and nowhere else.
        const wanted = peer.caller ? new Set([...names].filter((name) => name !== OWN_CERTIFICATE)) : names;
        if (secrets) secrets.want(wanted, namedByConfig);
        else outlet.setSecrets([]);
      },
      accepted: (config) => watch?.accept(config),
      rejected: (type, reason, config) => {
        this.#onRejection(type);
        const message = stripVTControlCharacters(reason).trim();
        this.#findings.mention({
          code: 'proxy-rejected',
          severity: 'error',
          message: `${proxy} rejected its ${type}: ${message}`,
        });
        if (config && type !== 'secrets') watch?.reject({ config, type, message });
      },
      synced: () => this.#emit({ type: 'synced', proxy }),
      close: () => {
        if (watch) this.#lingering.keep(this.#compiler.hold(identity));
        watch?.stop();
        note(undefined);
        secrets?.close();
        stopChecking?.();
        this.#secretsSent.delete(peer);
        compilerFinds([]);
        secretsFind([]);
        if (watch) this.#emit({ type: 'disconnected', proxy });
      },
    };
  }

  failed(error: unknown, peer: Peer | undefined): void {
    const stream = `a stream of ${peer ? JSON.stringify(peer.identity.id) : 'an unknown proxy'}`;
    if (error instanceof GrpcError) {
      this.#findings.mention({
        code: 'proxy-refused',
        severity: 'warning',
        message: `ended ${stream}: ${error.message}`,
      });
    } else {
      const note = error instanceof Error ? error.stack : String(error);
      this.#findings.mention({
        code: 'internal',
        severity: 'error',
        message: `${stream} failed in a way that it should not`,
        note,
      });
    }
  }

  handshakeFailed(reason: string): void {
    this.#findings.mention({
      code: 'proxy-refused',
      severity: 'warning',
      message: `a TLS handshake for xDS failed: ${reason}`,
      help: "a proxy needs a bootstrap that was made with this control plane's CA, less than a year ago",
    });
  }

  /** What a proxy has been given, over all its streams. */
  secretsOf(id: string): SecretSummary[] {
    return [...this.#secretsSent].flatMap(([{ identity }, secrets]) =>
      identity.id === id ? secrets.map(summarize) : [],
    );
  }

  get secretsSent(): Secret[] {
    return [...this.#secretsSent.values()].flat();
  }

  #admit(caller: Caller, claimed: ProxyIdentity): ProxyIdentity {
    const own = ownProxy(this.#compiler.db, caller, claimed);
    if (own) return own;
    throw notItsOwn(caller, claimed.id);
  }

  /** Ends a stream whose workload has gone, or has become another. In that case its proxy connects again. */
  #keepChecking({ caller, identity }: Peer, proven: ProxyIdentity, outlet: Outlet): () => void {
    const { db } = this.#compiler;
    return db.watch(
      () => (caller ? ownProxy(db, caller, identity) : this.#podOf(identity)),
      (now) => {
        if (!now) outlet.end(caller ? undefined : notInMesh(identity));
        else if (caller && !equal([now.ips, now.labels], [proven.ips, proven.labels])) outlet.end(undefined);
      },
    );
  }

  /** The pod that a stream has proved to be. A plaintext stream proves nothing. */
  #authenticate({ credential, identity }: Peer): ProxyIdentity | undefined {
    if (credential === undefined) return undefined;
    if (!provesIdentity(credential, identity)) {
      throw new GrpcError(
        'permissionDenied',
        `the node is ${claimOf(identity)}, but its certificate is for ${credential}`,
      );
    }
    const pod = this.#podOf(identity);
    if (!pod) throw notInMesh(identity);
    return pod;
  }

  #podOf(identity: ProxyIdentity): ProxyIdentity | undefined {
    const pod = podIdentity(this.#compiler.db, identity.namespace, identity.name);
    return pod && claimOf(pod) === claimOf(identity) ? pod : undefined;
  }
}

/** A node is believed only about the program that it is, and in what the cluster does not say. */
function withBuild(own: ProxyIdentity, { metadata, extensions, proxyConfig }: ProxyIdentity): ProxyIdentity {
  const version = metadata.ISTIO_VERSION && { ISTIO_VERSION: metadata.ISTIO_VERSION };
  return { ...own, metadata: { ...metadata, ...own.metadata, ...version }, extensions, proxyConfig };
}

function notInMesh({ id }: ProxyIdentity): GrpcError {
  return new GrpcError('permissionDenied', `the mesh has no pod ${id} with this role, address and service account`);
}
