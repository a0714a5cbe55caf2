import type { ServerHttp2Stream } from 'node:http2';
import type { TLSSocket } from 'node:tls';
import type { Caller } from '../../identity/caller.ts';
import { MIXER_IDENTITY, MIXER_NAME } from '../../mesh/mixer/address.ts';
import type { Update } from '../../mixer/policy.ts';
import { SYSTEM_NAMESPACE } from '../../resources/kinds.ts';
import { GrpcError, GrpcStream } from '../../xds/grpc-stream.ts';

/** On a cluster, by its service account's token. Elsewhere, by a credential that only the state folder can make. */
function isMixer(http: ServerHttp2Stream, caller: Caller | undefined): boolean {
  if (caller)
    return caller.proof === 'token' && caller.namespace === SYSTEM_NAMESPACE && caller.serviceAccount === MIXER_NAME;
  const socket = http.session?.socket as TLSSocket | undefined;
  return socket?.authorized === true && socket.getPeerX509Certificate()?.subjectAltName === `URI:${MIXER_IDENTITY}`;
}

/** Serves a `glassmesh mixer`. While it is slow to read, later updates replace earlier ones. */
export function serveWatch(
  http: ServerHttp2Stream,
  caller: Caller | undefined,
  subscribe: (send: (update: Update) => void) => () => void,
): void {
  // An error is followed by `close`.
  http.on('error', () => {});
  if (!http.session || http.closed) return;
  let unsent: Update | undefined;
  let unsubscribe: (() => void) | undefined;
  const flush = (): void =>
    stream.guard(() => {
      if (!unsent || stream.congested) return;
      stream.send([Buffer.from(JSON.stringify(unsent))]);
      unsent = undefined;
    });
  const stream = new GrpcStream(http, {
    largestRequest: 0,
    outlastsRequests: true,
    message: () => {},
    drained: flush,
    closed: () => unsubscribe?.(),
  });
  if (!isMixer(http, caller)) {
    stream.end(new GrpcError('permissionDenied', `only ${SYSTEM_NAMESPACE}/${MIXER_NAME} may be a Mixer`));
    return;
  }
  unsubscribe = subscribe((update) => {
    unsent = { ...unsent, ...update };
    setImmediate(flush);
  });
}
