import type { Compiler } from '../compile/compiler.ts';
import { redact } from '../envoy/redact.ts';
import { type PackedConfigs, packConfigs } from '../inspect/diff/packed-configs.ts';
import { snapshotOf } from '../inspect/diff/snapshot.ts';
import { type FetchedKeys, fetchedKeys } from '../inspect/fetched-keys.ts';
import { builtInMixers } from '../mesh/mixer/address.ts';
import type { ResourceOf } from '../resources/kinds.ts';
import type { ProxyIdentity } from '../view/identity.ts';
import { knownProxies } from './inspection.ts';

/** What `diff` needs of a running mesh. */
export interface RunningMesh extends PackedConfigs {
  /** Connected proxies that are not Pods of its input. */
  readonly guests: readonly ProxyIdentity[];
  readonly issuers: FetchedKeys;
  /** Where its own Mixers listen, which no file says. */
  readonly mixers?: ResourceOf<'ConfigMap'>;
}

export function runningMesh(compiler: Compiler): RunningMesh {
  const proxies = knownProxies(compiler);
  const pods = new Set(compiler.proxies().map(({ id }) => id));
  return redact({
    ...packConfigs(snapshotOf(compiler, proxies).configs),
    guests: proxies.filter(({ id }) => !pods.has(id)),
    issuers: fetchedKeys(compiler),
    mixers: builtInMixers(compiler.db),
  });
}
