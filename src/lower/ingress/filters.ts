// The HTTP filters behind annotations. Each is off until a route has settings for it.
import { from, type Source } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import type { Any, Envoy, HttpFilter, JsonObject } from '../../envoy/types.ts';
import type { Range } from './formats.ts';
import type { HttpRule } from './lowered.ts';
import { AUTH_REQUEST_SCRIPT } from './nginx/auth-request-script.ts';

const HTTP = 'envoy.extensions.filters.http';
const PREFIX = 'glassmesh.ingress.';

/** In the order in which nginx takes these steps. */
const CONFIGS = {
  rate_limit: any(`${HTTP}.local_ratelimit.v3.LocalRateLimit`, { statPrefix: 'ingress' }),
  source_range: any(`${HTTP}.rbac.v3.RBAC`, {}),
  client_name: any(`${HTTP}.rbac.v3.RBAC`, {}),
  // Before the next, so that it sees that one's answer.
  realm: any(`${HTTP}.header_mutation.v3.HeaderMutation`, {}),
  basic_auth: any(`${HTTP}.basic_auth.v3.BasicAuth`, { users: { inlineString: '# each route has its own' } }),
  auth_request: any(`${HTTP}.lua.v3.Lua`, { defaultSourceCode: { inlineString: AUTH_REQUEST_SCRIPT } }),
  body_size: any(`${HTTP}.buffer.v3.Buffer`, { maxRequestBytes: 1 }),
};

export const INGRESS_FILTERS: readonly HttpFilter[] = Object.entries(CONFIGS).map(([name, typedConfig]) => ({
  name: PREFIX + name,
  typedConfig,
  disabled: true,
}));

export const BASIC_AUTH_FILTER = `${PREFIX}basic_auth`;

function turnOn(source: Source, name: keyof typeof CONFIGS, config: Any): HttpRule {
  return { envoy: { typedPerFilterConfig: from(source, { [PREFIX + name]: from(source, config) }) } };
}

type Principal = Envoy<'envoy.config.rbac.v3.Principal'>;

const allowOnly = (policy: Envoy<'envoy.config.rbac.v3.Policy'>): Any =>
  any(`${HTTP}.rbac.v3.RBACPerRoute`, {
    rbac: { rules: { policies: { ingress: { permissions: [{ any: true }], ...policy } } } },
  });

const within = (ranges: readonly Range[]): Principal => ({
  orIds: { ids: ranges.map(({ address, length }) => ({ remoteIp: { addressPrefix: address, prefixLen: length } })) },
});

/** A client must be in every one of `allowed`, and not in `denied`. */
export function sourceRanges(
  source: Source,
  allowed: readonly (readonly Range[])[],
  denied?: readonly Range[],
): HttpRule {
  const ids = [...allowed.map(within), ...(denied ? [{ notId: within(denied) }] : [])];
  return ids.length ? turnOn(source, 'source_range', allowOnly({ principals: [{ andIds: { ids } }] })) : {};
}

/** The regex is a constant in the condition's syntax tree, so it cannot change the condition. */
export function clientName(source: Source, regex: string): HttpRule {
  const target = { selectExpr: { operand: { identExpr: { name: 'connection' } }, field: 'subject_peer_certificate' } };
  const condition = { callExpr: { function: 'matches', target, args: [{ constExpr: { stringValue: regex } }] } };
  return turnOn(source, 'client_name', allowOnly({ principals: [{ any: true }], condition }));
}

export const basicAuth = (source: Source, users: string): HttpRule =>
  turnOn(source, 'basic_auth', any(`${HTTP}.basic_auth.v3.BasicAuthPerRoute`, { users: { inlineString: users } }));

export function challengeWith(source: Source, value: string): HttpRule {
  const append = { header: { key: 'www-authenticate', value }, appendAction: 'OVERWRITE_IF_EXISTS' } as const;
  const mutations = { responseMutations: [{ append }] };
  return turnOn(source, 'realm', any(`${HTTP}.header_mutation.v3.HeaderMutationPerRoute`, { mutations }));
}

export const authRequest = (source: Source, check: JsonObject): HttpRule =>
  turnOn(source, 'auth_request', any(`${HTTP}.lua.v3.LuaPerRoute`, { filterContext: { check } }));

export const bufferUpTo = (source: Source, maxRequestBytes: number): HttpRule =>
  turnOn(source, 'body_size', any(`${HTTP}.buffer.v3.BufferPerRoute`, { buffer: { maxRequestBytes } }));

export interface Rate {
  readonly requests: number;
  readonly seconds: number;
  readonly burst: number;
}

const ALWAYS = { defaultValue: { numerator: 100 } };
const CLIENTS_REMEMBERED = 10_000;

/** Each client address has a bucket for each rate. */
export function rateLimits(source: Source, rates: readonly Rate[]): HttpRule {
  const keyOf = ({ seconds }: Rate): { key: string; value: string } => ({ key: 'seconds', value: `${seconds}` });
  const config = any(`${HTTP}.local_ratelimit.v3.LocalRateLimit`, {
    statPrefix: 'ingress',
    status: { code: 'ServiceUnavailable' },
    // Envoy wants a bucket for requests without an address, though there are none.
    tokenBucket: { maxTokens: 1, tokensPerFill: 1, fillInterval: '1s' },
    alwaysConsumeDefaultTokenBucket: false,
    filterEnabled: ALWAYS,
    filterEnforced: ALWAYS,
    maxDynamicDescriptors: CLIENTS_REMEMBERED,
    rateLimits: rates.map((rate) => ({
      actions: [
        { genericKey: { descriptorKey: keyOf(rate).key, descriptorValue: keyOf(rate).value } },
        { remoteAddress: {} },
      ],
    })),
    descriptors: rates.map((rate) => ({
      entries: [keyOf(rate), { key: 'remote_address' }],
      tokenBucket: { maxTokens: rate.burst + 1, tokensPerFill: rate.requests, fillInterval: `${rate.seconds}s` },
    })),
  });
  return turnOn(source, 'rate_limit', config);
}
