import { field, from } from '../../base/origin.ts';
import type { Cluster } from '../../envoy/types.ts';
import type { Istio } from '../../resources/istio.ts';

/** A count of 0 turns its kind of ejection off. */
const enforcing = (count: number | undefined): number | undefined => count && 100;

export function outlierDetection(
  outlier: Istio<'istio.networking.v1alpha3.OutlierDetection'>,
): Cluster['outlierDetection'] {
  const { consecutive5xxErrors, consecutiveGatewayErrors, splitExternalLocalOriginErrors } = outlier;
  const localFailures = (splitExternalLocalOriginErrors && outlier.consecutiveLocalOriginFailures) || undefined;
  return {
    // Istio has no setting for ejection by success rate, which Envoy would otherwise enforce.
    enforcingSuccessRate: 0,
    ...from(field(outlier, 'consecutive5xxErrors'), {
      consecutive5xx: consecutive5xxErrors,
      enforcingConsecutive5xx: enforcing(consecutive5xxErrors),
    }),
    ...from(field(outlier, 'consecutiveGatewayErrors'), {
      consecutiveGatewayFailure: consecutiveGatewayErrors,
      enforcingConsecutiveGatewayFailure: enforcing(consecutiveGatewayErrors),
    }),
    ...from(field(outlier, 'splitExternalLocalOriginErrors'), {
      splitExternalLocalOriginErrors,
      enforcingLocalOriginSuccessRate: splitExternalLocalOriginErrors ? 0 : undefined,
    }),
    ...from(field(outlier, 'consecutiveLocalOriginFailures', 'splitExternalLocalOriginErrors'), {
      consecutiveLocalOriginFailure: localFailures,
      enforcingConsecutiveLocalOriginFailure: enforcing(localFailures),
    }),
    ...from(field(outlier, 'interval'), { interval: outlier.interval }),
    ...from(field(outlier, 'baseEjectionTime'), { baseEjectionTime: outlier.baseEjectionTime }),
    ...from(field(outlier, 'maxEjectionPercent'), { maxEjectionPercent: outlier.maxEjectionPercent }),
  };
}
