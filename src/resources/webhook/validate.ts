import type { Target } from '../../base/target.ts';
import type { Resource } from '../kinds.ts';
import type { Report } from '../report.ts';
import { checkEnvoyFilter } from './envoy-filter.ts';

/** Reports what Istio's validating webhook would refuse or warn of, in an object that fits its CRD. */
export function validateAsWebhook(resource: Resource, target: Target, report: Report): void {
  if (resource.kind === 'EnvoyFilter') checkEnvoyFilter(resource.spec, target, report.at('spec'));
}
