import { completeBootstrap } from '../agent/bootstrap.ts';
import type { HostPort } from '../base/address.ts';
import { GlassmeshError } from '../base/error.ts';
import type { Compiler } from '../compile/compiler.ts';
import { REDACTED, redact } from '../envoy/redact.ts';
import type { Bootstrap } from '../envoy/types.ts';
import { targetOf } from '../mesh/objects.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { resolveProxy } from '../view/proxy.ts';
import { connectingBootstrap } from '../xds/bootstrap.ts';

const ISSUED = '[issued when the proxy starts]';

/** What `glassmesh bootstrap` would write for a proxy, but for its credential. */
export function expectedBootstrap(compiler: Compiler, identity: ProxyIdentity, xds: HostPort): Bootstrap {
  if (targetOf(compiler.db).name === 'istio') {
    throw new GlassmeshError('cannot-predict', "cannot predict the bootstrap: Istio's agent writes it, not istiod", {
      help: "give the pod's config dump to -f",
    });
  }
  const credential = { certificate: ISSUED, root: ISSUED, key: REDACTED };
  const complete = completeBootstrap(connectingBootstrap(identity, xds, credential, 'delta'), {
    admin: { socketAddress: { address: '127.0.0.1', portValue: 15000 } },
    runtimeValues: resolveProxy(compiler.db, identity).config.runtimeValues,
  });
  return redact(compiler.bootstrap(identity, complete));
}
