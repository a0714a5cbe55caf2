import type { Istio } from '../istio.ts';
import type { ResourceOf } from '../kinds.ts';
import { isHttp, isTls, parseProtocol } from '../protocol.ts';
import type { Report } from '../report.ts';
import { ipAddress, portNumber } from '../syntax.ts';
import { checkServerTls, scopedHost } from './listeners.ts';
import { distinct, label, notEmpty, protocolName, UNIX, unixAddress } from './values.ts';

type Server = Istio<'istio.networking.v1alpha3.Server'>;

export function checkGateway({ metadata, spec }: ResourceOf<'Gateway'>, report: Report): void {
  // istiod marks the Gateways that it makes from the Gateway API, and asks less of them.
  const isGenerated = metadata.annotations?.['internal.istio.io/gateway-semantics'] === 'gateway';
  if (!isGenerated) report.at('metadata', 'name').check(label(metadata.name));
  if (!spec.servers) report.at('spec').missing('servers');
  const checkPortName = distinct();
  report.at('spec').each('servers', spec.servers, (server, at) => {
    if (!server.hosts) at.missing('hosts');
    at.fields(server, ['hosts'], (host: string) => scopedHost(host, isGenerated ? ['*', '.', '~'] : ['*', '.'], true));
    checkPortName(server.port?.name ?? '', at.at('port', 'name'));
    checkPort(server, at);
    if (server.tls) checkServerTls(server.tls, at.at('tls'));
    checkTlsSuitsProtocol(server, at);
  });
}

function checkPort({ port = {}, bind }: Server, report: Report): void {
  const at = report.at('port');
  at.at('name').check(notEmpty(port.name ?? ''));
  at.at('protocol').check(protocolName(port.protocol ?? ''));
  at.forbid(port, ['targetPort'], "in a Gateway; the gateway's Service maps ports");
  const isSocket = bind?.startsWith(UNIX);
  if (bind) report.at('bind').check(isSocket ? unixAddress(bind) : ipAddress(bind));
  if (!isSocket) at.at('number').check(portNumber(port.number ?? 0));
  else if (port.number) at.at('number').error('must be 0 for a Unix socket');
}

function checkTlsSuitsProtocol({ port, tls }: Server, report: Report): void {
  const protocol = parseProtocol(port?.protocol);
  if (protocol === 'AUTO') return;
  if (tls?.httpsRedirect && !isHttp(protocol)) {
    report.at('tls', 'httpsRedirect').warn(`is meant for plain HTTP, not for protocol ${protocol}`);
  }
  if (isTls(protocol)) {
    if (!tls) report.missing('tls', `for protocol ${protocol}`);
    return;
  }
  if (!tls) return;
  const endsTls =
    (tls.mode ?? 'AUTO_PASSTHROUGH') !== 'AUTO_PASSTHROUGH' ||
    tls.caCertificates ||
    tls.privateKey ||
    tls.serverCertificate;
  if (!isHttp(protocol) || endsTls) {
    const help = `use protocol ${isHttp(protocol) ? 'HTTPS, or keep only httpsRedirect' : 'TLS'}`;
    report.at('tls').error(`does not suit protocol ${protocol}`, { code: 'conflicting-fields', help });
  }
}
