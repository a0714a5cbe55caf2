// Envoy knows a rule by a name, which appears in its logs and metadata.
import type { ObjectId } from '../../base/diagnostic.ts';
import { objectId } from '../../resources/kinds.ts';
import type { AccessPolicy } from '../../view/security/authorization.ts';

export const CUSTOM_PREFIX = 'istio-ext-authz';
export const NO_AUTHORIZER_SUFFIX = '-deny-due-to-bad-CUSTOM-action';

export function ruleName({ namespace, name, action }: AccessPolicy, index: number): string {
  return `${action === 'CUSTOM' ? `${CUSTOM_PREFIX}-` : ''}ns[${namespace}]-policy[${name}]-rule[${index}]`;
}

export function parseRuleName(text: string): { readonly object: ObjectId; readonly index: number } | undefined {
  const [, namespace, name, index] = /ns\[([^\]]+)\]-policy\[([^\]]+)\]-rule\[(\d+)\]/.exec(text) ?? [];
  return name ? { object: objectId('AuthorizationPolicy', namespace, name), index: Number(index) } : undefined;
}
