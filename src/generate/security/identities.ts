// Who a caller is: the SPIFFE id in its certificate, or the issuer and subject of its token.
import { unique } from '../../base/collections.ts';
import { matching, patternOf, quoteRegex, type StringMatcher, textMatcher } from './patterns.ts';

const SCHEME = 'spiffe://';
/** In a policy, this name stands for whatever trust domain the mesh has. */
const OWN_DOMAIN = 'cluster.local';

const endsAs = (text: string, pattern: string): boolean => pattern.startsWith('*') && text.endsWith(pattern.slice(1));
const fits = (text: string, pattern: string): boolean =>
  text === pattern || endsAs(text, pattern) || (pattern.endsWith('*') && text.startsWith(pattern.slice(0, -1)));

/** A principal of one of the mesh's trust domains, in each of them. Any other stays as it is. */
export function inEveryDomain(principal: string, trustDomains: readonly string[]): string[] {
  const [written = '', ...workload] = principal.split('/');
  const isOfMesh = written === OWN_DOMAIN || trustDomains.some((own) => fits(own, written));
  if (workload.length !== 4 || written === '*' || !isOfMesh) return [principal];
  return unique(trustDomains.map((own) => [endsAs(own, written) ? written : own, ...workload].join('/')));
}

export function principalMatcher(principal: string): StringMatcher {
  const { form, text } = patternOf(principal);
  if (form === 'suffix') return matching(`${SCHEME}.*${quoteRegex(text)}`);
  return textMatcher(form === 'any' ? principal : SCHEME + principal);
}

export function namespaceMatcher(namespace: string): StringMatcher {
  return matching(`.*/ns/${namespace.split('*').map(quoteRegex).join('.*')}/.*`);
}

/** `NAMESPACE/NAME`, or a name in the policy's own namespace. */
export function serviceAccountMatcher(account: string, ownNamespace: string): StringMatcher {
  const [name, namespace = quoteRegex(ownNamespace)] = account.split('/').map(quoteRegex).reverse();
  return matching(`${SCHEME}.+/ns/${namespace}/(.+/|)sa/${name}(/.+)?`);
}

/** `ISSUER/SUBJECT` as a matcher of each. The issuer is often a URL, so the last slash divides them. */
export function tokenMatchers(principal: string): { readonly iss: StringMatcher; readonly sub: StringMatcher } {
  const { form } = patternOf(principal);
  const slash = principal.lastIndexOf('/');
  const [issuer, subject] =
    slash >= 0
      ? [principal.slice(0, slash), principal.slice(slash + 1)]
      : form === 'suffix'
        ? ['*', principal]
        : [principal, form === 'exact' ? '' : '*'];
  if (slash < 0) return { iss: textMatcher(issuer), sub: textMatcher(subject) };
  const start = subject === '*' ? textMatcher(subject) : { prefix: subject.slice(0, -1) };
  return {
    iss: form === 'suffix' ? textMatcher(issuer) : { exact: issuer },
    sub: form === 'prefix' ? start : { exact: subject },
  };
}
