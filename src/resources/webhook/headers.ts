import { isAuthority } from '../host.ts';
import type { Istio } from '../istio.ts';
import { quote, type Report } from '../report.ts';
import { mustBe, type Syntax } from '../syntax.ts';

type Headers = Istio<'istio.networking.v1alpha3.Headers'>;

export const isToken = (name: string): boolean => /^[-!#$%&'*+.^`|~\w]+$/.test(name);

export const isJwtClaim = (name: string): boolean => /^@request\.auth\.claims(\..|\[.+\]$)/is.test(name);

const changeable: Syntax = (name) => {
  if (!name) return 'must not be empty';
  return isAuthority(name) || name.startsWith(':')
    ? `names ${quote(name)}, a header that Envoy does not let a route change`
    : undefined;
};

const ARGUMENT = String.raw`[^\\)"]*(?:\\.[^\\)"]*)*`;
/** `%%`, `%NAME%`, `%NAME(text)%` or `%NAME(["a", "b"])%`. */
const COMMAND = new RegExp(
  String.raw`%[^%(]*(?:%|\( *(?:\[ *"|[^ [])${ARGUMENT}(?:" *, *"${ARGUMENT})*(?:" *\] *)?\) *%)`,
  'sy',
);

const headerValue: Syntax = (value) => {
  if (/(?![\t\x80-\x9f])\p{Cc}/u.test(value)) return 'holds a line break or another control character';
  for (let at = value.indexOf('%'); at >= 0; at = value.indexOf('%', COMMAND.lastIndex)) {
    COMMAND.lastIndex = at;
    if (!COMMAND.test(value))
      return mustBe(value, 'text in which "%" starts a whole %COMMAND%; write "%%" for the sign itself');
  }
  return undefined;
};

export function checkHeaderChanges(headers: Headers | undefined, report: Report): void {
  for (const side of ['request', 'response'] as const) {
    if (!headers?.[side]) continue;
    report.at(side).fields(headers[side], ['remove'], changeable);
    for (const change of ['set', 'add'] as const) {
      for (const [name, value] of Object.entries(headers[side][change] ?? {})) {
        const setsAuthority = side === 'request' && isAuthority(name);
        report.at(side, change, name).check((setsAuthority ? undefined : changeable(name)) ?? headerValue(value));
      }
    }
  }
}

/** A rule may set the authority in one place only. */
export function checkAuthority(rewritten: string | undefined, headers: Headers | undefined, report: Report): void {
  let current = rewritten;
  for (const change of ['set', 'add'] as const) {
    for (const [name, value] of Object.entries(headers?.request?.[change] ?? {})) {
      if (!isAuthority(name)) continue;
      if (current)
        report
          .at('request', change, name)
          .error(`sets the authority, which this rule already sets to ${quote(current)}`);
      current = value;
    }
  }
}
