import type { Istio } from '../istio.ts';
import { quote, type Report } from '../report.ts';
import { mustBe, portNumber } from '../syntax.ts';
import { isJwtClaim, isToken } from './headers.ts';
import { checkLabels, hostName, label, notEmpty, regex } from './values.ts';

type HttpMatch = Istio<'istio.networking.v1alpha3.HTTPMatchRequest'>;

export function checkGatewayNames(names: readonly string[] | undefined, report: Report, anyName = false): void {
  // Istio stops at the first name without a namespace, so what follows that one cannot be refused.
  const last = names?.findIndex((name) => !name.includes('/')) ?? -1;
  report.each('gateways', last < 0 ? names : names?.slice(0, last + 1), (text, at) => {
    const [namespace = '', ...rest] = text.split('/');
    const name = rest.join('/');
    if (rest.length) {
      if (label(namespace) || (anyName ? !name : label(name)))
        at.error(mustBe(text, 'namespace/name, each of letters, digits and "-"'));
      return;
    }
    at.check(hostName(text));
    const [first, second] = text.split('.');
    if (second !== undefined)
      at.warn('has the old form name.namespace', { code: 'deprecated', help: `write ${quote(`${second}/${first}`)}` });
  });
}

/** The conditions that HTTP, TLS and TCP matches share. */
export function checkSource(match: Pick<HttpMatch, 'port' | 'sourceLabels' | 'gateways'>, report: Report): void {
  report.fields(match, ['port'], portNumber);
  checkLabels(match.sourceLabels, report.at('sourceLabels'));
  checkGatewayNames(match.gateways, report);
}

function checkString(match: Istio<'istio.networking.v1alpha3.StringMatch'> | undefined, report: Report): void {
  report.fields(match, ['prefix'], notEmpty);
  report.fields(match, ['regex'], regex);
}

export function checkHttpMatch(match: HttpMatch, onlyGateways: boolean, report: Report): void {
  checkSource(match, report);
  report.fields(match, ['sourceNamespace'], label);
  report.at('uri').fields(match.uri, ['regex'], regex);
  for (const name of ['scheme', 'method', 'authority'] as const) checkString(match[name], report.at(name));
  for (const [name, value] of Object.entries(match.queryParams ?? {}))
    checkString(value, report.at('queryParams', name));
  for (const part of ['headers', 'withoutHeaders'] as const) {
    for (const [name, value] of Object.entries(match[part] ?? {})) {
      const at = report.at(part, name);
      if (isJwtClaim(name)) {
        if (!onlyGateways) at.error('matches a JWT claim, which only a VirtualService for gateways alone can do');
      } else if (!isToken(name) && !/^:(method|scheme|authority|path|status)$/.test(name))
        at.error('is not a valid header name');
      if (part === 'headers' || value.regex !== '*') checkString(value, at);
    }
  }
}
