// What a Gateway's servers and a Sidecar's listeners have in common.
import { isIP } from 'node:net';
import { isUsableCipherSuite } from '../cipher-suites.ts';
import type { Istio } from '../istio.ts';
import { quote, type Report } from '../report.ts';
import { mustBe } from '../syntax.ts';
import { isPartialWildcard, label, wildcardHost } from './values.ts';

type ServerTls = Istio<'istio.networking.v1alpha3.ServerTLSSettings'>;

/** `namespace/host`, or a host alone. `scopes` may stand in place of a namespace. */
export function scopedHost(text: string, scopes: readonly string[], allowsIp: boolean): string | undefined {
  const slash = text.indexOf('/');
  const scope = text.slice(0, Math.max(0, slash));
  const host = text.slice(slash + 1);
  if (slash >= 0 && !scopes.includes(scope) && label(scope))
    return mustBe(text, `a namespace or one of ${scopes.join(' ')} before the "/"`);
  if (host !== '*' && !host.includes('.'))
    return mustBe(text, 'a full name, such as web.shop.svc.cluster.local, or "*"');
  if (isPartialWildcard(host)) return mustBe(text, 'a name in which "*" is a whole first label, as in *.example.com');
  return allowsIp && isIP(host) ? undefined : wildcardHost(host);
}

const CERTIFICATE_FIELDS = [
  'serverCertificate',
  'privateKey',
  'caCertificates',
  'tlsCertificates',
  'credentialName',
  'credentialNames',
] as const;

export function checkServerTls(tls: ServerTls, report: Report): void {
  checkCiphers(tls, report);
  const { mode = 'PASSTHROUGH' } = tls;
  if (mode === 'ISTIO_MUTUAL') {
    report.forbid(tls, CERTIFICATE_FIELDS, "with mode ISTIO_MUTUAL, which uses the mesh's own certificates");
    return;
  }
  const sources = (['privateKey', 'credentialName', 'credentialNames', 'tlsCertificates'] as const).filter(
    (name) => tls[name] && (name !== 'privateKey' || tls.serverCertificate),
  );
  if (sources.length > 1) report.error(`may have only one of ${sources.join(' and ')}`, { code: 'conflicting-fields' });
  if (mode === 'PASSTHROUGH' || mode === 'AUTO_PASSTHROUGH') {
    const unused = [...CERTIFICATE_FIELDS, 'caCrl' as const].find((name) => tls[name]);
    const help = 'to end TLS here, set mode: SIMPLE';
    if (unused) report.at(unused).warn(`has no effect with mode ${mode}`, { code: 'no-effect', help });
    if (tls.credentialName) report.forbid(tls, ['caCrl'], 'with credentialName; put the list in the Secret');
  } else if (!tls.credentialName && !tls.credentialNames) checkCertificateFiles(tls, mode, report);
}

function checkCertificateFiles(tls: ServerTls, mode: string, report: Report): void {
  const when = `for mode ${mode}, unless there is a credentialName`;
  const checkPair = (pair: Pick<ServerTls, 'serverCertificate' | 'privateKey'>, at: Report): void => {
    for (const name of ['serverCertificate', 'privateKey'] as const) if (!pair[name]) at.missing(name, when);
  };
  if (tls.tlsCertificates) report.each('tlsCertificates', tls.tlsCertificates, checkPair);
  else checkPair(tls, report);
  if (mode === 'SIMPLE') report.forbid(tls, ['caCrl'], 'with mode SIMPLE, which asks clients for no certificate');
  else if (!tls.caCertificates) report.missing('caCertificates', when);
}

function checkCiphers({ minProtocolVersion, cipherSuites }: ServerTls, report: Report): void {
  if ((minProtocolVersion === 'TLSV1_0' || minProtocolVersion === 'TLSV1_1') && !cipherSuites) {
    report
      .at('minProtocolVersion')
      .warn(`is ${minProtocolVersion}, which the default ciphers do not serve`, { help: 'set cipherSuites' });
  }
  const seen = new Set<string>();
  report.each('cipherSuites', cipherSuites, (name, at) => {
    const why = isUsableCipherSuite(name) ? seen.has(name) && 'a duplicate' : 'not a cipher that Envoy has';
    if (why) at.warn(`is ignored: ${quote(name)} is ${why}`, { code: 'no-effect' });
    seen.add(name);
  });
}
