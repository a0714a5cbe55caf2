// Mixer's filters, in Mixer's words.
import { present, unique } from '../../base/collections.ts';
import { unpack } from '../../envoy/any.ts';
import type { Any, Envoy, JsonObject } from '../../envoy/types.ts';
import { unwrapConditional } from '../../generate/mixer/conditional.ts';
import { JOINING_FILTER } from '../../generate/mixer/header-filters.ts';
import { FILTER_PREFIX, type Mark, parsePolicyName } from '../../generate/mixer/rbac.ts';
import type { Ticket } from '../../view/mixer/site.ts';
import { configOf, type Decision, type NamedFilter } from './filter.ts';
import type { Hop } from './hop.ts';
import { matchesMetadata } from './matchers.ts';
import { attemptOf, type Layer, type RbacConfig } from './rbac.ts';
import { tryPolicies } from './rbac-match.ts';
import { header, setHeader } from './request.ts';

const HTTP = 'envoy.extensions.filters.http';

type Decide = (config: Any) => Decision | undefined;

function deny(hop: Hop, { rules = {} }: RbacConfig, layer: Layer): Decision {
  const trials = tryPolicies(rules, attemptOf(hop, layer));
  const trial = trials.find(({ holds }) => holds) ?? trials.find(({ holds }) => holds === undefined);
  const { rule, status } = parsePolicyName(trial?.name ?? '') ?? {};
  if (!trial) return { says: 'has no rule that refuses it' };
  if (!trial.holds)
    return { says: `may refuse by ${rule}, which depends on ${trial.fact}`, source: trial.policy, uncertain: true };
  return { says: `refuses by ${rule}`, source: trial.policy, status: layer === 'http' ? status : hop.failure };
}

/** A request that may match is taken to. */
function mark(
  hop: Hop,
  { shadowRules = {}, shadowRulesStatPrefix: prefix }: RbacConfig,
  layer: Layer,
): Decision | undefined {
  const attempt = attemptOf(hop, layer);
  const trial = tryPolicies(shadowRules, attempt).find(({ holds }) => holds !== false);
  if (!trial) return undefined;
  const name = `envoy.filters.${layer}.rbac`;
  const metadata = {
    ...attempt.metadata,
    [name]: { ...(attempt.metadata?.[name] as JsonObject), [`${prefix}shadow_engine_result`]: 'allowed' },
  };
  return { changes: attempt.request ? { request: { ...attempt.request, metadata } } : { metadata } };
}

function ask(service: Envoy<'envoy.config.core.v3.GrpcService'> | undefined, what: string): Decision {
  const { rules, edits = [] }: Ticket = JSON.parse(service?.initialMetadata?.[0]?.value ?? '{"rules": []}');
  return {
    says: `asks Mixer about ${unique([...rules, ...edits]).join(', ')}, which may ${what}`,
    uncertain: true,
  };
}

function joinHeaders({ request }: Hop, config: Any): Decision | undefined {
  const mutations = unpack(config, `${HTTP}.header_mutation.v3.HeaderMutation`)?.mutations?.requestMutations ?? [];
  const names = present(mutations.map(({ append }) => append?.header?.key));
  return (
    request && { changes: { request: names.reduce((all, name) => setHeader(all, name, header(all, name)), request) } }
  );
}

/** `usual` decides any other filter. */
export function decideWithMixer(hop: Hop, filter: NamedFilter, layer: Layer, usual: Decide): Decision | undefined {
  const name = filter.name ?? '';
  const outer = configOf(hop, filter) as Any;
  if (!name.startsWith(FILTER_PREFIX)) return usual(outer);
  const { config, mark: awaited } = unwrapConditional(outer);
  const metadata: JsonObject | undefined = layer === 'http' ? hop.request?.metadata : hop.metadata;
  const has = (wanted: Mark | undefined): boolean => !wanted || matchesMetadata(wanted, { headers: [], metadata });
  if (!has(awaited)) return undefined;
  if (name === JOINING_FILTER) return joinHeaders(hop, config);
  if (name.endsWith('-gate')) return mark(hop, config as RbacConfig, layer);
  if (name === `${FILTER_PREFIX}deny`) return deny(hop, config as RbacConfig, layer);
  if (name === `${FILTER_PREFIX}check`) {
    const { filterEnabledMetadata, grpcService } = config as Envoy<`${typeof HTTP}.ext_authz.v3.ExtAuthz`>;
    return has(filterEnabledMetadata) ? ask(grpcService, 'refuse or change the request') : undefined;
  }
  const quota = unpack(config, `${HTTP}.ratelimit.v3.RateLimit`);
  return quota ? ask(quota.rateLimitService?.grpcService, 'answer 429') : usual(config);
}
