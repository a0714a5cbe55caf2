import type { Istio } from '../istio.ts';
import type { ResourceOf } from '../kinds.ts';
import { SYSTEM_NAMESPACE } from '../kinds.ts';
import { isHttp, isTls, parseProtocol } from '../protocol.ts';
import { quote, type Report } from '../report.ts';
import { ipAddress, mustBe, portNumber, type Syntax } from '../syntax.ts';
import { checkDestination } from './destinations.ts';
import { checkServerTls, scopedHost } from './listeners.ts';
import { checkWorkloadSelector } from './selectors.ts';
import { checkConnectionPool } from './traffic-policy.ts';
import { distinct, hostName, label, protocolName, UNIX, unixAddress } from './values.ts';

type Ingress = Istio<'istio.networking.v1alpha3.IstioIngressListener'>;
type Egress = Istio<'istio.networking.v1alpha3.IstioEgressListener'>;

export function checkSidecar({ metadata, spec }: ResourceOf<'Sidecar'>, report: Report): void {
  checkWorkloadSelector(spec.workloadSelector, report.at('workloadSelector'));
  report.needsOne(spec, ['egress', 'ingress', 'outboundTrafficPolicy', 'inboundConnectionPool']);
  checkConnectionPool(spec.inboundConnectionPool, report.at('inboundConnectionPool'));

  const checkInboundPort = distinct();
  report.each('ingress', spec.ingress, (listener, at) => {
    checkInboundPort(listener.port?.number ?? 0, at.at('port', 'number'));
    checkIngress(listener, at);
  });

  const checkOutboundPort = distinct();
  report.each('egress', spec.egress, (listener, at) => {
    const { port, bind = '' } = listener;
    if (port) {
      checkOutboundPort(port.number ?? bind, port.number ? at.at('port', 'number') : at.at('bind'));
      checkEgressPort(listener, at);
    } else if (listener !== spec.egress?.at(-1)) at.error('has no port, so it must be the last listener');
    checkEgressHosts(listener.hosts, metadata.namespace, at);
  });

  const { mode, egressProxy } = spec.outboundTrafficPolicy ?? {};
  if (!egressProxy) return;
  const at = report.at('outboundTrafficPolicy', 'egressProxy');
  if (mode !== 'ALLOW_ANY') at.error('needs mode ALLOW_ANY', { code: 'conflicting-fields' });
  if (!egressProxy.port) at.missing('port');
  at.fields(egressProxy, ['host'], hostName);
  checkDestination(egressProxy, at);
}

function checkPortNames({ port = {} }: Ingress | Egress, report: Report): void {
  report.at('port').fields(port, ['name'], label);
  report.at('port').fields(port, ['protocol'], protocolName);
  report.at('port').forbid(port, ['targetPort'], 'in a Sidecar');
}

function checkIpPort(listener: Ingress | Egress, report: Report): void {
  report.at('port', 'number').check(portNumber(listener.port?.number ?? 0));
  report.fields(listener, ['bind'], ipAddress);
}

const localEndpoint: Syntax = (text) => {
  if (text.startsWith(UNIX)) return unixAddress(text);
  const port = /^(?:127\.0\.0\.1|0\.0\.0\.0|\[(?:::1?|127\.0\.0\.1|0\.0\.0\.0|)\]|):(\+?\d+)$/.exec(text)?.[1];
  return port
    ? portNumber(Number(port))
    : mustBe(text, '127.0.0.1:PORT, 0.0.0.0:PORT, [::1]:PORT, [::]:PORT or unix://PATH');
};

function checkIngress(listener: Ingress, report: Report): void {
  const { tls, connectionPool } = listener;
  const protocol = parseProtocol(listener.port?.protocol);
  checkPortNames(listener, report);
  checkIpPort(listener, report);
  report.fields(listener, ['defaultEndpoint'], localEndpoint);
  checkConnectionPool(connectionPool, report.at('connectionPool'));
  if (connectionPool?.http && !isHttp(protocol)) {
    report
      .at('connectionPool', 'http')
      .warn('has no effect on a port whose protocol is not HTTP', { code: 'no-effect' });
  }
  if (!tls) return;
  const at = report.at('tls');
  at.forbid(
    tls,
    ['subjectAltNames', 'httpsRedirect', 'credentialName', 'credentialNames', 'tlsCertificates'],
    'in a Sidecar',
  );
  if (tls.mode === 'ISTIO_MUTUAL' || tls.mode === 'AUTO_PASSTHROUGH')
    at.at('mode').error(`cannot be ${tls.mode} in a Sidecar`);
  if (!isTls(protocol)) at.error('needs a port whose protocol is HTTPS or TLS', { code: 'conflicting-fields' });
  checkServerTls(tls, at);
}

function checkEgressPort(listener: Egress, report: Report): void {
  checkPortNames(listener, report);
  if (listener.port?.number) checkIpPort(listener, report);
  else if (!listener.bind?.startsWith(UNIX)) report.at('port').missing('number', 'unless bind is a Unix socket');
  else if (listener.captureMode === 'IPTABLES') report.at('captureMode').error('cannot be IPTABLES for a Unix socket');
  else report.fields(listener, ['bind'], unixAddress);
}

function checkEgressHosts(hosts: readonly string[] | undefined, own: string, report: Report): void {
  if (!hosts) report.missing('hosts');
  const seen = new Map<string, Set<string>>();
  const selectsAll = hosts?.includes('*/*');
  report.each('hosts', hosts, (text, at) => {
    const [scope = '', host] = text.split('/');
    if (host === undefined) return at.error(mustBe(text, `namespace/host, such as "./${text.slice(0, 80)}"`));
    at.check(scopedHost(text, ['*', '.', '~'], false));
    // In a Sidecar for the whole mesh, `.` is each workload's own namespace.
    const namespace = scope === '.' && own !== SYSTEM_NAMESPACE ? own : scope;
    const earlier = seen.get(namespace) ?? new Set();
    if (earlier.has(host) || earlier.has('*') || (host === '*' && earlier.size))
      at.warn(`is ${quote(text)}, which overlaps an earlier host`);
    else if (selectsAll && scope !== '*') at.warn('adds nothing to "*/*"', { code: 'no-effect' });
    seen.set(namespace, earlier.add(host));
  });
}
