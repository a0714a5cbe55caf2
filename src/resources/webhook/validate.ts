import type { Target } from '../../base/target.ts';
import type { IstioKind, ResourceOf } from '../kinds.ts';
import type { Report } from '../report.ts';
import { mustBe } from '../syntax.ts';
import { checkAuthorizationPolicy } from './authorization-policy.ts';
import { checkDestinationRule } from './destination-rule.ts';
import { checkEnvoyFilter } from './envoy-filter.ts';
import { checkGateway } from './gateway.ts';
import { checkRequestAuthentication } from './request-authentication.ts';
import { checkSelector } from './selectors.ts';
import { checkServiceEntry } from './service-entry.ts';
import { checkSidecar } from './sidecar.ts';
import { checkTelemetry } from './telemetry.ts';
import { checkVirtualService } from './virtual-service.ts';
import { checkWorkloadEntry, checkWorkloadGroup } from './workloads.ts';

type Check<K extends IstioKind> = (resource: ResourceOf<K>, report: Report, target: Target) => void;

/** What the CRDs already refuse is not checked again. */
const CHECKS: { readonly [K in IstioKind]: Check<K> } = {
  DestinationRule: (rule, report) => checkDestinationRule(rule, report.at('spec')),
  EnvoyFilter: ({ spec }, report, target) => checkEnvoyFilter(spec, target, report.at('spec')),
  Gateway: checkGateway,
  ProxyConfig: ({ spec }, report) => checkSelector(spec.selector, report.at('spec', 'selector')),
  ServiceEntry: (entry, report) => checkServiceEntry(entry, report.at('spec')),
  Sidecar: (sidecar, report) => checkSidecar(sidecar, report.at('spec')),
  VirtualService: (service, report) => checkVirtualService(service, report.at('spec')),
  WorkloadEntry: ({ spec }, report) => checkWorkloadEntry(spec, report.at('spec')),
  WorkloadGroup: ({ spec }, report) => checkWorkloadGroup(spec, report.at('spec')),
  AuthorizationPolicy: ({ spec }, report) => checkAuthorizationPolicy(spec, report.at('spec')),
  PeerAuthentication: ({ spec }, report) => checkSelector(spec.selector, report.at('spec', 'selector')),
  RequestAuthentication: ({ spec }, report) => checkRequestAuthentication(spec, report.at('spec')),
  Telemetry: ({ spec }, report) => checkTelemetry(spec, report.at('spec')),
};

/** Reports what Istio's validating webhook would refuse or warn of, in an object that fits its CRD. */
export function validateAsWebhook(resource: ResourceOf<IstioKind>, target: Target, report: Report): void {
  checkAnnotations(resource, report.at('metadata', 'annotations'));
  (CHECKS[resource.kind] as Check<IstioKind>)(resource, report, target);
}

const RESERVED = [
  'internal.istio.io/parents',
  'internal.istio.io/parent-namespace',
  'internal.istio.io/webhook-always-reject',
];
const DRY_RUN = 'istio.io/dry-run';

function checkAnnotations(resource: ResourceOf<IstioKind>, report: Report): void {
  const { annotations = {} } = resource.metadata;
  report.forbid(annotations, RESERVED, 'by users');
  const dryRun = annotations[DRY_RUN];
  if (
    resource.kind !== 'AuthorizationPolicy' ||
    resource.spec.action === 'AUDIT' ||
    resource.spec.action === 'CUSTOM'
  ) {
    report.forbid(annotations, [DRY_RUN], 'except on an AuthorizationPolicy that allows or denies');
  } else if (dryRun !== undefined && !/^([01tfTF]|true|True|TRUE|false|False|FALSE)$/.test(dryRun)) {
    report.at(DRY_RUN).error(mustBe(dryRun, '"true" or "false"'));
  }
}
