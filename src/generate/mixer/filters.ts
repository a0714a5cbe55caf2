// A plan as Envoy's filters and access logs.
import { present } from '../../base/collections.ts';
import { from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy, Filter } from '../../envoy/types.ts';
import { CLIENT_STATE } from '../../view/mixer/facts.ts';
import type { Layer } from '../security/rule.ts';
import { onlyIfMarked } from './conditional.ts';
import { editFilters, joiningFilter, removalFilter } from './header-filters.ts';
import type { Plan } from './plan.ts';
import { denyFilter, FILTER_PREFIX, gateOf, type Step } from './rbac.ts';
import type { Remote } from './remote.ts';
import { MIXER_SERVICE, serviceWith } from './services.ts';

type Action = Envoy<'envoy.config.route.v3.RateLimit.Action'>;

const CHECK_TIMEOUT = '5s';
const QUOTA_TIMEOUT = '2s';

/** The key of what Mixer has allocated to a request, in its answer's metadata and in the call that releases it. */
export const LEASE_KEY = 'lease';

function checkFilters(check: Remote, layer: Layer): Step[] {
  const { filter, mark } = gateOf('check', check.gate, layer);
  const name = `${FILTER_PREFIX}check`;
  const common = {
    grpcService: serviceWith(check, CHECK_TIMEOUT),
    transportApiVersion: 'V3',
    statPrefix: 'mixer',
  } as const;
  const asking =
    layer === 'tcp'
      ? {
          name,
          typedConfig: any('envoy.extensions.filters.network.ext_authz.v3.ExtAuthz', {
            ...common,
            filterEnabledMetadata: mark,
          }),
        }
      : onlyIfMarked(mark, {
          name,
          typedConfig: any('envoy.extensions.filters.http.ext_authz.v3.ExtAuthz', {
            ...common,
            statusOnError: { code: 'ServiceUnavailable' },
            // With no list at all, it would send every header.
            allowedHeaders: { patterns: [{ exact: ':method' }] },
            validateMutations: true,
          }),
        });
  return from(check, present([filter, asking, ...check.removals.map(removalFilter)]));
}

const CHARGE: Action = { genericKey: { descriptorKey: 'charge', descriptorValue: 'quota' } };

function quotaFilters(quota: Remote): Step[] {
  const { filter, mark } = gateOf('quota', quota.gate, 'http');
  const name = `${FILTER_PREFIX}quota`;
  // Where there is no lease, Envoy makes no call.
  const lease: Action = {
    metadata: { descriptorKey: LEASE_KEY, metadataKey: { key: name, path: [{ key: LEASE_KEY }] } },
  };
  const typedConfig = any('envoy.extensions.filters.http.ratelimit.v3.RateLimit', {
    domain: 'mixer',
    statPrefix: 'mixer',
    timeout: QUOTA_TIMEOUT,
    rateLimitedAsResourceExhausted: true,
    rateLimitService: { grpcService: serviceWith(quota), transportApiVersion: 'V3' },
    metadataNamespace: name,
    rateLimits: present([{ actions: [CHARGE] }, quota.releases && { actions: [lease], applyOnStreamDone: true }]),
  });
  return from(quota, present([filter, onlyIfMarked(mark, { name, typedConfig })]));
}

export function enforcingFilters({ headers, denials, check, edits, quota }: Plan, layer: Layer): Step[] {
  return present([
    joiningFilter(headers),
    denyFilter(denials, layer),
    ...(check ? checkFilters(check, layer) : []),
    ...editFilters(edits),
    ...(quota ? quotaFilters(quota) : []),
  ]);
}

export interface Reporter {
  /** It goes first, so that a request which a later filter refuses is reported too. */
  readonly gate?: Step;
  readonly log: Envoy<'envoy.config.accesslog.v3.AccessLog'>;
}

export function reporterOf(report: Remote, layer: Layer): Reporter {
  const name = `${report.ticket.side}_report`;
  const { filter, mark } = gateOf(name, report.gate, layer);
  const commonConfig: Envoy<'envoy.extensions.access_loggers.grpc.v3.CommonGrpcAccessLogConfig'> = {
    logName: JSON.stringify(report.ticket),
    grpcService: MIXER_SERVICE,
    transportApiVersion: 'V3',
    // What does not fit into Envoy's buffer while Mixer is away is dropped.
    bufferSizeBytes: 64 * 1024,
    bufferFlushInterval: '1s',
    customTags: report.facts.length ? report.facts.map(({ name: tag, format }) => ({ tag, value: format })) : undefined,
  };
  const log = {
    name: `${FILTER_PREFIX}report`,
    filter: mark && { metadataFilter: { matcher: mark, matchIfKeyNotFound: true } },
    typedConfig: any(
      `envoy.extensions.access_loggers.grpc.v3.${layer === 'http' ? 'Http' : 'Tcp'}GrpcAccessLogConfig`,
      { commonConfig },
    ),
  };
  return { gate: from(report, filter), log: from(report, log) };
}

export const KEEP_CLIENT_ADDRESS: Filter = {
  name: CLIENT_STATE,
  typedConfig: any('envoy.extensions.filters.network.set_filter_state.v3.Config', {
    onNewConnection: [
      {
        objectKey: CLIENT_STATE,
        factoryKey: 'envoy.string',
        formatString: { textFormatSource: { inlineString: '%DOWNSTREAM_DIRECT_REMOTE_ADDRESS%' } },
      },
    ],
  }),
};
