// The filter that asks an external service about the requests that a CUSTOM policy matched.
import { sortedEntries } from '../../base/collections.ts';
import { field, from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy, Filter, HttpFilter } from '../../envoy/types.ts';
import type { Authorizer } from '../../view/security/authorizer.ts';
import { outboundClusterName } from '../cluster-name.ts';
import { textMatcher } from './patterns.ts';
import { CUSTOM_PREFIX } from './rule-name.ts';

export const CUSTOM_STAT_PREFIX = 'istio_ext_authz_';
const DEFAULT_TIMEOUT = '600s';

const clusterOf = ({ host, settings }: Authorizer): string => outboundClusterName(host, settings.port ?? 0);

/** The RBAC filter before this one enforces nothing, and leaves the name of the rule that matched. */
const afterMatchIn = (filter: string): Envoy<'envoy.type.matcher.v3.MetadataMatcher'> => ({
  filter,
  path: [{ key: `${CUSTOM_STAT_PREFIX}shadow_effective_policy_id` }],
  value: { stringMatch: { prefix: CUSTOM_PREFIX } },
});

const headerNames = (
  names: readonly string[] | undefined,
): Envoy<'envoy.type.matcher.v3.ListStringMatcher'> | undefined =>
  names && { patterns: names.map((name) => ({ ...textMatcher(name), ignoreCase: true })) };

const grpcService = (authorizer: Authorizer): Envoy<'envoy.config.core.v3.GrpcService'> => ({
  envoyGrpc: { clusterName: clusterOf(authorizer), authority: authorizer.host },
  timeout: authorizer.settings.timeout ?? DEFAULT_TIMEOUT,
});

function httpService(authorizer: Authorizer): Envoy<'envoy.extensions.filters.http.ext_authz.v3.HttpService'> {
  const { host, settings } = authorizer;
  const headersToAdd = sortedEntries(settings.includeAdditionalHeadersInCheck).map(([key, value]) => ({
    key,
    value: value || undefined,
  }));
  const copied = {
    allowedUpstreamHeaders: headerNames(settings.headersToUpstreamOnAllow),
    allowedClientHeaders: headerNames(settings.headersToDownstreamOnDeny),
    allowedClientHeadersOnSuccess: headerNames(settings.headersToDownstreamOnAllow),
  };
  return {
    serverUri: { uri: `http://${host}`, cluster: clusterOf(authorizer), timeout: settings.timeout ?? DEFAULT_TIMEOUT },
    pathPrefix: settings.pathPrefix,
    authorizationRequest: headersToAdd.length ? { headersToAdd } : undefined,
    authorizationResponse: Object.values(copied).some(Boolean) ? copied : undefined,
  };
}

export function httpAuthorizer(authorizer: Authorizer, rbacFilter: string): HttpFilter {
  const { protocol, settings, errorStatus } = authorizer;
  const status = errorStatus === 'Empty' ? {} : ({ code: errorStatus } as Envoy<'envoy.type.v3.HttpStatus'>);
  return from(authorizer, {
    name: 'envoy.filters.http.ext_authz',
    typedConfig: any('envoy.extensions.filters.http.ext_authz.v3.ExtAuthz', {
      ...(protocol === 'grpc' ? { grpcService: grpcService(authorizer) } : { httpService: httpService(authorizer) }),
      transportApiVersion: 'V3',
      ...from(field(settings, 'failOpen'), { failureModeAllow: settings.failOpen }),
      withRequestBody: settings.includeRequestBodyInCheck,
      ...from(field(settings, 'statusOnError'), { statusOnError: errorStatus ? status : undefined }),
      filterEnabledMetadata: afterMatchIn(rbacFilter),
      allowedHeaders: headerNames(settings.includeRequestHeadersInCheck ?? settings.includeHeadersInCheck),
    }),
  });
}

export function tcpAuthorizer(authorizer: Authorizer, rbacFilter: string): Filter {
  return from(authorizer, {
    name: 'envoy.filters.network.ext_authz',
    typedConfig: any('envoy.extensions.filters.network.ext_authz.v3.ExtAuthz', {
      statPrefix: 'tcp.',
      grpcService: grpcService(authorizer),
      failureModeAllow: authorizer.settings.failOpen,
      transportApiVersion: 'V3',
      filterEnabledMetadata: afterMatchIn(rbacFilter),
    }),
  });
}
