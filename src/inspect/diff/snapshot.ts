import { uniqueBy } from '../../base/collections.ts';
import type { Diagnostic } from '../../base/diagnostic.ts';
import type { Compiler } from '../../compile/compiler.ts';
import { objects, targetOf } from '../../mesh/objects.ts';
import type { ProxyIdentity } from '../../view/identity.ts';
import type { Comparable } from './config-changes.ts';
import type { Configs } from './groups.ts';

export interface Snapshot {
  readonly configs: Configs;
  /** What compiling found, each cause once. Not located. */
  readonly diagnostics: readonly Diagnostic[];
}

const UNPATCHED = {};

/** What each of these proxies gets now. Later changes to the compiler leave it as it is. */
export function snapshotOf(compiler: Compiler, proxies: readonly ProxyIdentity[]): Snapshot {
  const { db } = compiler;
  const patchesBootstrap =
    targetOf(db).bootstrapPatches &&
    objects('EnvoyFilter')
      .all(db)
      .some(({ spec }) => spec.configPatches?.some(({ applyTo }) => applyTo === 'BOOTSTRAP'));
  const found = new Set<Diagnostic>();
  const configs = proxies.map((proxy): [string, Comparable] => {
    const { meshConfig, diagnostics } = compiler.compile(proxy);
    for (const diagnostic of diagnostics) found.add(diagnostic);
    const bootstrap = patchesBootstrap ? compiler.bootstrap(proxy, UNPATCHED) : UNPATCHED;
    return [proxy.id, bootstrap === UNPATCHED ? meshConfig : { ...meshConfig, bootstrap: [[bootstrap]] }];
  });
  return {
    configs: new Map(configs),
    diagnostics: uniqueBy(found, ({ code, object, message }) => `${code} ${object} ${message}`),
  };
}
