import type { Envoy } from '../../envoy/types.ts';
import type { Decision } from './filter.ts';

/** RBAC, as far as it is certain without its policies: with none, it refuses all or nothing. */
export function decideRbac(
  config: { readonly rules?: Envoy<'envoy.config.rbac.v3.RBAC'>; readonly matcher?: unknown },
  refusal: number,
): Decision | undefined {
  const { rules, matcher } = config;
  if (matcher || (rules?.policies && rules.action !== 'LOG'))
    return { says: 'is not evaluated, and may refuse the request', uncertain: true };
  return rules && !rules.action ? { says: 'allows nothing, and refuses the request', status: refusal } : undefined;
}
