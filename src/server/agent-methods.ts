import { once } from 'node:events';
import { GET_LAUNCH, type LaunchAsk, type Trust, WATCH_TRUST } from '../agent/protocol.ts';
import { GlassmeshError } from '../base/error.ts';
import type { Compiler } from '../compile/compiler.ts';
import type { Authority } from '../identity/authority.ts';
import { type Caller, describeCaller } from '../identity/caller.ts';
import { ownProxy, ownSubject } from '../identity/own-workload.ts';
import { CREATE_CERTIFICATE, encodeChain, parseCertificateAsk } from '../xds/certificate-service.ts';
import { GrpcError } from '../xds/grpc-stream.ts';
import { wellFormed } from '../xds/server.ts';
import { launchOf } from './launch.ts';

export interface AgentCall {
  readonly compiler: Compiler;
  readonly authority: Authority;
  readonly caller: Caller;
  /** Which of its workloads the caller says that it is. */
  readonly workload: string | undefined;
  readonly request: Buffer;
  readonly send: (pieces: readonly Uint8Array[]) => void;
  readonly closed: AbortSignal;
}

/** The call ends when this settles. */
export type AgentMethod = (call: AgentCall) => Promise<void>;

export function notItsOwn(caller: Caller, name = ''): GrpcError {
  const workload = `a running Pod with a proxy, or a WorkloadEntry with an IP address${name && `, named ${JSON.stringify(name)}`}`;
  return new GrpcError('permissionDenied', `${describeCaller(caller)} is not that of ${workload}`);
}

function invalidIfRefused(error: unknown): never {
  throw error instanceof GlassmeshError ? new GrpcError('invalidArgument', error.message) : error;
}

/** Of the signing request, only the key counts. The names come from the credential. */
async function createCertificate({ compiler, authority, caller, workload, request, send }: AgentCall): Promise<void> {
  const { csr, lifetimeSeconds, impersonates } = wellFormed(() => parseCertificateAsk(request));
  if (impersonates) throw new GrpcError('permissionDenied', 'a caller gets only its own identity');
  const subject = ownSubject(compiler.db, caller, workload);
  if (!subject) throw notItsOwn(caller, workload);
  send(encodeChain(await authority.certify(csr, subject, lifetimeSeconds, caller.mark).catch(invalidIfRefused)));
}

async function watchTrust({ compiler: { db }, authority, caller, workload, send, closed }: AgentCall): Promise<void> {
  const trust = (): Trust | undefined => {
    const subject = ownSubject(db, caller, workload);
    const { roots, signer } = authority.mesh;
    return subject && { ...subject, roots: roots.join(''), signer: signer.certificate };
  };
  if (!trust()) throw notItsOwn(caller, workload);
  const stop = db.watch(
    () => JSON.stringify(trust()),
    (text) => text && send([Buffer.from(text)]),
  );
  await once(closed, 'abort');
  stop();
}

function parseLaunchAsk(request: Buffer): LaunchAsk {
  const { server, rootFile, sdsSocket } = JSON.parse(String(request));
  const ask = { server, rootFile, sdsSocket };
  if (Object.values(ask).every((value) => typeof value === 'string')) return ask;
  throw new GrpcError('invalidArgument', `the request needs ${Object.keys(ask).join(', ')}`);
}

async function getLaunch({ compiler, caller, workload = '', request, send }: AgentCall): Promise<void> {
  const ask = wellFormed(() => parseLaunchAsk(request));
  const identity = ownProxy(compiler.db, caller, { namespace: caller.namespace, name: workload, ips: [] });
  if (!identity) throw notItsOwn(caller, workload);
  try {
    send([Buffer.from(JSON.stringify(launchOf(compiler, identity, ask)))]);
  } catch (error) {
    invalidIfRefused(error);
  }
}

export const AGENT_METHODS: ReadonlyMap<string | undefined, AgentMethod> = new Map([
  [CREATE_CERTIFICATE, createCertificate],
  [WATCH_TRUST, watchTrust],
  [GET_LAUNCH, getLaunch],
]);
