import type { Istio } from '../istio.ts';
import type { Report } from '../report.ts';
import { mustBe, portNumber } from '../syntax.ts';
import { checkLoadBalancer } from './load-balancer.ts';
import { between, duration, hostOrIp, notNegative } from './values.ts';

type TrafficPolicy = Istio<'istio.networking.v1alpha3.TrafficPolicy'>;

const PER_PORT = ['loadBalancer', 'connectionPool', 'outlierDetection', 'tls'] as const;

export function checkTrafficPolicy(policy: TrafficPolicy | undefined, namespace: string, report: Report): void {
  if (!policy) return;
  report.needsOne(policy, [...PER_PORT, 'portLevelSettings', 'tunnel', 'proxyProtocol', 'retryBudget']);
  checkSettings(policy, namespace, report);
  report.each('portLevelSettings', policy.portLevelSettings, (settings, at) => {
    if (!settings.port) at.missing('port');
    at.needsOne(settings, PER_PORT);
    checkSettings(settings, namespace, at);
  });
  if (!policy.tunnel) return;
  const { protocol = 'CONNECT', targetHost = '', targetPort = 0 } = policy.tunnel;
  report.forbid(policy, ['proxyProtocol'], 'with a tunnel');
  if (protocol !== 'CONNECT' && protocol !== 'POST')
    report.at('tunnel', 'protocol').error(mustBe(protocol, 'CONNECT or POST'));
  report.at('tunnel', 'targetHost').check(hostOrIp(targetHost));
  report.at('tunnel', 'targetPort').check(portNumber(targetPort));
}

function checkSettings(
  settings: Pick<TrafficPolicy, (typeof PER_PORT)[number]>,
  namespace: string,
  report: Report,
): void {
  const { loadBalancer, connectionPool, outlierDetection, tls } = settings;
  checkConnectionPool(connectionPool, report.at('connectionPool'));
  if (loadBalancer) checkLoadBalancer(loadBalancer, outlierDetection !== undefined, report.at('loadBalancer'));
  if (outlierDetection) checkOutlierDetection(outlierDetection, report.at('outlierDetection'));
  if (tls) checkClientTls(tls, namespace, report.at('tls'));
}

export function checkConnectionPool(pool: TrafficPolicy['connectionPool'], report: Report): void {
  if (!pool) return;
  report.needsOne(pool, ['http', 'tcp']);
  const [http, tcp] = [report.at('http'), report.at('tcp')];
  http.fields(
    pool.http,
    ['http1MaxPendingRequests', 'http2MaxRequests', 'maxRequestsPerConnection', 'maxRetries', 'maxConcurrentStreams'],
    notNegative,
  );
  http.fields(pool.http, ['idleTimeout'], duration);
  if (pool.http?.h2UpgradePolicy === 'UPGRADE')
    http.forbid(pool.http, ['useClientProtocol'], 'with h2UpgradePolicy UPGRADE');
  tcp.fields(pool.tcp, ['maxConnections'], notNegative);
  tcp.fields(pool.tcp, ['connectTimeout', 'maxConnectionDuration'], duration);
  // Less than a millisecond turns the timeout off.
  tcp.fields(pool.tcp, ['idleTimeout'], (text: string) =>
    Math.abs(Number.parseFloat(text)) < 0.001 ? undefined : duration(text),
  );
  tcp.at('tcpKeepalive').fields(pool.tcp?.tcpKeepalive, ['time', 'interval'], duration);
}

function checkOutlierDetection(detection: Istio<'istio.networking.v1alpha3.OutlierDetection'>, report: Report): void {
  report.fields(detection, ['interval', 'baseEjectionTime'], duration);
  report.fields(detection, ['maxEjectionPercent', 'minHealthPercent'], between(0, 100));
  if (detection.consecutiveErrors) {
    const help = 'use consecutiveGatewayErrors or consecutive5xxErrors';
    report.at('consecutiveErrors').warn('is deprecated, and has no effect', { code: 'deprecated', help });
  }
  if (detection.consecutiveLocalOriginFailures && !detection.splitExternalLocalOriginErrors) {
    report.at('consecutiveLocalOriginFailures').error('needs splitExternalLocalOriginErrors: true');
  }
}

function checkClientTls(
  tls: Istio<'istio.networking.v1alpha3.ClientTLSSettings'>,
  namespace: string,
  report: Report,
): void {
  const { mode, credentialName } = tls;
  if (credentialName?.startsWith('configmap://')) {
    const [, , inNamespace, name] = credentialName.split('/');
    if (inNamespace !== namespace || !name)
      report.at('credentialName').error(mustBe(credentialName, `configmap://${namespace}/NAME`));
  }
  if (mode !== 'SIMPLE' && mode !== 'MUTUAL') return;
  if (tls.insecureSkipVerify) {
    const verifying = [
      'caCertificates',
      'subjectAltNames',
      ...(mode === 'SIMPLE' ? ['credentialName' as const] : []),
    ] as const;
    report.forbid(tls, verifying, 'with insecureSkipVerify');
  }
  if (credentialName)
    report.forbid(tls, ['clientCertificate', 'privateKey', 'caCertificates', 'caCrl'], 'with credentialName');
  else if (mode === 'MUTUAL') {
    for (const name of ['clientCertificate', 'privateKey'] as const) {
      if (!tls[name]) report.missing(name, 'for mode MUTUAL, unless there is a credentialName');
    }
  }
}
