import { isWildcard } from '../host.ts';
import type { ResourceOf, SpecOf } from '../kinds.ts';
import { isHttp, isTcp, isTls, parseProtocol } from '../protocol.ts';
import type { Report } from '../report.ts';
import { ipAddress, mustBe } from '../syntax.ts';
import { checkExportTo, checkWorkloadSelector } from './selectors.ts';
import {
  checkLabels,
  hostName,
  hostOrIp,
  ipOrRange,
  isPartialWildcard,
  label,
  protocolName,
  UNIX,
  wildcardHost,
} from './values.ts';
import { checkWorkloadEntry } from './workloads.ts';

type Spec = SpecOf<'ServiceEntry'>;

export function checkServiceEntry({ metadata, spec }: ResourceOf<'ServiceEntry'>, report: Report): void {
  const { hosts = [], ports, addresses, resolution = 'NONE' } = spec;
  checkWorkloadSelector(spec.workloadSelector, report.at('workloadSelector'));
  checkExportTo(spec.exportTo, metadata.namespace, report, ['~']);
  report.fields(spec, ['addresses'], ipOrRange);
  report.each('hosts', hosts, (host, at) => {
    const resolved = resolution.startsWith('DNS') && !spec.endpoints;
    if (resolved && isWildcard(host))
      at.error(`cannot be a wildcard for resolution ${resolution} without endpoints`, { help: 'use resolution NONE' });
    else at.check((resolved ? hostName(host) : undefined) ?? wildcardHost(host));
    if (isPartialWildcard(host) && resolution !== 'DYNAMIC_DNS') at.warn('has a "*" that is not a whole label');
  });

  const getsAddress =
    addresses ||
    (resolution !== 'NONE' &&
      metadata.labels?.['networking.istio.io/enable-autoallocate-ip']?.toLowerCase() !== 'false');
  report.each('ports', ports, (port, at) => {
    at.at('name').check(label(port.name ?? ''));
    at.fields(port, ['protocol'], protocolName);
    const protocol = parseProtocol(port.protocol);
    if (!getsAddress && (port.protocol ?? 'TCP') === 'TCP')
      at.warn('is TCP without spec.addresses, so it takes all traffic to that port');
    if (hosts.length < 2 || resolution === 'NONE') return;
    if (!isHttp(protocol) && !isTls(protocol))
      at.error('must be HTTP or TLS, since nothing else can tell several hosts apart');
    else if (addresses && isTcp(protocol) && resolution.startsWith('DNS'))
      at.warn('is TCP for several hosts that share their addresses');
  });

  if (resolution === 'DYNAMIC_DNS') checkDynamic(spec, report);
  else checkEndpoints(spec, report);
  if (resolution === 'NONE' && spec.workloadSelector)
    report.at('workloadSelector').warn('is not meant for resolution NONE');
}

function checkEndpoints({ endpoints, ports = [], resolution }: Spec, report: Report): void {
  const names = new Set(ports.map(({ name }) => name));
  report.each('endpoints', endpoints, (endpoint, at) => {
    if (resolution === 'STATIC') {
      checkWorkloadEntry(endpoint, at, (address) => ipAddress(address)?.concat(' for resolution STATIC'));
      if (endpoint.address?.startsWith(UNIX) && ports.length !== 1)
        at.error('is a Unix socket, which needs exactly one of spec.ports');
    } else {
      at.at('address').check(hostOrIp(endpoint.address ?? ''));
      checkLabels(endpoint.labels, at.at('labels'));
    }
    for (const name in endpoint.ports)
      if (!names.has(name)) at.at('ports', name).error('is not the name of one of spec.ports');
  });
}

function checkDynamic(spec: Spec, report: Report): void {
  const when = 'for resolution DYNAMIC_DNS';
  report.forbid(spec, ['addresses', 'endpoints'], when);
  report.fields(spec, ['hosts'], (host: string) => (isWildcard(host) ? undefined : mustBe(host, `a wildcard ${when}`)));
  if (spec.location) report.at('location').error(`must be MESH_EXTERNAL ${when}`);
  report.each('ports', spec.ports, ({ protocol }, at) => {
    if (!['HTTP', 'TLS'].includes(parseProtocol(protocol))) at.at('protocol').error(`must be HTTP or TLS ${when}`);
  });
}
