import { isIP } from 'node:net';
import { compareText } from '../../base/collections.ts';
import { hostWithin, isWildcard } from '../host.ts';
import type { Istio } from '../istio.ts';
import type { ResourceOf } from '../kinds.ts';
import { quote, type Report } from '../report.ts';
import { mustBe } from '../syntax.ts';
import { checkWeighted } from './destinations.ts';
import { checkHttpRoute } from './http-route.ts';
import { checkGatewayNames, checkSource } from './matches.ts';
import { checkExportTo } from './selectors.ts';
import { checkReachable } from './unreachable.ts';
import { ipOrRange, wildcardHost } from './values.ts';

export function checkVirtualService({ metadata, spec }: ResourceOf<'VirtualService'>, report: Report): void {
  const isGenerated = metadata.annotations?.['internal.istio.io/route-semantics'] === 'gateway';
  const onlyGateways = spec.gateways !== undefined && !spec.gateways.includes('mesh');
  const { hosts } = spec;
  if (!hosts)
    report.forbid(spec, ['gateways', 'tls', 'tcp'], 'without hosts, which makes this VirtualService a delegate');
  report.needsOne(spec, ['http', 'tcp', 'tls']);
  checkGatewayNames(spec.gateways, report, isGenerated);
  checkExportTo(spec.exportTo, metadata.namespace, report);
  checkHosts(
    hosts ?? [],
    onlyGateways,
    spec.tls?.some(({ match }) => match?.some(({ sniHosts }) => sniHosts)) ?? false,
    report,
  );

  report.each('http', spec.http, (route, at) =>
    checkHttpRoute(route, { isDelegate: !hosts, onlyGateways, isGenerated }, at),
  );
  for (const list of ['tls', 'tcp'] as const) {
    report.each<Istio<'istio.networking.v1alpha3.TCPRoute'>>(list, spec[list], ({ match, route }, at) => {
      if (!route) at.missing('route');
      checkWeighted(route, isGenerated, at);
      at.each('match', match, (conditions, inMatch) => {
        checkSource(conditions, inMatch);
        inMatch.fields(conditions, ['destinationSubnets'], ipOrRange);
      });
    });
  }
  const known = new Set(hosts);
  const wildcards = hosts?.filter(isWildcard) ?? [];
  report.each('tls', spec.tls, ({ match }, at) => {
    if (!match) at.missing('match');
    at.each('match', match, ({ sniHosts }, inMatch) => {
      if (!sniHosts) inMatch.missing('sniHosts');
      inMatch.each('sniHosts', sniHosts, (host, atHost) => {
        const problem = hostOf(host, !spec.gateways?.includes('mesh'));
        if (isIP(host)) atHost.warn('is an IP address, which clients do not send as SNI');
        else if (problem) atHost.error(problem);
        else if (!known.has(host) && !wildcards.some((pattern) => hostWithin(host, pattern)))
          atHost.error(mustBe(host, 'within one of spec.hosts'));
      });
    });
  });
  for (const list of ['http', 'tls', 'tcp'] as const) checkReachable(list, spec[list], report);
}

/** At a gateway, the SNI may be the one that sidecars send: `outbound_.PORT_.SUBSET_.HOST`. */
function hostOf(host: string, allowsMeshSni: boolean): string | undefined {
  if (!allowsMeshSni || !host.startsWith('outbound_')) return wildcardHost(host);
  const [, port = '', , name = ''] = host.split('_');
  const fits = /\d/.test(port) && /[a-z]/i.test(name) && host.length <= 255;
  return fits ? undefined : mustBe(host, 'of the form outbound_.PORT_.SUBSET_.HOST');
}

function checkHosts(hosts: readonly string[], onlyGateways: boolean, hasSni: boolean, report: Report): void {
  // Written backwards and sorted, a wildcard stands just before the names that it covers.
  const backwards = (host: string): string => [...host].reverse().join('').replace(/\*$/, '\0');
  let wider: string | undefined;
  const sorted = hosts
    .map((host, index) => ({ host, index, key: backwards(host) }))
    .sort((a, b) => compareText(a.key, b.key));
  for (const { host, index } of sorted) {
    if (wider !== undefined && hostWithin(host, wider))
      report
        .at('hosts', index)
        .error(`is ${quote(host)}, which ${quote(wider)} already covers`, { code: 'duplicate-value' });
    else wider = host;
  }
  report.each('hosts', hosts, (host, at) => {
    if (host === '*' && !onlyGateways)
      at.error('cannot be "*" for the mesh', { help: 'name the hosts, or list only gateways under spec.gateways' });
    else if (!isIP(host)) at.check(hostOf(host, onlyGateways && hasSni));
  });
}
