import { envoySchema } from '../../envoy/envoy-schema.ts';
import type { Envoy, JsonObject } from '../../envoy/types.ts';
import type { Decision } from './filter.ts';
import { findNamed, type Hop } from './hop.ts';
import { matchesMetadata } from './matchers.ts';

export type ExternalConfig = Envoy<'envoy.extensions.filters.http.ext_authz.v3.ExtAuthz'>;

function obstacle({ config }: Hop, name: string): string | undefined {
  const cluster = findNamed(config.clusters, name);
  if (!cluster) return 'this proxy has no such cluster';
  const assignment = config.endpoints.flat().find(({ clusterName }) => clusterName === name);
  const isEmpty = assignment && !assignment.endpoints?.some(({ lbEndpoints }) => lbEndpoints);
  return cluster.type === 'EDS' && isEmpty ? 'it has no endpoints' : undefined;
}

/** Whether the service is asked, and whether it can be reached. `refusal` is what a failure comes to by default. */
export function decideExternally(
  hop: Hop,
  config: ExternalConfig,
  metadata: JsonObject | undefined,
  refusal: number,
): Decision | undefined {
  const { filterEnabledMetadata: condition, grpcService, httpService, failureModeAllow, statusOnError } = config;
  if (condition && !matchesMetadata(condition, { headers: [], metadata })) return undefined;
  const cluster = grpcService?.envoyGrpc?.clusterName ?? httpService?.serverUri?.cluster;
  const why = cluster && !config.filterEnabled && obstacle(hop, cluster);
  if (!why)
    return {
      says: `asks ${cluster ?? 'an external service'}, which may refuse or change the request`,
      uncertain: true,
    };
  const says = `cannot ask ${cluster}, since ${why}`;
  if (failureModeAllow) return { says: `${says}, and fails open` };
  const status = statusOnError?.code && envoySchema.enum('envoy.type.v3.StatusCode').numbers.get(statusOnError.code);
  return { says: `${says}, and refuses`, status: status || refusal };
}
