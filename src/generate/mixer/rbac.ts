// Envoy's RBAC filter, to refuse requests and to mark those that some later filter is for.
import { from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy, Filter, HttpConnectionManager, HttpFilter } from '../../envoy/types.ts';
import type { Layer, RbacPolicy } from '../security/rule.ts';
import type { Test } from './condition.ts';
import type { Denial } from './denials.ts';

export type Step = Pick<Filter & HttpFilter, 'name' | 'typedConfig'>;
export type Mark = Envoy<'envoy.type.matcher.v3.MetadataMatcher'>;

export const FILTER_PREFIX = 'glassmesh.mixer.';

const METADATA = { http: 'envoy.filters.http.rbac', tcp: 'envoy.filters.network.rbac' };

const policyOf = (test: Test): RbacPolicy => ({
  permissions: [{ any: true }],
  principals: [typeof test === 'object' ? test : test ? { any: true } : { notId: { any: true } }],
});

function rbacFilter(name: string, config: Envoy<'envoy.extensions.filters.http.rbac.v3.RBAC'>, layer: Layer): Step {
  const { rulesStatPrefix: _, ...common } = config;
  return {
    name: FILTER_PREFIX + name,
    typedConfig:
      layer === 'http'
        ? any('envoy.extensions.filters.http.rbac.v3.RBAC', config)
        : any('envoy.extensions.filters.network.rbac.v3.RBAC', { ...common, statPrefix: 'mixer.' }),
  };
}

/** A filter that enforces nothing, and the mark that it leaves where the test holds. Neither, if it always does. */
export function gateOf(name: string, test: Test, layer: Layer): { readonly filter?: Step; readonly mark?: Mark } {
  if (test === true) return {};
  const shadowRulesStatPrefix = `mixer_${name}_`;
  return {
    filter: rbacFilter(
      `${name}-gate`,
      { shadowRules: { policies: { [name]: policyOf(test) } }, shadowRulesStatPrefix },
      layer,
    ),
    mark: {
      filter: METADATA[layer],
      path: [{ key: `${shadowRulesStatPrefix}shadow_engine_result` }],
      value: { stringMatch: { exact: 'allowed' } },
    },
  };
}

/** Envoy tries policies in the order of their names. */
const policyName = ({ rule, status }: Denial, at: number): string => `${String(at).padStart(4, '0')}:${rule}:${status}`;

export function parsePolicyName(name: string): Pick<Denial, 'rule' | 'status'> | undefined {
  const [, rule, status] = /^\d{4}:(rule\/\S+):(\d+)$/.exec(name) ?? [];
  return rule ? { rule, status: Number(status) } : undefined;
}

export function denyFilter(denials: readonly Denial[], layer: Layer): Step | undefined {
  if (!denials.length) return undefined;
  const policies = Object.fromEntries(
    denials.map((each, at) => [policyName(each, at), from(each, policyOf(each.test))]),
  );
  return from(denials, rbacFilter('deny', { rules: { action: 'DENY', policies }, rulesStatPrefix: 'mixer_' }, layer));
}

type ReplyMappers = NonNullable<NonNullable<HttpConnectionManager['localReplyConfig']>['mappers']>;

/** RBAC's own answer is always the same. These give each denial its status and its message. */
export const replyMappers = (denials: readonly Denial[]): ReplyMappers =>
  denials.map((each, at) => {
    const expression = `response.code_details == 'rbac_access_denied_matched_policy[${policyName(each, at)}]'`;
    const extensionFilter = {
      name: 'envoy.access_loggers.extension_filters.cel',
      typedConfig: any('envoy.extensions.access_loggers.filters.cel.v3.ExpressionFilter', { expression }),
    };
    return from(each, { filter: { extensionFilter }, statusCode: each.status, body: { inlineString: each.message } });
  });

export const isDenialMapper = ({ filter }: ReplyMappers[number]): boolean =>
  /matched_policy\[\d{4}:rule\//.test(String(filter?.extensionFilter?.typedConfig?.expression));
