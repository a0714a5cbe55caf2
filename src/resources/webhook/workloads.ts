import type { Istio } from '../istio.ts';
import type { SpecOf } from '../kinds.ts';
import type { Report } from '../report.ts';
import { mustBe, type Syntax } from '../syntax.ts';
import { checkLabels, hostOrIp, notEmpty, UNIX, unixAddress } from './values.ts';

/** A WorkloadEntry, or an endpoint of a ServiceEntry. The CRDs check its ports. */
export function checkWorkloadEntry(
  entry: Istio<'istio.networking.v1alpha3.WorkloadEntry'>,
  report: Report,
  address: Syntax = hostOrIp,
): void {
  if (entry.address)
    report.at('address').check(entry.address.startsWith(UNIX) ? unixAddress(entry.address) : address(entry.address));
  else if (entry.network) report.warn("has no address, so it stands for its network's gateway");
  else report.missing('address');
  checkLabels(entry.labels, report.at('labels'));
}

export function checkWorkloadGroup({ metadata, probe }: SpecOf<'WorkloadGroup'>, report: Report): void {
  checkLabels(metadata?.labels, report.at('metadata', 'labels'));
  if (!probe) return;
  const at = report.at('probe');
  at.needsOne(probe, ['httpGet', 'tcpSocket', 'exec']);
  if (probe.exec && !probe.exec.command) at.at('exec').missing('command');
  at.at('httpGet').each('httpHeaders', probe.httpGet?.httpHeaders, ({ name = '' }, header) => {
    header.at('name').check(name.includes('_') ? mustBe(name, 'letters, digits and "-"') : notEmpty(name));
  });
}
