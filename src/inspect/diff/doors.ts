// The ways into a workload, and what the security filters on each make of a request.
import { unique } from '../../base/collections.ts';
import { unpack } from '../../envoy/any.ts';
import type { Any, FilterChain, JsonObject, Listener } from '../../envoy/types.ts';
import { JWT_FILTER, JWT_PAYLOAD } from '../../generate/security/claims.ts';
import { CUSTOM_PREFIX } from '../../generate/security/rule-name.ts';
import { MANAGER_TYPE } from '../../patch/filters.ts';
import { chooseChain } from '../trace/chain-match.ts';
import { type Attempt, type Rbac, tryPolicies } from '../trace/rbac-match.ts';
import { claimsOf, requestOf, type Sample } from './sample-requests.ts';

/** `external`: an external service decides. */
export type Access = 'allowed' | 'external' | 'denied';

/** What checks the traffic of one filter chain. */
export interface Door {
  /** Mutual TLS ends here, so rules know who calls. */
  readonly identifies: boolean;
  readonly isHttp: boolean;
  readonly gates: readonly { readonly rules: Rbac; readonly readsHttp: boolean; readonly delegates: boolean }[];
  /** Whose tokens it takes, if it checks any. The empty name stands for all. */
  readonly issuers?: readonly string[];
}

const CONTEXT_TYPE = 'envoy.extensions.transport_sockets.tls.v3.DownstreamTlsContext';

function gatesOf(config: Any | undefined, readsHttp: boolean): Door['gates'] {
  const { rules, shadowRules } =
    unpack(config, 'envoy.extensions.filters.http.rbac.v3.RBAC') ??
    unpack(config, 'envoy.extensions.filters.network.rbac.v3.RBAC') ??
    {};
  if (rules) return rules.action === 'LOG' ? [] : [{ rules, readsHttp, delegates: false }];
  const isCustom = Object.keys(shadowRules?.policies ?? {}).some((name) => name.startsWith(CUSTOM_PREFIX));
  return shadowRules && isCustom ? [{ rules: shadowRules, readsHttp, delegates: true }] : [];
}

export function doorOf({ filters = [], transportSocket }: FilterChain): Door {
  const manager = filters.map(({ typedConfig }) => unpack(typedConfig, MANAGER_TYPE)).find(Boolean);
  const inHttp = (manager?.httpFilters ?? []).map(({ typedConfig }) => typedConfig);
  const jwt = inHttp
    .map((each) => unpack(each, 'envoy.extensions.filters.http.jwt_authn.v3.JwtAuthentication'))
    .find(Boolean);
  const tls = unpack(transportSocket?.typedConfig, CONTEXT_TYPE)?.commonTlsContext;
  return {
    identifies: tls?.tlsCertificateSdsSecretConfigs?.[0]?.name === 'default',
    isHttp: manager !== undefined,
    gates: [
      ...filters.flatMap(({ typedConfig }) => gatesOf(typedConfig, false)),
      ...inHttp.flatMap((each) => gatesOf(each, true)),
    ],
    issuers: jwt && unique(Object.values(jwt.providers ?? {}).map(({ issuer = '' }) => issuer)),
  };
}

/** A sidecar's doors on one port. A caller in the mesh uses plain text only where the port has no mutual TLS. */
export function inboundDoors(
  { filterChains = [] }: Listener,
  port: number,
): { readonly mesh?: Door; readonly plain?: Door } {
  const through = (transport: 'tls' | 'raw_buffer', alpn: string[]): Door | undefined => {
    const choice = chooseChain(filterChains, { destination: { host: '', port }, tls: [], failure: 0, transport, alpn });
    return 'chain' in choice ? doorOf(choice.chain) : undefined;
  };
  const secured = through('tls', ['istio-http/1.1', 'istio']);
  const plain = through('raw_buffer', ['http/1.1']);
  return { mesh: secured?.identifies ? secured : plain, plain };
}

/** A sample's token is taken to be good. */
export function accessThrough(
  door: Door | undefined,
  caller: Pick<Attempt, 'principal' | 'subject' | 'source'>,
  port: number,
  sample: Sample,
): Access {
  if (!door) return 'denied';
  const { issuers } = door;
  const written = issuers && claimsOf(sample);
  const claims = written && {
    ...written,
    iss: written.iss === undefined || written.iss === '*' ? issuers[0] || '*' : written.iss,
  };
  if (claims && !issuers.some((issuer) => !issuer || issuer === claims.iss)) return 'denied';
  const { source } = caller;
  const connection = {
    principal: door.identifies ? caller.principal : undefined,
    subject: caller.subject,
    source,
    remote: source,
    port,
    sni: sample.sni,
  };
  const metadata: JsonObject | undefined = claims && { [JWT_FILTER]: { [JWT_PAYLOAD]: { sub: '*', ...claims } } };
  let access: Access = 'allowed';
  for (const { rules, readsHttp, delegates } of door.gates) {
    const attempt = readsHttp ? { ...connection, request: requestOf(sample), metadata } : connection;
    // What cannot be told counts as a match, so that adding or removing such a rule shows.
    const matches = tryPolicies(rules, attempt).some(({ holds }) => holds !== false);
    if (delegates && matches) access = 'external';
    else if (!delegates && matches === (rules.action === 'DENY')) return 'denied';
  }
  return access;
}
