import type { Diagnostic } from '../base/diagnostic.ts';
import type { Compiler } from '../compile/compiler.ts';
import type { Source } from '../inspect/analyze/analyze.ts';
import type { ProxyStatus } from '../xds/status.ts';

/** A proxy's status, with the objects that are being kept from it. */
export interface ProxyReport extends ProxyStatus {
  readonly withheld: readonly string[];
  /** What is wrong with those objects, in Envoy's words if it was Envoy that objected. */
  readonly faults: readonly Diagnostic[];
}

export function reportsOn(
  statuses: readonly ProxyStatus[],
  { compiler, diagnostics, locate }: Source & { readonly compiler: Compiler },
): ProxyReport[] {
  const compiled = new Map(compiler.watched().map((each) => [each.identity.id, each.compiled]));
  const ofInput = [...compiled.values()].some(({ withheld }) => withheld.length) ? diagnostics() : [];
  return statuses.map((status) => {
    const { withheld = [], diagnostics: own = [] } = compiled.get(status.id) ?? {};
    const faults = [...own, ...ofInput]
      .filter(({ severity, object = '' }) => severity === 'error' && withheld.includes(object))
      .map((fault) => ({ ...locate(fault), excerpt: undefined }));
    return { ...status, withheld, faults };
  });
}
