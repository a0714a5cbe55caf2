import type { Http2SecureServer, IncomingHttpHeaders, ServerHttp2Stream } from 'node:http2';
import type { TLSSocket } from 'node:tls';
import type { Compiler } from '../compile/compiler.ts';
import type { Authority } from '../identity/authority.ts';
import { type Caller, callerOfCertificate } from '../identity/caller.ts';
import type { Credential } from '../identity/credential.ts';
import type { TokenCallers } from '../kubernetes/token-callers.ts';
import { ApiError } from '../sources/kubernetes/api.ts';
import { WORKLOAD_HEADER } from '../xds/certificate-service.ts';
import { GrpcError, GrpcStream } from '../xds/grpc-stream.ts';
import type { XdsServer } from '../xds/server.ts';
import { openTlsTransport } from '../xds/transport.ts';
import { AGENT_METHODS, type AgentCall, type AgentMethod } from './agent-methods.ts';

/** How proxies reach the control plane of a cluster. */
export interface ClusterAccess {
  readonly credential: Credential;
  readonly tokens: Pick<TokenCallers, 'callerOf'>;
}

interface Services {
  readonly compiler: Compiler;
  readonly authority: Authority;
  readonly xds: Pick<XdsServer, 'accept'>;
  readonly onFailure: (error: unknown) => void;
}

const REQUEST_PATIENCE_MS = 10_000;
const LARGEST_REQUEST = 16 * 1024;
const IGNORE = (): void => {};

async function authenticate(
  socket: TLSSocket,
  { authorization }: IncomingHttpHeaders,
  { db }: Compiler,
  { tokens }: ClusterAccess,
): Promise<Caller> {
  const certificate = socket.authorized ? socket.getPeerX509Certificate() : undefined;
  const certified = certificate && callerOfCertificate(db, certificate);
  if (certified) return certified;
  const token = /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
  if (!token) throw new GrpcError('unauthenticated', 'it has neither a token nor a valid certificate of the mesh');
  const caller = await tokens.callerOf(token).catch((error) => {
    throw error instanceof ApiError ? new GrpcError('unavailable', 'its token cannot be reviewed now') : error;
  });
  if (caller) return caller;
  throw new GrpcError('unauthenticated', 'its token is not a valid service account token for the audience istio-ca');
}

/** A call that takes one request. */
function answer(
  http: ServerHttp2Stream,
  method: AgentMethod,
  call: Omit<AgentCall, 'request' | 'send' | 'closed'>,
  onFailure: Services['onFailure'],
): void {
  const closing = new AbortController();
  let isAsked = false;
  const silence = setTimeout(
    () => stream.end(new GrpcError('deadlineExceeded', 'no request arrived')),
    REQUEST_PATIENCE_MS,
  );
  const stream: GrpcStream = new GrpcStream(http, {
    largestRequest: LARGEST_REQUEST,
    outlastsRequests: true,
    message: (request) => {
      if (isAsked) throw new GrpcError('invalidArgument', 'this call takes one request');
      isAsked = true;
      clearTimeout(silence);
      const send: AgentCall['send'] = (pieces) => stream.guard(() => stream.send(pieces));
      method({ ...call, request, send, closed: closing.signal }).then(
        () => stream.end(),
        (error) => stream.end(error),
      );
    },
    drained: IGNORE,
    closed: (error) => {
      clearTimeout(silence);
      closing.abort();
      if (error) onFailure(error);
    },
  });
}

/** Istio's port 15012: xDS, the certificate service and the agent's calls. Nothing is read before its caller is known. */
export function agentPort(services: Services, access: ClusterAccess): Http2SecureServer {
  const { compiler, authority, xds, onFailure } = services;
  const { certificate: cert, key } = access.credential;
  const server = openTlsTransport();
  const stopTrusting = compiler.db.watch(
    () => authority.mesh.roots,
    (roots) => server.setSecureContext({ cert, key, ca: [...roots] }),
  );
  server.once('close', stopTrusting);
  return server.on('stream', async (http, headers) => {
    // An error is followed by `close`.
    http.on('error', IGNORE);
    if (!http.session) return;
    try {
      const caller = await authenticate(http.session.socket as TLSSocket, headers, compiler, access);
      const method = AGENT_METHODS.get(headers[':path']);
      const workload = headers[WORKLOAD_HEADER]?.toString();
      if (!method) xds.accept(http, headers, caller);
      else if (http.session && !http.closed) answer(http, method, { compiler, authority, caller, workload }, onFailure);
    } catch (error) {
      const { session } = http;
      if (!session || http.closed) return;
      new GrpcStream(http, { message: IGNORE, drained: IGNORE, closed: onFailure }).end(error);
      // A connection outlasts the certificate that opened it. Envoy shows its current one only on a new connection.
      session.close();
    }
  });
}
