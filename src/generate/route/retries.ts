import { nonEmpty } from '../../base/collections.ts';
import { field, from } from '../../base/origin.ts';
import { any } from '../../envoy/any.ts';
import type { Envoy } from '../../envoy/types.ts';
import type { Istio } from '../../resources/istio.ts';

type RetryPolicy = Envoy<'envoy.config.route.v3.RetryPolicy'>;

const BY_STATUS = 'retriable-status-codes';

const OTHER_HOST: RetryPolicy['retryHostPredicate'] = [
  {
    name: 'envoy.retry_host_predicates.previous_hosts',
    typedConfig: any('envoy.extensions.retry.host.previous_hosts.v3.PreviousHostsPredicate', {}),
  },
];

const OTHER_LOCALITY: RetryPolicy['retryPriority'] = {
  name: 'envoy.retry_priorities.previous_priorities',
  typedConfig: any('envoy.extensions.retry.priority.previous_priorities.v3.PreviousPrioritiesConfig', {
    updateFrequency: 2,
  }),
};

/** With a consistent hash, a retry stays on the host that the hash chose. */
const STICKY_DEFAULT: RetryPolicy = {
  retryOn: `connect-failure,refused-stream,unavailable,cancelled,${BY_STATUS}`,
  numRetries: 2,
  hostSelectionRetryMaxAttempts: '5',
};
const DEFAULT: RetryPolicy = { ...STICKY_DEFAULT, retryHostPredicate: OTHER_HOST };

function conditions(retryOn: string): RetryPolicy {
  const words = retryOn
    .split(',')
    .map((word) => word.trim())
    .filter(Boolean);
  // Validation has refused every number that is no HTTP status.
  const isStatus = (word: string): boolean => /^\d+$/.test(word);
  const named = words.filter((word) => !isStatus(word)).join(',');
  const statuses = words.filter(isStatus).map(Number);
  return {
    retryOn: (statuses.length && !named.includes(BY_STATUS) ? `${named},${BY_STATUS}` : named) || undefined,
    retriableStatusCodes: nonEmpty(statuses),
  };
}

export function retryPolicy(
  retries: Istio<'istio.networking.v1alpha3.HTTPRetry'> | undefined,
  sticky: boolean,
): RetryPolicy | undefined {
  if (!retries) return sticky ? STICKY_DEFAULT : DEFAULT;
  const { attempts = 0, retryOn, perTryTimeout, backoff, retryRemoteLocalities, retryIgnorePreviousHosts } = retries;
  if (attempts <= 0) return undefined;
  return {
    ...STICKY_DEFAULT,
    ...from(field(retries, 'attempts'), { numRetries: attempts }),
    ...from(field(retries, 'retryOn'), retryOn ? conditions(retryOn) : {}),
    ...from(field(retries, 'perTryTimeout'), { perTryTimeout }),
    ...from(field(retries, 'retryIgnorePreviousHosts'), {
      retryHostPredicate: (retryIgnorePreviousHosts ?? !sticky) ? OTHER_HOST : undefined,
    }),
    ...from(field(retries, 'retryRemoteLocalities'), {
      retryPriority: retryRemoteLocalities ? OTHER_LOCALITY : undefined,
    }),
    ...from(field(retries, 'backoff'), { retryBackOff: backoff ? { baseInterval: backoff } : undefined }),
  };
}
